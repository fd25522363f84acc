#include "reports/model/labels/quantity.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace tare::reports {
namespace {

struct Scaled {
  double number = 0;
  std::string suffix;
  bool exact = false;  // A whole number of things, which needs no decimals.
};

Scaled scale_by(double value, double base, const std::vector<const char*>& suffixes) {
  std::size_t step = 0;
  for (; std::abs(value) >= base - 0.5 && step + 1 < suffixes.size(); ++step) value /= base;
  return {value, suffixes[step], step == 0 && value == std::trunc(value)};
}

Scaled scale(double value, std::string_view unit) {
  if (unit == "ns") return scale_by(value, 1000, {" ns", " µs", " ms", " s"});
  if (unit == "bytes") return scale_by(value, 1024, {" B", " KiB", " MiB", " GiB", " TiB"});
  if (unit == "bytes/s") {
    return scale_by(value, 1024, {" B/s", " KiB/s", " MiB/s", " GiB/s", " TiB/s"});
  }
  if (unit == "times") return {value, "×"};
  if (unit == "share") return {100 * value, "%"};
  Scaled scaled = scale_by(value, 1000, {"", "k", "M", "G", "T"});
  if (unit.starts_with("1/")) {
    scaled.suffix += unit.substr(1);
  } else if (!unit.empty() && unit != "count" && unit != "ratio") {
    scaled.suffix.append(" ").append(unit);
  }
  return scaled;
}

std::string digits_of(const Scaled& scaled) {
  const double size = std::abs(scaled.number);
  if (size == 0) return "0";
  if (size < 1e-4 || size >= 1e7) return fmt::format("{:.3g}", scaled.number);
  // The factor makes 9.996 count as the 10.0 that it rounds to.
  const int magnitude = static_cast<int>(std::floor(std::log10(size * 1.0005)));
  if (magnitude > 2 && scaled.suffix == "×") {
    const double step = std::pow(10, magnitude - 2);
    return fmt::format("{:.0f}", std::round(scaled.number / step) * step);
  }
  const int decimals = scaled.suffix == "×" && magnitude == -1 ? 2 : std::max(0, 2 - magnitude);
  return fmt::format("{:.{}f}", scaled.number, scaled.exact ? 0 : decimals);
}

}  // namespace

std::string format_quantity(double value, std::string_view unit) {
  const Scaled scaled = scale(value, unit);
  return digits_of(scaled) + scaled.suffix;
}

std::string format_tick(double value, std::string_view unit) {
  if (value == 0) return "0";
  const Scaled scaled = scale(value, unit);
  const double size = std::abs(scaled.number);
  if (size >= 9999.5 && size < 1e7) return fmt::format("{:.0f}{}", scaled.number, scaled.suffix);
  return fmt::format("{:.4g}{}", scaled.number, scaled.suffix);
}

std::string format_interval(const Metric& metric, std::string_view unit) {
  if (!metric.low || !metric.high || *metric.low == *metric.high) return "";
  const Scaled low = scale(*metric.low, unit);
  const Scaled high = scale(*metric.high, unit);
  const bool shares_suffix = low.suffix == high.suffix;
  return fmt::format("{}{}–{}{}", digits_of(low), shares_suffix ? "" : low.suffix, digits_of(high),
                     high.suffix);
}

std::string format_time(const std::string& started) {
  constexpr std::string_view kForm = "2026-01-31T23:59:59Z";
  if (started.size() != kForm.size() || !started.ends_with('Z')) return started;
  return fmt::format("{} {} UTC", started.substr(0, 10), started.substr(11, 5));
}

results::Named<std::string> format_fact(const results::Named<results::Value>& fact) {
  std::string name = fact.name;
  std::string text =
      std::visit([](const auto& held) { return fmt::format("{}", held); }, fact.value);
  if (const double* number = std::get_if<double>(&fact.value)) {
    if (name.ends_with("_bytes") || name.ends_with("_ns")) {
      text = format_tick(*number, name.substr(name.rfind('_') + 1));
      name.erase(name.rfind('_'));
    }
    if (!std::isfinite(*number)) text = "unknown";
  }
  std::replace(name.begin(), name.end(), '_', ' ');
  return {name, text};
}

}  // namespace tare::reports
