#include "reports/import/jvm_clock.h"

#include <charconv>

#include "reports/import/jvm_fields.h"
#include "runtime/base/clock.h"

namespace tare::import {
namespace {

constexpr std::uint64_t kNsPerMilli = 1'000'000;
// As a date this is in 2001, and as an uptime it is 31 years.
constexpr std::uint64_t kLeastDateMillis = 1'000'000'000'000;
// A JVM logs its first line sooner than this.
constexpr std::uint64_t kMostStartUpNs = 5 * kNsPerSecond;

// The number in a decoration such as "201ms]", if its unit is `unit`. The JVM pads decorations with
// spaces.
std::optional<std::uint64_t> count_in(std::string_view field, std::string_view unit) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), count);
  Scanner rest(field.substr(static_cast<std::size_t>(end - field.data())));
  if (error != std::errc() || !rest.take(unit) || !(rest.take("]") || rest.take(" "))) {
    return std::nullopt;
  }
  return count;
}

}  // namespace

std::optional<LineTime> JvmClock::read(std::string_view decorations) {
  std::optional<std::uint64_t> date_ns;
  std::optional<std::uint64_t> nanos;
  for (Scanner search(decorations); search.skip_past("[");) {
    Scanner field = search;
    const auto uptime_ns = field.decimal(kNsPerSecond);
    if (uptime_ns && (field.take("s]") || field.take("s "))) return LineTime{*uptime_ns};
    if (const auto millis = count_in(search.rest(), "ms")) {
      if (*millis < kLeastDateMillis) return LineTime{*millis * kNsPerMilli};
      if (*millis < UINT64_MAX / kNsPerMilli) date_ns = *millis * kNsPerMilli;
    } else if (const auto count = count_in(search.rest(), "ns")) {
      if (nanos) return LineTime{*count};  // The JVM writes uptimenanos after timenanos.
      nanos = count;
    } else if (const auto date = read_date(search)) {
      date_ns = date;
    }
  }
  if (nanos) {
    if (!lone_nanos_are_uptime_) lone_nanos_are_uptime_ = *nanos < kMostStartUpNs;
    return LineTime{*nanos, *lone_nanos_are_uptime_};
  }
  if (date_ns) return LineTime{*date_ns, false};
  return std::nullopt;
}

}  // namespace tare::import
