#include "harness/gate/contest/gate.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/gate/merge/identity.h"
#include "harness/launch/copied_build.h"
#include "harness/measure/output_folder.h"

namespace tare::cli {
namespace {

Exit gate_contestants(const Arguments& arguments) {
  const auto old_name = arguments.find("OLD");
  const auto new_name = arguments.find("NEW");
  if (!old_name || !new_name) {
    throw UsageError("gate needs two build folders, plug-ins or Google Benchmark programs",
                     "tare gate OLD NEW");
  }
  gate::Options options{
      .contestants = {*old_name, *new_name},
      .suite = arguments.find("--suite"),
      .filter = arguments.find("--filter"),
      .policy = gate::load_policy(arguments.find("--policy"), arguments.find("--tolerance")),
      .fail_fast = arguments.find("--fail-fast").has_value()};
  for (const auto& [name, value] : arguments.given) {
    if (name == "--max-time") options.max_time_s = gate::parse_seconds(name, value);
    if (name == "--program") options.programs.push_back(value);
    if (name == "--min-time") options.min_time_s = gate::parse_seconds(name, value);
    if (name.starts_with("--") && contains(measure::request_options(), name.substr(2))) {
      measure::apply_option(options.request, name.substr(2), value);
    }
  }
  launch::require_own_libraries(*old_name, *new_name, options.programs);
  // A folder that can't be had is better found before the measuring than after it.
  const std::optional<measure::OutputFolder> held(options.request.out);
  gate::GateResult outcome = gate::run_gate(options);
  std::vector<results::Named<std::string>> flags;
  flags.reserve(arguments.given.size());
  for (const auto& [name, value] : arguments.given) flags.push_back({name, value});
  gate::add_shard_identity(outcome, flags);
  const gate::Published published =
      gate::publish(std::move(outcome), options.request.out, arguments.json);
  print(published.text);
  return static_cast<Exit>(published.exit_code);
}

}  // namespace

Command gate_command() {
  return {
      .name = "gate",
      .summary = "Run two builds, plug-ins or Google Benchmark programs in pairs, and judge NEW",
      .options =
          {{"OLD", "WHAT",
            "The baseline: a build folder, a plug-in, a program or a folder of them"},
           {"NEW", "WHAT", "What to judge, of the same kind"},
           {"--tolerance", "PERCENT", "How much worse a figure may get (default: 5 for times)"},
           {"--max-time", "SECONDS", "For the whole gate (default: 600, or 10 for each benchmark)"},
           {"--program", "PATH", "Only this program or subfolder of the folders OLD and NEW", true},
           {"--policy", "FILE", "Tolerances, budgets and renames, as TOML"},
           {"--filter", "REGEX", "Only the benchmarks whose names match"},
           {"--simulate", "", "Also gate instructions and cache misses, under Callgrind"},
           {"--fail-fast", "", "Stop at the first regression or invalid row"},
           {"--shard", "I/N", "Do only this machine's part of the benchmarks"},
           {"--workload", "LIST", "What to run (default: the gate's own suite)", true},
           {"--tracer", "LIST", "Tracers", true},
           {"--collector", "LIST", "Collectors", true},
           {"--probes", "LIST", "Probe sinks (default: off)", true},
           {"--set", "KEY=V1,V2", "Set or sweep a parameter; a sweep of live gates slopes", true},
           {"--input", "FILE", "A capture or document (default: generated)"},
           {"--counters", "LIST", "Performance counters to read", true},
           {"--preset", "NAME", "smoke, quick or full, as for tare run"},
           {"--suite", "FILE", "The flags that choose cells, as TOML"},
           {"--min-time", "SECONDS",
            "How long every Google Benchmark process measures (default: short ones, then 1)"},
           {"--timeout", "SECONDS", "After which one process has hung (default: by the others')"},
           {"--cpus", "LIST", "Keep the processes on these CPUs, like 0,2-5"},
           {"--seed", "N", "For the workloads and the order of the runs (default: 1)"},
           {"--out", "DIR",
            "Also write JSON, JUnit XML, Markdown and the history services' formats"}},
      .examples =
          "  tare gate old/build build\n"
          "  tare gate old/build/bench build/bench\n"
          "  tare gate compact compact-tlv --workload events --set events=1M\n"
          "  tare gate old/sort_bench ./sort_bench --filter Radix --tolerance 2 --max-time 60",
      .run = gate_contestants};
}

}  // namespace tare::cli
