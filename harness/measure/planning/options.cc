#include "harness/measure/planning/options.h"

#include <algorithm>
#include <type_traits>

#include "harness/launch/inventory.h"
#include "tare/traits.h"

namespace tare::measure {
namespace {

constexpr Preset kDefaultPreset = Preset::kQuick;
constexpr std::uint64_t kLargestSeed = (std::uint64_t{1} << 53) - 1;  // JSON holds no more.

// A type of option: how its value is written, and `read(field, value)`, which parses it.
template <class Read>
struct OptionType {
  Option::Syntax syntax;
  Read read;
};
template <class Read>
OptionType(Option::Syntax, Read) -> OptionType<Read>;

// A type whose value is whatever `parse` makes of the OptionValue.
template <class Parse>
auto parsed_by(const Parse& parse, const Option::Syntax& syntax) {
  return OptionType{syntax, [parse](auto& field, const OptionValue& value) {
                      field = std::invoke(parse, value);
                    }};
}

auto whole_number(std::uint64_t least, std::uint64_t most) {
  return parsed_by([=](const OptionValue& value) { return value.whole(least, most); },
                   {.placeholder = "N",
                    .limits = "from " + std::to_string(least) + " to " + std::to_string(most)});
}

auto path_to(const char* placeholder) {
  return parsed_by(&OptionValue::path, {placeholder, Form::kPath});
}

// The flag alone means "true". The choices are in the order of Value's enumerators.
template <class Value = bool>
auto switch_of(const Strings& choices = {"false", "true"}) {
  return parsed_by(
      [=](const OptionValue& value) { return static_cast<Value>(value.choice(choices)); }, {});
}

auto name_list(Strings (*suggest)()) {
  return OptionType{Option::Syntax{"LIST", Form::kList, true, suggest},
                    [](NameList& list, const OptionValue& value) { value.add_names(list); }};
}

auto counter_list() {
  return OptionType{Option::Syntax{"LIST", Form::kList, true},
                    [](Strings& list, const OptionValue& value) { value.add_counters(list); }};
}

auto one_command() { return parsed_by(&OptionValue::command, {"COMMAND"}); }

auto command_list() {
  return OptionType{Option::Syntax{"COMMAND", Form::kTexts, true},
                    [](NameList& list, const OptionValue& value) {
                      list.names.push_back(value.command());
                      list.origin = value.origin;
                    }};
}

auto goal_list() {
  return OptionType{Option::Syntax{"METRIC<AMOUNT", Form::kTexts, true},
                    [](Strings& list, const OptionValue& value) { value.add_goals(list); }};
}

auto sweep_list() {
  return OptionType{
      Option::Syntax{"KEY=V1,V2", Form::kSweeps, true, launch::suggest_parameters},
      [](std::vector<Sweep>& all, const OptionValue& value) { add_sweep(all, value.sweep()); }};
}

template <class T>
void replace_if_given(std::optional<T>& base, const std::optional<T>& over) {
  if (over) base = over;
}

template <class T>
void replace_if_given(std::vector<T>& base, const std::vector<T>& over) {
  if (!over.empty()) base = over;
}

void replace_if_given(NameList& base, const NameList& over) {
  if (!over.names.empty()) base = over;
}

void replace_if_given(std::vector<Sweep>& base, const std::vector<Sweep>& over) {
  for (const Sweep& sweep : over) {
    const auto earlier = std::ranges::find(base, sweep.key, &Sweep::key);
    (earlier != base.end() ? *earlier : base.emplace_back()) = sweep;
  }
}

// A field of Selection may be set in each [[run]], and one of Request only above the first.
template <class Field, class Owner, class Read>
Option option(const char* name, Field Owner::* member, const OptionType<Read>& type,
              const Option::Default& fallback, const char* help, const char* negated_help = "") {
  const auto field_of = [member](auto& request) -> auto& {
    if constexpr (std::is_same_v<Owner, Selection>) {
      return request.selection.*member;
    } else {
      return request.*member;
    }
  };
  return {name,
          type.syntax,
          fallback,
          help,
          negated_help,
          std::is_same_v<Owner, Selection>,
          [field_of, read = type.read](Request& request, const OptionValue& value) {
            read(field_of(request), value);
          },
          [field_of](Request& base, const Request& over) {
            replace_if_given(field_of(base), field_of(over));
          }};
}

}  // namespace

const std::vector<Option>& option_table() {
  static const std::vector<Option> kTable{
      option("workload", &Selection::workloads, name_list(launch::suggest_workloads),
             {.description = "the preset's suite"},
             "What to run. With a suite, it picks among the suite's runs"),
      option("command", &Selection::commands, command_list(), {},
             "Measure this command in place of a workload. NAME= in front names it, and {KEY} in "
             "it takes a parameter; repeatable"),
      option("ready", &Selection::ready, one_command(), {},
             "For a service: this is run until it succeeds, before the load"),
      option("load", &Selection::load, one_command(), {},
             "Treat the command as a service, and measure it only while this runs"),
      option("setup", &Selection::setup, one_command(), {},
             "Run this before the command's repetitions"),
      option("prepare", &Selection::prepare, one_command(), {}, "Run this before each repetition"),
      option("conclude", &Selection::conclude, one_command(), {}, "Run this after each repetition"),
      option("cleanup", &Selection::cleanup, one_command(), {},
             "Run this after the command's repetitions"),
      option("output", &Selection::output, path_to("FILE"), {.description = "discard it"},
             "Keep the standard output of the command's latest run in this file"),
      option("show-output", &Selection::show_output, switch_of(), {"false"},
             "Print what the command wrote after each run, on standard error"),
      option("ignore-failure", &Selection::ignore_failure, switch_of(), {"false"},
             "Measure a command even if its exit code is not 0"),
      option("goal", &Request::goals, goal_list(), {},
             "End in advice: the smallest heap and the cheapest collector that meet this, like "
             "'latency_p99_ns<5ms'; repeatable"),
      option("tracer", &Selection::tracers, name_list(launch::suggest_tracers),
             {.description = "the workload's own"}, "Tracers"),
      option("collector", &Selection::collectors, name_list(launch::suggest_collectors),
             {.value = "concurrent", .description = "concurrent, or a command's own"},
             "Collectors. A command takes g1, zgc, shenandoah, parallel, serial, go or v8"),
      option("probes", &Selection::probes, name_list(launch::suggest_sinks), {kNoProbes},
             "Probe sinks. Each is compared with the sink off, which is added if it is missing"),
      option("set", &Selection::sweeps, sweep_list(), {.description = "the preset's values"},
             "Set or sweep a parameter; repeatable"),
      option("input", &Selection::input, path_to("FILE"), {.description = "generated"},
             "A capture or document, for the workloads that take one, or a command's standard "
             "input; not a pipe"),
      option("precision", &Selection::precision, parsed_by(&OptionValue::percent, {"PERCENT"}),
             {.value = "3", .full = "1"}, "Measure until each ratio is known to within this much"),
      option("max-time", &Request::max_time_s, parsed_by(&OptionValue::seconds, {"SECONDS"}),
             {.description = "45, or 3600 for full, but six rounds at least, or for commands as "
                             "many as fit in 540; 170 for the quick suite"},
             "Stop measuring after this long, if each cell has run once"),
      option("repetitions", &Selection::repetitions, whole_number(1, kMostRepetitions),
             {.description = "as many as the precision takes; 1 for smoke"},
             "Run exactly this many processes of each cell, whatever the precision and the time"),
      option("warmup", &Selection::warmups, whole_number(0, 10'000),
             {.value = "0", .description = "0; 1 for a service"},
             "Processes of each cell that are run first, and not recorded. For a service, runs of "
             "the load in each process"),
      option("counters", &Selection::counters, counter_list(),
             {.description = "cache and L1d misses, instructions, cycles, page faults"},
             "Performance counters to read"),
      option("simulate", &Selection::simulate, switch_of<Simulate>({"false", "auto", "true"}),
             {"false"},
             "Run each cell once more under Callgrind, for simulated counters. With "
             "--simulate=auto, only to fill in counters that came back null"),
      option("preset", &Selection::preset,
             parsed_by(&OptionValue::preset, {.placeholder = "NAME", .suggest = preset_names}),
             {to_string(kDefaultPreset)}, "The size of the work: smoke, quick or full"),
      option("seed", &Selection::seed, whole_number(0, kLargestSeed), {"1"},
             "Seeds the workloads and the order of the processes"),
      option("timeout", &Selection::timeout_s, parsed_by(&OptionValue::seconds, {"SECONDS"}),
             {.value = "300", .smoke = "60", .full = "3600"}, "The time limit of one repetition"),
      option("keep-traces", &Selection::keep_traces, switch_of(), {"false"},
             "Save each cell's dump, for tare profile and tare decode"),
      option("cpus", &Request::cpus, parsed_by(&OptionValue::cpus, {"LIST", Form::kList}),
             {.description = "all"}, "Use only these CPUs, like 0,2-5"),
      option("out", &Request::out, path_to("DIR"), {kDefaultOut},
             "The folder for the results and the report"),
      option("resume", &Request::resume, switch_of(), {"false"},
             "Go on with the run that was stopped in the output folder"),
      option("shard", &Request::shard, parsed_by(&OptionValue::shard, {"I/N"}), {},
             "Do only part I of N, counting from 1, for tare merge to join"),
      option("conform", &Request::conform, switch_of(), {.value = "true", .smoke = "false"},
             "Check the plug-ins' conformance before timing them",
             "Don't check the plug-ins' conformance")};
  return kTable;
}

void apply_option(Request& request, const std::string& name, const std::string& text,
                  const std::string& origin) {
  const Option* row = results::find(option_table(), name);
  if (row == nullptr) throw unknown_name(origin, "key", name, launch::names_of(option_table()));
  row->read(request, {name, text, origin});
}

Request overlay(Request base, const Request& over) {
  for (const Option& row : option_table()) row.overlay(base, over);
  if (!over.selection.claim.empty()) base.selection.claim = over.selection.claim;
  return base;
}

Selection overlay(Selection base, const Selection& over) {
  return overlay(Request{std::move(base)}, Request{over}).selection;
}

Request with_defaults(const Request& request) {
  const Preset preset = request.selection.preset.value_or(kDefaultPreset);
  Request defaults;
  for (const Option& row : option_table()) {
    const std::string& text = default_under(preset, row.fallback);
    if (!text.empty()) row.read(defaults, {row.name, text});
  }
  return overlay(defaults, request);
}

Selection with_defaults(const Selection& selection) {
  return with_defaults(Request{selection}).selection;
}

}  // namespace tare::measure
