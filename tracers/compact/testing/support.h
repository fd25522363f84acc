#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/function_ref.h"
#include "runtime/base/paths.h"
#include "runtime/base/random.h"
#include "runtime/base/run_threads.h"
#include "runtime/base/units.h"
#include "tracers/compact/reader/reader.h"
#include "tracers/compact/trace.h"

namespace tare::compact {

using Lines = std::vector<std::string>;

Lines messages(const Reader& reader, Order order = Order::kByTime);

// The bytes of a dump, decompressed.
std::string plain_dump(const std::string& path);

// The child exits 0 if `body` returns with no failed expectation.
pid_t start_child(FunctionRef<void()> body);
// As a shell gives it: the exit code, or 128 and the signal.
int wait_for_child(pid_t child);
// Runs `body` in a child, which must end with `shell_code`.
void expect_child_ends(int shell_code, FunctionRef<void()> body);

// A numbered event carries a checksum of itself, and may carry a string whose length varies.
constexpr std::uint64_t seal_of(std::uint32_t writer, std::uint32_t number) {
  return mix(std::uint64_t{writer} << 32 | number);
}

constexpr std::string_view filler_of(std::uint64_t seal) {
  return std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
      .substr(seal % 8, seal / 8 % 40);
}

void emit_numbered(auto&& target, std::uint32_t writer, std::uint32_t number) {
  const std::uint64_t seal = seal_of(writer, number);
  if (number % 2 == 0) {
    TARE_TRACE(target, "{} {} {}", writer, number, seal);
  } else {
    TARE_TRACE(target, "{} {} {} {}", writer, number, seal, filler_of(seal));
  }
}

// For each writer, the numbers of its surviving events in order of time. read_numbered fails the
// test on damage, a torn event, or time that runs backwards.
using Survivors = std::map<std::uint32_t, std::vector<std::uint32_t>>;
Survivors read_numbered(const Reader& reader);

// Whether each is one more than the one before.
bool gap_free(const std::vector<std::uint32_t>& numbers);

}  // namespace tare::compact
