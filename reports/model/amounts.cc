#include "reports/model/amounts.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "runtime/base/errors.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"

namespace tare {
namespace {

struct AmountSuffix {
  std::string_view text;
  double factor;
  const char* unit;
};

constexpr std::array<AmountSuffix, 15> kAmountSuffixes{{{"ns", 1, "ns"},
                                                        {"us", 1e3, "ns"},
                                                        {"\u00b5s", 1e3, "ns"},
                                                        {"\u03bcs", 1e3, "ns"},
                                                        {"ms", 1e6, "ns"},
                                                        {"s", 1e9, "ns"},
                                                        {"B", 1, "bytes"},
                                                        {"bytes", 1, "bytes"},
                                                        {"k", 1e3, ""},
                                                        {"M", 1e6, ""},
                                                        {"G", 1e9, ""},
                                                        {"%", 0.01, ""},
                                                        {"x", 1, ""},
                                                        {"×", 1, ""},
                                                        {"", 1, ""}}};

}  // namespace

std::optional<double> number_before(std::string_view text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return std::nullopt;
  return parse_number(trim(text.substr(0, text.size() - suffix.size())));
}

std::optional<Amount> amount_in(std::string_view text) {
  text = trim(text);
  for (const AmountSuffix& suffix : kAmountSuffixes) {
    const std::optional<double> number = number_before(text, suffix.text);
    if (number && std::isfinite(*number * suffix.factor)) {
      return Amount{*number * suffix.factor, suffix.unit};
    }
  }
  if (const auto bytes = text.ends_with('B') ? parse_bytes(text) : std::nullopt) {
    return Amount{static_cast<double>(*bytes), "bytes"};
  }
  return std::nullopt;
}

Amount parse_amount(std::string_view text, std::string_view origin) {
  if (const std::optional<Amount> amount = amount_in(text)) return *amount;
  throw UsageError(located(origin, fmt::format("'{}' is not an amount", trim(text))),
                   R"(write it like "1 ms", "64 MiB", "2.5M" or 12)");
}

void check_unit(const Amount& amount, const Metric& metric, std::string_view origin) {
  const bool is_time = metric.unit == "ns";
  if (amount.unit == metric.unit || (amount.unit.empty() && (!is_time || amount.value == 0)))
    return;
  const char* example = is_time ? R"("1 ms")" : metric.unit == "bytes" ? R"("64 MiB")" : "12";
  const char* given = amount.unit.empty()   ? "has no unit"
                      : amount.unit == "ns" ? "is a time"
                                            : "is a size";
  throw UsageError(
      located(origin, fmt::format("the amount {}, which doesn't suit {}", given, metric.name)),
      fmt::format("write it like {}", example));
}

}  // namespace tare
