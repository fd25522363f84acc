// fmt needs a duration's period at compile time, and a trace may have any. So this file works out
// the count, the unit and the fraction of a second, and has fmt apply every other conversion to the
// whole seconds. Times are in UTC with their fraction, as fmt has written them since version 10.
#include <fmt/chrono.h>

#include <array>
#include <cmath>
#include <ctime>
#include <string>

#include "tracers/compact/reader/specification.h"

namespace tare::compact {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr std::int64_t kSecondsPerDay = 86400;

std::string unit_of(std::int64_t numerator, std::int64_t denominator) {
  struct Prefix {
    std::int64_t factor;
    std::string_view multiple;
    std::string_view part;
  };
  static constexpr std::array<Prefix, 9> kPrefixes{{{1, "", ""},
                                                    {std::deca::num, "da", "d"},
                                                    {std::hecto::num, "h", "c"},
                                                    {std::kilo::num, "k", "m"},
                                                    {std::mega::num, "M", "µ"},
                                                    {std::giga::num, "G", "n"},
                                                    {std::tera::num, "T", "p"},
                                                    {std::peta::num, "P", "f"},
                                                    {std::exa::num, "E", "a"}}};
  for (const auto& [factor, multiple, part] : kPrefixes) {
    if (numerator == factor && denominator == 1) return std::string(multiple) + 's';
    if (numerator == 1 && denominator == factor) return std::string(part) + 's';
  }
  if (denominator != 1) return fmt::format("[{}/{}]s", numerator, denominator);
  constexpr bool kHasStandardUnits = FMT_VERSION >= 100200;
  if (numerator == 60) return kHasStandardUnits ? "min" : "m";
  if (numerator == kSecondsPerDay && kHasStandardUnits) return "d";
  return numerator == 3600 ? "h" : fmt::format("[{}]s", numerator);
}

std::uint64_t power_of_ten(int digits) { return digits == 0 ? 1 : 10 * power_of_ten(digits - 1); }

// The digits that show every multiple of the period exactly, or 6 if 18 are too few.
int fraction_digits(std::uint64_t denominator) {
  for (int digits = 0; digits <= 18; ++digits) {
    if (power_of_ten(digits) % denominator == 0) return digits;
  }
  return 6;
}

// One duration or time.
class ChronoText {
 public:
  ChronoText(const Specification& specification, int precision, Type type, const Value& value)
      : specification_(specification),
        precision_(std::min(precision, kMaxWidth)),
        is_time_(specification.kind == ArgumentKind::kTime),
        is_float_(type == Type::kF32 || type == Type::kF64),
        value_(value),
        negative_(is_float_ ? value.as_double() < 0
                            : type >= Type::kI8 && type <= Type::kI64 && value.as_signed() < 0) {}

  void append(std::string& out) const {
    FormatScanner scanner(specification_.rest);
    scanner.skip("L");
    if (scanner.rest().empty()) scanner = FormatScanner(is_time_ ? "%F %T" : "%Q%q");
    bool needs_sign = negative_ && !is_time_;
    const std::size_t most = out.size() + kMaxWidth;
    for (out += scanner.take_until("%"); !scanner.rest().empty() && out.size() < most;
         out += scanner.take_until("%")) {
      const std::string_view start = scanner.rest();
      scanner.skip("%");
      scanner.take_any("_-0EO");
      scanner.take(1);
      const std::string_view conversion = scanner.since(start);
      if (needs_sign && conversion.find_first_of("HIMSRTQj") != conversion.npos) {
        out += '-';
        needs_sign = false;
      }
      out += convert(conversion);
    }
  }

  // For a value that no conversion suits, such as a date beyond the calendar.
  std::string as_count() const { return (negative_ ? "-" : "") + count() + unit(); }

 private:
  struct Seconds {
    std::int64_t whole;      // A duration's magnitude, or a time rounded down.
    std::uint64_t fraction;  // In units of the last digit.
    int digits;
  };

  std::uint64_t magnitude() const { return negative_ ? -value_.bits : value_.bits; }

  std::string count() const {
    if (!is_float_) return std::to_string(magnitude());
    const double count = negative_ ? -value_.as_double() : value_.as_double();
    return precision_ < 0 ? fmt::format("{:g}", count) : fmt::format("{:.{}f}", count, precision_);
  }

  std::string unit() const { return unit_of(specification_.numerator, specification_.denominator); }

  Seconds seconds() const {
    const std::uint64_t denominator = specification_.denominator;
    int digits = fraction_digits(denominator);
    Wide whole = 0;
    std::uint64_t fraction = 0;
    if (is_float_) {
      const long double count = std::abs(value_.as_double());
      const long double exact = count * specification_.numerator / denominator;
      if (!(exact < 0x1p62L)) throw fmt::format_error("out of range");
      if (count != std::floor(count)) digits = std::max(digits, 6);
      if (precision_ >= 0) digits = std::min(precision_, 18);
      const auto units = static_cast<Wide>(std::round(exact * power_of_ten(digits)));
      whole = units / power_of_ten(digits);
      fraction = units % power_of_ten(digits);
    } else {
      const Wide product = Wide{magnitude()} * specification_.numerator;
      whole = product / denominator;
      fraction = product % denominator * power_of_ten(digits) / denominator;
    }
    if (whole >= Wide{1} << 62) throw fmt::format_error("out of range");
    const auto count = static_cast<std::int64_t>(whole);
    if (!is_time_ || !negative_) return {count, fraction, digits};
    if (fraction == 0) return {-count, 0, digits};
    return {-count - 1, power_of_ten(digits) - fraction, digits};
  }

  std::string convert(std::string_view conversion) const {
    if (conversion == "%Q") return count();
    if (conversion == "%q") return unit();
    if (conversion == "%Z") return "UTC";
    const auto [whole, fraction, digits] = seconds();
    if (conversion == "%j" && !is_time_) return std::to_string(whole / kSecondsPerDay);
    const std::time_t time = is_time_ ? whole : whole % kSecondsPerDay;
    std::tm date{};
    // fmt adds to the year as an int.
    if (gmtime_r(&time, &date) == nullptr || std::abs(date.tm_year / 2) > 500'000'000) {
      throw fmt::format_error("out of range");
    }
    std::string text = fmt::format(fmt::runtime(fmt::format("{{:{}}}", conversion)), date);
    const bool shows_fraction =
        conversion.ends_with('T') || (conversion.ends_with('S') && conversion != "%OS");
    return shows_fraction && digits > 0 ? fmt::format("{}.{:0{}}", text, fraction, digits) : text;
  }

  const Specification& specification_;
  int precision_;
  bool is_time_;
  bool is_float_;
  const Value& value_;
  bool negative_;
};

}  // namespace

void append_chrono(std::string& out, const Specification& specification, int precision, Type type,
                   const Value& value) {
  const ChronoText text(specification, precision, type, value);
  const std::size_t start = out.size();
  try {
    text.append(out);
  } catch (const fmt::format_error&) {
    out.resize(start);
    out += text.as_count();
  }
}

}  // namespace tare::compact
