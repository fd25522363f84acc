#include "harness/measure/planning/request.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "harness/counters/events/encoding.h"
#include "harness/counters/events/list.h"
#include "runtime/base/cpu_list.h"
#include "runtime/base/units.h"

namespace tare::measure {
namespace {

constexpr std::uint64_t kMostRepetitions = 10'000;
constexpr std::uint64_t kLargestSeed = (std::uint64_t{1} << 53) - 1;  // JSON holds no more.
constexpr std::uint64_t kMostShards = 10'000;
constexpr double kLongestTimeoutS = 1e6;

const Strings& preset_names() {
  static const Strings kNames{"smoke", "quick", "full"};
  return kNames;
}

std::optional<std::uint64_t> parse_digits(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// One option as it was written.
struct Given {
  std::string_view name;
  std::string_view text;
  const std::string& origin;

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw UsageError(
        fmt::format("{}{} cannot be '{}'", origin.empty() ? "--" : origin + ": ", name, text),
        fmt::format("it takes {}", wanted));
  }

  void add_to(Strings& list) const {
    for (const std::string& item : split(text, ',')) {
      if (item.empty()) refuse("names with commas between them");
      add_once(list, item);
    }
  }
  void add_to(NameList& list) const {
    add_to(list.names);
    list.origin = origin;
  }

  void add_counters(Strings& list) const {
    try {
      for (const std::string& item : counters::split_list(text)) add_once(list, item);
      // A subject's own symbols are left for it to check.
      counters::encode_all(join(list, ","), counters::Host::read({}, {}));
    } catch (const UsageError& error) {
      throw UsageError(located(origin, error.what()), error.fix());
    }
  }

  std::uint64_t whole(std::uint64_t least, std::uint64_t most) const {
    const auto value = parse_digits(trim(text));
    if (!value || *value < least || *value > most) {
      refuse(fmt::format("a whole number from {} to {}", least, most));
    }
    return *value;
  }

  double seconds() const {
    const auto value = parse_number(trim(text));
    if (!value || *value <= 0 || *value > kLongestTimeoutS) {
      refuse(fmt::format("a number of seconds above 0, up to {}", kLongestTimeoutS));
    }
    return *value;
  }

  std::string path() const {
    if (text.empty() || text.find('\0') != std::string_view::npos) refuse("a path");
    return std::string(text);
  }

  std::size_t choice(const Strings& choices) const {
    const auto found = std::find(choices.begin(), choices.end(), text);
    if (found == choices.end()) refuse("one of: " + join(choices));
    return static_cast<std::size_t>(found - choices.begin());
  }

  Preset preset() const {
    if (!contains(preset_names(), text)) throw unknown_name(origin, "preset", text, preset_names());
    return static_cast<Preset>(choice(preset_names()));
  }

  Sweep sweep() const {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
      refuse("KEY=VALUE, or KEY=V1,V2 for a sweep");
    }
    return {std::string(trim(text.substr(0, equals))), split(text.substr(equals + 1), ','), origin};
  }

  std::vector<unsigned> cpus() const {
    try {
      return parse_cpu_list(text);
    } catch (const UsageError&) {
      refuse(fmt::format("CPU numbers below {} and ranges of them, like 0,2-5", CPU_SETSIZE));
    }
  }
};

template <class T>
void replace_if_given(std::optional<T>& base, const std::optional<T>& over) {
  if (over) base = over;
}

void replace_if_given(NameList& base, const NameList& over) {
  if (!over.names.empty()) base = over;
}

Sweep* find_sweep(Selection& selection, std::string_view key) {
  for (Sweep& sweep : selection.sweeps) {
    if (sweep.key == key) return &sweep;
  }
  return nullptr;
}

}  // namespace

std::string_view to_string(Preset preset) {
  return preset_names()[static_cast<std::size_t>(preset)];
}

const Strings& selection_options() {
  static const Strings kNames{"workload", "tracer",      "collector",  "probes",   "set",
                              "input",    "repetitions", "counters",   "simulate", "preset",
                              "seed",     "timeout",     "keep-traces"};
  return kNames;
}

