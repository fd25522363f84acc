#include "harness/measure/planning/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "harness/command/runtime.h"
#include "runtime/base/paths.h"

namespace tare::measure {
namespace {

using GivenOptions = std::initializer_list<std::pair<const char*, bool>>;

std::string program_name_of(const std::string& text) {
  Strings words = command::plain_words(text);
  std::erase_if(words, [](const std::string& word) { return word.find('=') != std::string::npos; });
  return words.empty() ? text : words.front().substr(words.front().rfind('/') + 1);
}

Strings programs_in(const std::string& text) {
  Strings programs;
  for (const std::string& word : command::plain_words(text)) {
    const bool is_code = std::ranges::any_of(std::array{".jar", ".js", ".mjs", ".py", ".sh"},
                                             [&](const char* end) { return word.ends_with(end); });
    const std::string path =
        word.find('/') != std::string::npos || is_code ? word : find_program(word);
    if ((is_code || programs.empty()) && path_exists(path) && !is_folder(path) &&
        !is_stream(path)) {
      programs.push_back(path);
    }
  }
  return programs;
}

command::Values all_collectors() {
  command::Values all{{command::kDefaultCollector, ""}};
  for (const command::Runtime& runtime : command::runtimes()) {
    all.insert(all.end(), runtime.collectors.begin(), runtime.collectors.end());
  }
  return all;
}

// A flag that is in plain sight is refused now. Others show in the log of the first repetition.
void refuse_overrides(const command::Invocation& invocation, const Selection& given) {
  command::Invocation probe = invocation;
  for (const Sweep& sweep : given.sweeps) {
    if (sweep.values != Strings{"none"}) probe.values.push_back({sweep.key, "1"});
  }
  const command::RuntimeSettings settings = probe.limits();
  for (const command::Runtime* runtime : command::runtimes_for(settings)) {
    for (const std::string& word : command::plain_words(invocation.command)) {
      const bool takes_value =
          command::has_placeholder(word, "heap") || command::has_placeholder(word, "headroom");
      if (takes_value || !runtime->overrides(settings, word)) continue;
      throw UsageError(
          located(
              given.commands.origin,
              fmt::format("'{}' in the command overrides tare's setting of {}'s collector or heap",
                          word, runtime->name)),
          "remove it from the command, or drop the --collector or --set that it conflicts with");
    }
  }
}

void refuse_conflicts(const Selection& given) {
  if (given.input && given.output && absolute_path(*given.input) == absolute_path(*given.output)) {
    throw UsageError(*given.output + ": --output would overwrite --input", "name another file");
  }
  if (command::has_placeholder(given.setup.value_or("") + given.cleanup.value_or(""), "heap")) {
    throw UsageError("--setup and --cleanup can't take {heap}, which may differ in each process",
                     "use --prepare and --conclude");
  }
  const auto writes_latencies = [](const std::string& text) {
    return command::has_placeholder(text, "latencies");
  };
  if (given.load && std::ranges::any_of(given.commands.names, writes_latencies)) {
    throw UsageError("a service can't write {latencies}: they would include its warm-up",
                     "have the command of --load write them");
  }
}

std::vector<Parameter> parameters_of_command(const CommandSubject& own, const Selection& given) {
  std::vector<Parameter> parameters;
  const std::string& collector = own.invocation.collector;
  if (collector != command::kDefaultCollector) parameters.push_back({"heap", "", "none"});
  const bool has_headroom = std::ranges::any_of(command::runtimes_for({collector, {}, 1}),
                                                &command::Runtime::has_headroom);
  for (const Sweep& sweep : given.sweeps) {
    const auto uses_it = [&](const std::string& text) {
      return command::has_placeholder(text, sweep.key);
    };
    if (sweep.key == "heap" || (sweep.key == "headroom" && has_headroom) ||
        own.invocation.uses_placeholder(sweep.key) || uses_it(own.setup) || uses_it(own.cleanup)) {
      results::add_if_new(parameters, {sweep.key});
    }
  }
  return parameters;
}

CommandSubject subject_of(const command::NamedCommand& named,
                          const results::Named<std::string>& collector, const Selection& given) {
  const launch::SubjectEntry entry{kBaselineTracer, collector.name,
                                   launch::Registry::helper("tare-command")};
  // These words are hyperfine's.
  const bool is_file = given.output && !contains({"null", "pipe", "inherit"}, *given.output);
  CommandSubject own{
      .subject = launch::Subject(entry),
      .invocation = {.command = named.text,
                     .steps = {given.prepare.value_or(""), given.ready.value_or(""),
                               given.load.value_or(""), given.conclude.value_or("")},
                     .collector = collector.name,
                     .warmups = given.load ? given.warmups.value_or(1) : 0,
                     .output = is_file ? *given.output : "",
                     .shows_output = given.show_output == true || given.output == "inherit",
                     .ignores_failure = given.ignore_failure.value_or(false)},
      .setup = given.setup.value_or(""),
      .cleanup = given.cleanup.value_or("")};
  // Those steps may build them.
  if (!given.setup && !given.prepare) own.programs = programs_in(named.text);
  refuse_overrides(own.invocation, given);
  own.subject = launch::Subject(
      entry, {.tracer = {kBaselineTracer},
              .collector = {collector.name, collector.value},
              .workloads = {{.name = named.name,
                             .family = results::kCommandFamily,
                             .summary = named.text,
                             .input = "standard input",
                             .parameters = parameters_of_command(own, given)}},
              .simulable = !given.load && collector.name == command::kDefaultCollector});
  return own;
}

}  // namespace

std::vector<command::NamedCommand> named_commands(const NameList& commands) {
  std::vector<command::NamedCommand> all;
  Strings programs;
  for (const std::string& typed : commands.names) {
    all.push_back(command::split_name(typed));
    programs.push_back(all.back().name.empty() ? program_name_of(all.back().text)
                                               : all.back().name);
  }
  Strings names;
  for (std::size_t at = 0; at < all.size(); ++at) {
    std::string& name = all[at].name;
    if (!name.empty() && contains(names, name)) {
      throw UsageError(located(commands.origin, fmt::format("two commands are named '{}'", name)),
                       "give each a name of its own");
    }
    if (name.empty())
      name = std::ranges::count(programs, programs[at]) > 1 ? all[at].text : programs[at];
    if (contains(names, name)) name += fmt::format(" #{}", at + 1);
    names.push_back(name);
  }
  return all;
}

std::vector<std::vector<std::shared_ptr<const CommandSubject>>> command_subjects(
    const Selection& given) {
  for (const auto& [flag, is_given] : GivenOptions{{"--workload", !given.workloads.names.empty()},
                                                   {"--tracer", !given.tracers.names.empty()},
                                                   {"--probes", !given.probes.names.empty()},
                                                   {"--keep-traces", given.keep_traces == true}}) {
    if (!is_given) continue;
    throw UsageError(located(given.commands.origin, fmt::format("a command takes no {}", flag)),
                     "give the commands a run of their own");
  }
  if (given.ready && !given.load) {
    throw UsageError("--ready is for a service, which is measured while --load runs",
                     "add a load, like --load 'wrk --latency -d10 http://localhost:8080'");
  }
  refuse_conflicts(given);
  const command::Values known = all_collectors();
  Strings collectors = given.collectors.names;
  if (collectors.empty()) collectors = {command::kDefaultCollector};
  std::vector<std::vector<std::shared_ptr<const CommandSubject>>> all;
  for (const command::NamedCommand& named : named_commands(given.commands)) {
    all.emplace_back();
    for (const std::string& name : collectors) {
      const auto* collector = results::find(known, name);
      if (collector == nullptr) {
        throw unknown_name(given.collectors.origin, "collector for a command called", name,
                           launch::names_of(known));
      }
      all.back().push_back(std::make_shared<CommandSubject>(subject_of(named, *collector, given)));
    }
  }
  return all;
}

void refuse_options_of_commands(const Selection& given) {
  for (const auto& [flag, is_given] :
       GivenOptions{{"--ready", given.ready.has_value()},
                    {"--load", given.load.has_value()},
                    {"--setup", given.setup.has_value()},
                    {"--prepare", given.prepare.has_value()},
                    {"--conclude", given.conclude.has_value()},
                    {"--cleanup", given.cleanup.has_value()},
                    {"--output", given.output.has_value()},
                    {"--show-output", given.show_output == true},
                    {"--ignore-failure", given.ignore_failure == true}}) {
    if (is_given)
      throw UsageError(fmt::format("{} is for a command", flag), "add --command COMMAND");
  }
}

}  // namespace tare::measure
