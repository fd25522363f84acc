#include "tracers/compact/testing/support.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/base/process.h"
#include "tracers/compact/reader/decompress.h"
#include "tracers/compact/reader/message.h"

namespace tare::compact {

Lines messages(const Reader& reader, Order order) {
  Lines lines;
  reader.read(order, [&](const Record& record) { append_message(lines.emplace_back(), record); });
  return lines;
}

std::string plain_dump(const std::string& path) {
  TraceFile file = TraceFile::open(path);
  EXPECT_EQ(decompress(file), Lines{});
  std::string bytes(file.size(), '\0');
  file.read(0, bytes.data(), bytes.size());
  return bytes;
}

pid_t start_child(FunctionRef<void()> body) {
  std::fflush(nullptr);
  return fork_child([&] {
    try {
      body();
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    std::fflush(nullptr);
    if (testing::Test::HasFailure()) _exit(1);
  });
}

int wait_for_child(pid_t child) { return wait_for_exit(child).shell_code(); }

void expect_child_ends(int shell_code, FunctionRef<void()> body) {
  EXPECT_EQ(wait_for_child(start_child(body)), shell_code);
}

Survivors read_numbered(const Reader& reader) {
  EXPECT_EQ(reader.totals().damage, Lines{});
  Survivors survivors;
  std::uint64_t events = 0;
  std::uint64_t torn = 0;
  std::uint64_t backwards = 0;
  std::uint64_t last_ns = 0;
  reader.read(Order::kByTime, [&](const Record& record) {
    const auto writer = static_cast<std::uint32_t>(record.values[0].bits);
    const auto number = static_cast<std::uint32_t>(record.values[1].bits);
    const std::uint64_t seal = seal_of(writer, number);
    torn += record.values[2].bits != seal || record.values.size() != 3 + number % 2 ||
            (number % 2 == 1 && record.values[3].bytes != filler_of(seal));
    backwards += record.utc_ns < last_ns;
    last_ns = record.utc_ns;
    if (!record.pinned) survivors[writer].push_back(number);
    ++events;
  });
  EXPECT_EQ(torn, 0U);
  EXPECT_EQ(backwards, 0U);
  EXPECT_EQ(events, reader.totals().readable_events);
  return survivors;
}

bool gap_free(const std::vector<std::uint32_t>& numbers) {
  const auto gap = [](std::uint32_t a, std::uint32_t b) { return b != a + 1; };
  return std::adjacent_find(numbers.begin(), numbers.end(), gap) == numbers.end();
}

}  // namespace tare::compact
