// What the body of a check calls. A check has a process of its own, so failing or skipping ends the
// process at once, without unwinding. Any thread or fiber may fail or skip, and so may a forked
// child, whose failure fails the check. A body that returns has passed.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace tare::conformance {

// All of a check's random choices come from this.
std::uint64_t seed() noexcept;

[[noreturn]] void fail_with(std::string_view evidence) noexcept;
// Skips the check, for what this machine or this plug-in's interface can't do. A skip is not a
// pass.
[[noreturn]] void skip(std::string_view reason) noexcept;
// Says what the check does next. If it then crashes or hangs, the failure quotes this.
void stage(std::string_view doing) noexcept;
// Adds a line to the detail of a pass, such as how many events were lost.
void observe(std::string_view finding) noexcept;

// The evidence says what was expected and what was found, with the numbers.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> evidence, Args&&... args) noexcept {
  fail_with(fmt::vformat(evidence, fmt::make_format_args(args...)));
}

template <class... Args>
void require(bool holds, fmt::format_string<Args...> evidence, Args&&... args) noexcept {
  if (!holds) [[unlikely]] {
    fail_with(fmt::vformat(evidence, fmt::make_format_args(args...)));
  }
}

}  // namespace tare::conformance
