#include "harness/gate/planning/gate.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/gate/merge/identity.h"
#include "harness/measure/output_folder.h"

namespace tare::cli {
namespace {

Exit gate_sides(const Arguments& arguments) {
  Strings sides = arguments.find_all("--command");
  const std::size_t commands = sides.size();
  for (const char* side : {"OLD", "NEW"}) {
    if (const auto name = arguments.find(side)) sides.push_back(*name);
  }
  if (sides.size() != 2 || commands == 1) {
    throw UsageError("gate needs two build folders, plug-ins, benchmark programs or commands",
                     "tare gate OLD NEW, or tare gate --command OLD --command NEW");
  }
  const gate::Options options{
      .sides = {sides[0], sides[1]},
      .request = arguments.request(),
      .suite = arguments.find("--suite"),
      .filter = arguments.find("--filter"),
      .policy = gate::load_policy(arguments.find("--policy"), arguments.find("--tolerance")),
      .programs = arguments.find_all("--program"),
      .min_time_s = arguments.find_seconds("--min-time"),
      .fail_fast = arguments.has("--fail-fast")};
  // Locked now, so that a folder that can't be written is refused before anything is measured.
  const std::optional<measure::OutputFolder> lock(options.request.out);
  gate::GateResult result = gate::run_gate(options);
  gate::add_shard_identity(result, arguments.given);
  return present(std::move(result), options.request.out, arguments.json);
}

}  // namespace

Command gate_command() {
  return {
      .name = "gate",
      .summary = "Run two builds, plug-ins, benchmark programs or commands in pairs, and judge NEW",
      .options =
          {{"OLD", "WHAT",
            "The baseline: a build folder, a plug-in of this build, a Google Benchmark program or "
            "Go test binary, or a folder of those"},
           {"NEW", "WHAT", "What to judge, of the same kind"},
           shared("command", "In place of OLD and NEW: give it twice, the old command first"),
           shared("ready"),
           shared("load"),
           shared("setup"),
           shared("prepare"),
           shared("conclude"),
           shared("cleanup"),
           shared("ignore-failure"),
           shared("warmup"),
           {"--tolerance", "PERCENT", "How much worse a figure may get (default: 5 for times)"},
           shared(
               "max-time",
               "The time limit of the whole gate. Profiling a regression may add 20 s, or a tenth",
               "600, or 10 for each benchmark if that is more"),
           {"--program", "PATH",
            "Only this program or subfolder of the folders OLD and NEW; repeatable", true},
           {"--policy", "FILE", "Tolerances, budgets and renames, as TOML"},
           {"--filter", "REGEX", "Only the benchmarks whose names match"},
           shared("simulate", "Also gate instructions and cache misses, under Callgrind"),
           {"--fail-fast", "", "Stop at the first regression or invalid row"},
           shared("shard"),
           shared("workload", "What to run", "the gate's own suite"),
           shared("tracer", {}, "the suite's, or those that outside projects' folders add"),
           shared("collector", {}, "the suite's, or those that outside projects' folders add"),
           shared("probes", "Probe sinks"),
           shared("set",
                  "Set or sweep a parameter; a sweep of live also gates the slopes; repeatable"),
           shared("input"),
           shared("counters"),
           shared("preset", "Take the suite and sizes of smoke, quick or full",
                  "the gate's own suite"),
           {"--suite", "FILE", "The flags that choose cells, as TOML"},
           {"--min-time", "SECONDS",
            "How long every Google Benchmark process measures. Raise it above 1 for a cost that "
            "comes less than once a second (default: 0.002 to 0.1, and over 1 for a few)"},
           shared("timeout", "The time after which one process counts as hung",
                  "set by the other processes' times"),
           shared("cpus"),
           shared("seed"),
           shared("out", "Also write JSON, JUnit XML, Markdown and the history services' formats",
                  "none")},
      .examples =
          "  tare gate old/build build\n"
          "  tare gate old/build/bench build/bench\n"
          "  tare gate compact compact-tlv --workload events --set events=1M\n"
          "  tare gate --command 'old/app input' --command 'new/app input'\n"
          "  tare gate old/sort_bench ./sort_bench --filter Radix --tolerance 2 --max-time 60",
      .run = gate_sides};
}

}  // namespace tare::cli
