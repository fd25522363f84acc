#include "runtime/base/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "runtime/base/strings.h"

namespace tare {
namespace {

constexpr double kLargestExactInteger = 0x1p53;

struct Quantity {
  double number = 0;
  std::string suffix;  // In lower case.
};

std::optional<Quantity> split_quantity(std::string_view text) {
  Quantity quantity;
  const auto [rest, error] =
      std::from_chars(text.data(), text.data() + text.size(), quantity.number);
  if (error != std::errc{} || !std::isfinite(quantity.number) || std::signbit(quantity.number)) {
    return std::nullopt;
  }
  text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
  if (text.starts_with(' ')) text.remove_prefix(1);
  quantity.suffix = in_lower_case(text);
  return quantity;
}

// 0 for "", 1 for "k", 2 for "m" and so on.
std::optional<double> exponent_of(std::string_view prefix) {
  constexpr std::array<std::string_view, 5> kPrefixes{"", "k", "m", "g", "t"};
  const auto* found = std::find(kPrefixes.begin(), kPrefixes.end(), prefix);
  if (found == kPrefixes.end()) return std::nullopt;
  return static_cast<double>(found - kPrefixes.begin());
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity || !quantity->suffix.empty()) return std::nullopt;
  return quantity->number;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  const auto quantity = split_quantity(text);
  const auto exponent = quantity ? exponent_of(quantity->suffix) : std::nullopt;
  if (!exponent) return std::nullopt;
  const double count = quantity->number * std::pow(1000.0, *exponent);
  // "1.1k" is whole although its product, in binary, is an ulp away.
  const bool whole = std::abs(count - std::round(count)) <= count * 0x1p-51;
  if (count >= kLargestExactInteger || !whole) return std::nullopt;
  return static_cast<std::uint64_t>(std::llround(count));
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  const auto quantity = split_quantity(text);
  if (!quantity) return std::nullopt;
  std::string_view prefix = quantity->suffix;
  double base = 1024;
  if (prefix.size() == 3 && prefix.ends_with("ib")) {
    prefix.remove_suffix(2);
  } else if (prefix.ends_with('b')) {
    prefix.remove_suffix(1);
    base = 1000;
  }
  const auto exponent = exponent_of(prefix);
  if (!exponent) return std::nullopt;
  const double bytes = quantity->number * std::pow(base, *exponent);
  if (bytes >= kLargestExactInteger) return std::nullopt;
  return static_cast<std::uint64_t>(std::llround(bytes));
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array<std::string_view, 7> kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto scaled = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; scaled >= 1024; ++unit) scaled /= 1024;
  return fmt::format("{:.4g} {}", scaled, kUnits[unit]);
}

}  // namespace tare
