// Times are nanoseconds since 1970 in UTC. No locale or time zone changes their text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tare::decode {

// Writes "2024-02-29T23:59:59.000000001Z", working out the date only when the second changes.
class UtcFormatter {
 public:
  // The view lasts until the next call.
  std::string_view operator()(std::uint64_t utc_ns);

 private:
  std::uint64_t second_ = ~std::uint64_t{0};
  std::array<char, 30> text_{};
};

// An ISO 8601 date, then perhaps 'T' or a space, HH:MM[:SS[.FRACTION]], and 'Z' or an offset.
// A time before 1970, or too late for 64 bits, is clamped.
std::optional<std::uint64_t> parse_utc(std::string_view text);

// A number and a unit from ns to d: "250ms", "1.5 h".
std::optional<std::uint64_t> parse_duration_ns(std::string_view text);

}  // namespace tare::decode
