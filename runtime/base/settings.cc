#include "runtime/base/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"

namespace tare {
namespace {

UsageError bad_value(std::string_view name, std::string_view value, std::string_view wanted) {
  return UsageError(fmt::format("parameter '{}' cannot be '{}'", name, value),
                    fmt::format("it takes {}", wanted));
}

}  // namespace

Settings::Settings(const std::vector<Parameter>& declared) {
  for (const Parameter& parameter : declared) {
    if (!has(parameter.name)) values_.emplace_back(parameter.name, parameter.value);
  }
}

void Settings::set(std::string_view name, std::string_view value) {
  values_[index_of(name)].second = value;
}

bool Settings::has(std::string_view name) const {
  return std::any_of(values_.begin(), values_.end(),
                     [&](const auto& entry) { return entry.first == name; });
}

const std::string& Settings::text(std::string_view name) const {
  return values_[index_of(name)].second;
}

std::uint64_t Settings::count(std::string_view name, std::uint64_t least,
                              std::uint64_t most) const {
  const auto value = parse_count(text(name));
  if (value && *value >= least && *value <= most) return *value;
  throw bad_value(name, text(name), fmt::format("a whole number from {} to {}", least, most));
}

std::uint64_t Settings::bytes(std::string_view name, std::uint64_t least,
                              std::uint64_t most) const {
  const auto value = parse_bytes(text(name));
  if (value && *value >= least && *value <= most) return *value;
  throw bad_value(name, text(name),
                  fmt::format("a size from {} to {}, written like 64MiB", format_bytes(least),
                              format_bytes(most)));
}

double Settings::number(std::string_view name, double least, double most) const {
  const auto value = parse_number(text(name));
  if (value && *value >= least && *value <= most) return *value;
  throw bad_value(name, text(name), fmt::format("a number from {} to {}", least, most));
}

std::size_t Settings::choice(std::string_view name,
                             const std::vector<std::string_view>& choices) const {
  const auto found = std::find(choices.begin(), choices.end(), text(name));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw bad_value(name, text(name), fmt::format("one of: {}", fmt::join(choices, ", ")));
}

std::size_t Settings::index_of(std::string_view name) const {
  for (std::size_t index = 0; index < values_.size(); ++index) {
    if (values_[index].first == name) return index;
  }
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (const auto& entry : values_) names.push_back(entry.first);
  throw unknown_name("", "parameter", name, names);
}

}  // namespace tare
