// Reads a line from left to right. A method that fails consumes nothing. The methods are inlined,
// so that comparing with a literal needs no call.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

namespace tare::import {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// A faster text.find(part), for a `part` that isn't empty. If `part` starts with a space, this
// searches for its second letter, because logs are full of spaces.
[[gnu::always_inline]] inline std::size_t find_in(std::string_view text, std::string_view part) {
  const std::size_t lead = part.size() > 1 && part[0] == ' ' ? 1 : 0;
  for (std::size_t at = 0; at + part.size() <= text.size(); ++at) {
    const void* found =
        std::memchr(text.data() + at + lead, part[lead], text.size() - part.size() - at + 1);
    if (found == nullptr) break;
    at = static_cast<std::size_t>(static_cast<const char*>(found) - text.data()) - lead;
    if (std::memcmp(text.data() + at, part.data(), part.size()) == 0) return at;
  }
  return std::string_view::npos;
}

[[gnu::always_inline]] inline bool has(std::string_view text, std::string_view part) {
  return find_in(text, part) != std::string_view::npos;
}

// Words that occur in a log, and the collector or the kind of pause that they indicate.
using Keyword = std::pair<std::string_view, std::string_view>;

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  [[gnu::always_inline]] bool take(std::string_view text) {
    if (rest_.size() < text.size() || std::memcmp(rest_.data(), text.data(), text.size()) != 0)
      return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  [[gnu::always_inline]] bool skip_past(std::string_view text) {
    const std::size_t at = find_in(rest_, text);
    if (at == std::string_view::npos) return false;
    rest_.remove_prefix(at + text.size());
    return true;
  }

  // Container runtimes that wrap lines in JSON escape the '>'.
  [[gnu::always_inline]] bool take_arrow() { return take("->") || take("-\\u003e"); }

  // A whole number, times `unit`.
  [[gnu::always_inline]] std::optional<std::uint64_t> whole(std::uint64_t unit = 1) {
    std::uint64_t value = 0;
    std::size_t at = 0;
    for (; at < rest_.size() && is_digit(rest_[at]); ++at) {
      value = 10 * value + static_cast<std::uint64_t>(rest_[at] - '0');
    }
    if (at == 0 || at > kMostDigits || __builtin_mul_overflow(value, unit, &value) || value > kMost)
      return std::nullopt;
    rest_.remove_prefix(at);
    return value;
  }

  // A number that may have a fraction, times `unit`, which is a power of ten. The result is rounded
  // down. A decimal comma is accepted, because the JVM writes one in some locales.
  [[gnu::always_inline]] std::optional<std::uint64_t> decimal(std::uint64_t unit) {
    std::optional<std::uint64_t> value = whole(unit);
    if (!value || rest_.size() < 2 || (rest_[0] != '.' && rest_[0] != ',') || !is_digit(rest_[1])) {
      return value;
    }
    for (rest_.remove_prefix(1); !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1)) {
      unit /= 10;
      *value += unit * static_cast<std::uint64_t>(rest_[0] - '0');
    }
    return value;
  }

 private:
  // Three years in nanoseconds. The sum of a few such values still fits in 64 bits.
  static constexpr std::uint64_t kMost = 100'000'000'000'000'000;
  static constexpr std::size_t kMostDigits = 19;  // More could overflow.

  std::string_view rest_;
};

}  // namespace tare::import