const Strings& request_options() {
  static const Strings kNames = [] {
    Strings names = selection_options();
    names.insert(names.end(), {"cpus", "out", "resume", "shard", "conform"});
    return names;
  }();
  return kNames;
}

void apply_option(Request& request, std::string_view name, std::string_view text,
                  const std::string& origin) {
  if (!contains(request_options(), name))
    throw unknown_name(origin, "key", name, request_options());
  const Given given{name, text, origin};
  Selection& selection = request.selection;
  if (name == "workload") given.add_to(selection.workloads);
  if (name == "tracer") given.add_to(selection.tracers);
  if (name == "collector") given.add_to(selection.collectors);
  if (name == "probes") given.add_to(selection.probes);
  if (name == "counters") given.add_counters(selection.counters);
  if (name == "set") add_sweep(selection, given.sweep());
  if (name == "input") selection.input = given.path();
  if (name == "repetitions") {
    selection.repetitions = static_cast<unsigned>(given.whole(1, kMostRepetitions));
  }
  if (name == "simulate") {
    selection.simulate = static_cast<Simulate>(given.choice({"false", "auto", "true"}));
  }
  if (name == "preset") selection.preset = given.preset();
  if (name == "seed") selection.seed = given.whole(0, kLargestSeed);
  if (name == "timeout") selection.timeout_s = given.seconds();
  if (name == "keep-traces") selection.keep_traces = given.choice({"false", "true"}) == 1;
  if (name == "cpus") request.cpus = given.cpus();
  if (name == "shard") request.shard = parse_shard(text, origin);
  if (name == "conform") request.conform = given.choice({"false", "true"}) == 1;
  if (name == "out") request.out = given.path();
  if (name == "resume") request.resume = given.choice({"false", "true"}) == 1;
}

void add_sweep(Selection& selection, const Sweep& sweep) {
  if (sweep.values.empty() || contains(sweep.values, "")) {
    throw UsageError(located(sweep.origin, fmt::format("a value of '{}' is missing", sweep.key)),
                     fmt::format("write {0}=VALUE, or {0}=V1,V2 for a sweep", sweep.key));
  }
  Sweep* target = find_sweep(selection, sweep.key);
  if (target == nullptr)
    target = &selection.sweeps.emplace_back(Sweep{sweep.key, {}, sweep.origin});
  for (const std::string& value : sweep.values) add_once(target->values, value);
}

Selection overlay(Selection base, const Selection& over) {
  replace_if_given(base.workloads, over.workloads);
  replace_if_given(base.tracers, over.tracers);
  replace_if_given(base.collectors, over.collectors);
  replace_if_given(base.probes, over.probes);
  replace_if_given(base.input, over.input);
  replace_if_given(base.repetitions, over.repetitions);
  replace_if_given(base.simulate, over.simulate);
  replace_if_given(base.preset, over.preset);
  replace_if_given(base.seed, over.seed);
  replace_if_given(base.timeout_s, over.timeout_s);
  replace_if_given(base.keep_traces, over.keep_traces);
  if (!over.counters.empty()) base.counters = over.counters;
  for (const Sweep& sweep : over.sweeps) {
    if (Sweep* earlier = find_sweep(base, sweep.key)) {
      *earlier = sweep;
    } else {
      base.sweeps.push_back(sweep);
    }
  }
  return base;
}

ShardChoice parse_shard(std::string_view text, const std::string& origin) {
  const Strings parts = split(text, '/');
  const auto index = parse_digits(parts.front());
  const auto count = parse_digits(parts.back());
  if (parts.size() != 2 || !index || !count || *index == 0 || *index > *count ||
      *count > kMostShards) {
    Given{"shard", text, origin}.refuse(
        fmt::format("I/N, like 2/4, where I is from 1 to N, and N at most {}", kMostShards));
  }
  return {static_cast<unsigned>(*index), static_cast<unsigned>(*count)};
}

std::uint64_t parse_whole_option(std::string_view name, std::string_view text, std::uint64_t least,
                                 std::uint64_t most) {
  return Given{name, text, {}}.whole(least, most);
}

}  // namespace tare::measure
