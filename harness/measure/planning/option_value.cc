#include "harness/measure/planning/option_value.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/command/command_line.h"
#include "harness/counters/events/encoding.h"
#include "harness/counters/events/list.h"
#include "reports/model/answers/goal.h"
#include "runtime/base/cpu_list.h"
#include "runtime/base/integers.h"
#include "runtime/base/units.h"

namespace tare::measure {
namespace {

constexpr std::uint64_t kMostShards = 10'000;
constexpr double kMostSeconds = 1e6;

}  // namespace

Strings preset_names() { return {"smoke", "quick", "full"}; }

std::string to_string(Preset preset) { return preset_names()[static_cast<std::size_t>(preset)]; }

void OptionValue::refuse(std::string_view wanted) const {
  throw UsageError(
      fmt::format("{}{} cannot be '{}'", origin.empty() ? "--" : origin + ": ", name, text),
      fmt::format("it takes {}", wanted));
}

std::uint64_t OptionValue::whole(std::uint64_t least, std::uint64_t most) const {
  const auto value = parse_integer(trim(text));
  if (!value || *value < least || *value > most) {
    refuse(fmt::format("a whole number from {} to {}", least, most));
  }
  return *value;
}

double OptionValue::seconds() const {
  const auto value = parse_number(trim(text));
  if (!value || *value <= 0 || *value > kMostSeconds) {
    refuse(fmt::format("a number of seconds above 0, up to {}", kMostSeconds));
  }
  return *value;
}

double OptionValue::percent() const {
  std::string_view number = trim(text);
  if (number.ends_with('%')) number.remove_suffix(1);
  const auto value = parse_number(trim(number));
  if (!value || *value <= 0 || *value > 100) refuse("a percentage above 0, up to 100");
  return *value / 100;
}

std::string OptionValue::path() const {
  if (text.empty() || text.find('\0') != std::string::npos) refuse("a path");
  return text;
}

std::string OptionValue::command() const {
  try {
    if (text.find('\0') == std::string::npos &&
        !command::plain_words(command::split_name(text).text).empty()) {
      return text;
    }
  } catch (const UsageError& error) {
    throw UsageError(located(origin.empty() ? "--" + name : origin, error.what()));
  }
  refuse("a command, as you would type it in a shell");
}

void OptionValue::add_goals(Strings& list) const {
  for (const std::string& goal : split(text, ',')) {
    reports::parse_goal(goal, origin.empty() ? "--goal" : origin);
    add_once(list, goal);
  }
}

std::size_t OptionValue::choice(const Strings& choices) const {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) refuse("one of: " + join(choices));
  return static_cast<std::size_t>(found - choices.begin());
}

Preset OptionValue::preset() const {
  if (!contains(preset_names(), text)) throw unknown_name(origin, "preset", text, preset_names());
  return static_cast<Preset>(choice(preset_names()));
}

std::vector<unsigned> OptionValue::cpus() const {
  std::vector<unsigned> list = parse_ranges(text);
  if (list.empty()) {
    refuse(fmt::format("CPU numbers below {} and ranges of them, like 0,2-5", kMostCpus));
  }
  return list;
}

ShardChoice OptionValue::shard() const {
  const Strings parts = split(text, '/');
  const auto index = parse_integer(parts.front());
  const auto count = parse_integer(parts.back());
  if (parts.size() != 2 || !index || !count || *index == 0 || *index > *count ||
      *count > kMostShards) {
    refuse(fmt::format("I/N, like 2/4, where I is from 1 to N, and N at most {}", kMostShards));
  }
  return {static_cast<unsigned>(*index), static_cast<unsigned>(*count)};
}

Sweep OptionValue::sweep() const {
  const std::size_t equals = text.find('=');
  const std::string key(trim(text.substr(0, equals)));
  if (equals == std::string::npos || key.empty()) refuse("KEY=VALUE, or KEY=V1,V2 for a sweep");
  return {key, split(text.substr(equals + 1), ','), origin};
}

void OptionValue::add_names(NameList& list) const {
  for (const std::string& item : split(text, ',')) {
    if (item.empty()) refuse("names with commas between them");
    add_once(list.names, item);
  }
  list.origin = origin;
}

void OptionValue::add_counters(Strings& list) const {
  try {
    for (const std::string& item : counters::split_list(text)) add_once(list, item);
    // A counter that names a symbol of the subject is checked later, by the subject.
    counters::encode_all(join(list, ","), counters::Host::read({}, {}));
  } catch (const UsageError& error) {
    throw UsageError(located(origin, error.what()), error.fix());
  }
}

void add_sweep(std::vector<Sweep>& sweeps, const Sweep& sweep) {
  if (sweep.values.empty() || contains(sweep.values, "")) {
    throw UsageError(located(sweep.origin, fmt::format("a value of '{}' is missing", sweep.key)),
                     fmt::format("write {0}=VALUE, or {0}=V1,V2 for a sweep", sweep.key));
  }
  auto target = std::ranges::find(sweeps, sweep.key, &Sweep::key);
  if (target == sweeps.end()) target = sweeps.insert(target, {sweep.key, {}, sweep.origin});
  for (const std::string& value : sweep.values) add_once(target->values, value);
}

}  // namespace tare::measure
