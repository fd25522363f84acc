#include "harness/measure/run.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"

namespace tare::cli {
namespace {

Exit run(const Arguments& arguments) {
  const measure::Job job = measure::make_job(arguments.request(), arguments.find("--suite"));
  const measure::FinishedRun finished = measure::run(job, arguments.command_line);
  present(finished.results, *job.request.out, detail_of(arguments));
  return finished.succeeded ? Exit::kFine : Exit::kFailed;
}

std::vector<Option> run_options() {
  std::vector<Option> options;
  for (const measure::Option& row : measure::option_table()) {
    if (!row.negated_help.empty()) options.push_back(shared("no-" + row.name));
    options.push_back(shared(row.name));
  }
  options.push_back({"--suite", "FILE", "These flags as TOML, with any number of [[run]] tables"});
  options.push_back(verbose_option());
  return options;
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Measure workloads or your own commands, and write a report",
      .options = run_options(),
      .examples =
          "  tare run\n"
          "  tare run --workload packets --tracer null,text,compact --input office.pcap\n"
          "  tare run --workload garbage --collector stw,concurrent --set live=64MiB,256MiB,1GiB\n"
          "  tare run --command 'java -jar shop.jar' --collector g1,zgc --set heap=512MiB,1GiB\n"
          "  tare run --command 'plain=./app' --command 'traced=./app --trace'",
      .run = run};
}

}  // namespace tare::cli
