#include "harness/measure/run.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/measure/conformance.h"

namespace tare::cli {
namespace {

Exit run(const Arguments& arguments) {
  measure::Request request;
  for (const auto& [name, value] : arguments.given) {
    if (name == "--no-conform") {
      request.conform = false;
    } else if (name != "--suite") {
      measure::apply_option(request, name.substr(2), value);
    }
  }
  const measure::Job job = measure::make_job(request, arguments.find("--suite"));
  const measure::FinishedRun outcome =
      measure::run(job, arguments.command_line, measure::check_before_timing);
  present(outcome.results, job.out, arguments.json);
  return outcome.succeeded ? Exit::kFine : Exit::kFailed;
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Measure workloads on tracers, collectors and probe sinks, and write a report",
      .options = {{"--workload", "LIST", "What to run (default: the preset's suite)", true},
                  {"--tracer", "LIST", "Tracers (default: the workload's own)", true},
                  {"--collector", "LIST", "Collectors (default: concurrent)", true},
                  {"--probes", "LIST", "Probe sinks (default: off)", true},
                  {"--set", "KEY=V1,V2", "Set or sweep a parameter; repeatable", true},
                  {"--input", "FILE", "A capture or document (default: generated)"},
                  {"--repetitions", "N", "Processes for each cell (default: 5; smoke 1, full 10)"},
                  {"--counters", "LIST", "Performance counters to read", true},
                  {"--simulate", "", "Also count cache misses and instructions under Callgrind"},
                  {"--preset", "NAME",
                   "smoke, quick or full: the size of the work (default: quick)"},
                  {"--suite", "FILE", "These flags as TOML, with any number of [[run]] tables"},
                  {"--cpus", "LIST", "Keep subjects on these CPUs, like 0,2-5"},
                  {"--seed", "N", "For the workloads and the order of repetitions (default: 1)"},
                  {"--timeout", "SECONDS",
                   "For one repetition (default: 300; smoke 60, full 3600)"},
                  {"--keep-traces", "", "Save each cell's dump, for tare profile and tare decode"},
                  {"--no-conform", "", "Don't check the plug-ins' conformance before timing them"},
                  {"--conform", "", "Check it under the smoke preset too"},
                  {"--shard", "I/N", "Run part I of N, such as 2/4, for tare merge to join"},
                  {"--resume", "", "Go on with the run that was stopped in this folder"},
                  {"--out", "DIR", "Where results and the report go (default: tare-results)"}},
      .examples =
          "  tare run\n"
          "  tare run --workload packets --tracer null,text,compact --input office.pcap\n"
          "  tare run --workload garbage --collector stw,concurrent --set live=64MiB,256MiB,1GiB",
      .run = run};
}

}  // namespace tare::cli
