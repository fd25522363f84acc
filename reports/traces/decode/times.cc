#include "reports/traces/decode/times.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "runtime/base/clock.h"
#include "runtime/base/units.h"

namespace tare::decode {
namespace {

constexpr int kSecondsPerDay = 24 * 60 * 60;
constexpr std::uint64_t kLatestNs = ~std::uint64_t{0};

void put_three_digits(char* at, std::uint32_t number) {
  at[0] = static_cast<char>('0' + number / 100);
  at[1] = static_cast<char>('0' + number / 10 % 10);
  at[2] = static_cast<char>('0' + number % 10);
}

// Reads the fields of a time from left to right. After any mistake, complete() is false. strptime()
// reads no fractions of a second, and libstdc++ 12 has no std::chrono::parse().
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  bool complete() const { return good_ && rest_.empty(); }

  bool skip(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) { good_ = skip(any_of) && good_; }

  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits) value = value * 10 + take_digit();
    good_ = good_ && digits == 0 && value <= most;
    return value;
  }

  int fraction_ns() {
    good_ = good_ && at_digit();
    int value = 0;
    for (int place = 0; place < 9; ++place) value = value * 10 + (at_digit() ? take_digit() : 0);
    return value;
  }

  int offset_s() {
    const int sign = skip("+") ? 1 : skip("-") ? -1 : 0;
    if (sign == 0) {
      skip("Zz");
      return 0;
    }
    const int hours = number(2, 23);
    return sign * (hours * 3600 + (skip(":") || at_digit() ? number(2, 59) * 60 : 0));
  }

 private:
  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  int take_digit() {
    const int digit = rest_[0] - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  std::string_view rest_;
  bool good_ = true;
};

}  // namespace

std::string_view UtcFormatter::operator()(std::uint64_t utc_ns) {
  if (const std::uint64_t second = utc_ns / kNsPerSecond; second != second_) {
    second_ = second;
    const std::chrono::year_month_day date{
        std::chrono::sys_days(std::chrono::days(second / kSecondsPerDay))};
    fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.000000000Z", int{date.year()},
                unsigned{date.month()}, unsigned{date.day()}, second / 3600 % 24, second / 60 % 60,
                second % 60)
        .copy(text_.data(), text_.size());
  }
  const auto fraction = static_cast<std::uint32_t>(utc_ns % kNsPerSecond);
  put_three_digits(&text_[20], fraction / 1'000'000);
  put_three_digits(&text_[23], fraction / 1000 % 1000);
  put_three_digits(&text_[26], fraction % 1000);
  return {text_.data(), text_.size()};
}

std::optional<std::uint64_t> parse_utc(std::string_view text) {
  TimeScanner scanner(text);
  const std::chrono::year year(scanner.number(4, 9999));
  scanner.expect("-");
  const int month = scanner.number(2, 12);
  scanner.expect("-");
  const std::chrono::year_month_day date = year / month / scanner.number(2, 31);
  std::int64_t seconds = 0;
  int fraction_ns = 0;
  if (scanner.skip("Tt ")) {
    seconds = scanner.number(2, 23) * 3600;
    scanner.expect(":");
    seconds += scanner.number(2, 59) * 60;
    if (scanner.skip(":")) {
      seconds += scanner.number(2, 59);
      if (scanner.skip(".,")) fraction_ns = scanner.fraction_ns();
    }
    seconds -= scanner.offset_s();
  }
  if (!scanner.complete() || !date.ok()) return std::nullopt;
  seconds += std::int64_t{std::chrono::sys_days(date).time_since_epoch().count()} * kSecondsPerDay;
  const __int128 utc_ns = static_cast<__int128>(seconds) * kNsPerSecond + fraction_ns;
  return static_cast<std::uint64_t>(std::clamp<__int128>(utc_ns, 0, kLatestNs));
}

std::optional<std::uint64_t> parse_duration_ns(std::string_view text) {
  // The first suffix that matches is taken, so "ms" must come before "s".
  constexpr std::array<std::pair<std::string_view, double>, 8> kUnits{{{"ns", 1},
                                                                       {"us", 1e3},
                                                                       {"ms", 1e6},
                                                                       {"s", 1e9},
                                                                       {"min", 60e9},
                                                                       {"m", 60e9},
                                                                       {"h", 3600e9},
                                                                       {"d", 86400e9}}};
  for (const auto& [unit, unit_ns] : kUnits) {
    if (!text.ends_with(unit)) continue;
    const std::optional<double> count = parse_number(text.substr(0, text.size() - unit.size()));
    if (!count) return std::nullopt;
    const double duration_ns = std::round(*count * unit_ns);
    return duration_ns < 0x1p64 ? static_cast<std::uint64_t>(duration_ns) : kLatestNs;
  }
  return std::nullopt;
}

}  // namespace tare::decode
