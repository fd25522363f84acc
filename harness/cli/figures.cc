
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/figures/request.h"
#include "harness/measure/run.h"
#include "reports/figures/verdicts.h"
#include "reports/terminal/progress.h"
#include "runtime/base/files.h"

namespace tare::cli {
namespace {

using FigureClaims = std::vector<const figures::Claim*>;

void show_figures(const FigureClaims& claims, const reports::figures::Measurements& saved,
                  const measure::OutputFolder& out, bool json) {
  const reports::figures::JudgedClaims judged = write_figures(claims, saved, out.path());
  print_notices(judged.written.warnings);
  const std::string document = verdicts_json(judged);
  write_file_atomically(path_from(out.path(), "figures.json"), document);
  if (json) reports::print_notice("figures: " + judged.written.page);
  print(json ? document : verdicts_text(judged));
}

void redraw_figures(const std::string& from, const Arguments& arguments) {
  for (const auto& [name, value] : arguments.given) {
    if (contains({"NAME", "--from", "--out"}, name)) continue;
    throw UsageError("--from measures nothing, so it takes no " + name, "leave out one of the two");
  }
  const figures::SavedRun run = figures::read_saved_run(from);
  const Strings names = arguments.find_all("NAME");
  const FigureClaims claims =
      names.empty() ? figures::claims_measured_in(run) : figures::choose_claims(names);
  const measure::OutputFolder out(arguments.find("--out").value_or(run.out));
  show_figures(claims, {run.results, run.folder}, out, arguments.json);
}

Exit make_figures(const Arguments& arguments) {
  const FigureClaims claims = figures::choose_claims(arguments.find_all("NAME"));
  if (arguments.has("--list")) {
    print(arguments.json ? claims_json(claims) : claims_text(claims));
    return Exit::kFine;
  }
  if (const std::optional<std::string> from = arguments.find("--from")) {
    redraw_figures(*from, arguments);
    return Exit::kFine;
  }
  const measure::Request request = arguments.request();
  const measure::Job job = figures::make_job(claims, request);
  const measure::OutputFolder out(request.out.value_or(figures::kDefaultOut));
  const measure::FinishedRun finished = measure::run(job, arguments.command_line);
  show_figures(claims, {finished.results, *job.request.out}, out, arguments.json);
  return finished.succeeded ? Exit::kFine : Exit::kFailed;
}

}  // namespace

Command figures_command() {
  return {
      .name = "figures",
      .summary = "Measure, draw and judge the figures and claims of the talks",
      .options = {{"NAME", "NAME", "The figures (default: all)", true, figures::figure_names()},
                  {"--list", "", "Show each figure's claim and rule, and measure nothing"},
                  shared("preset",
                         "smoke, quick (minutes) or full (hours, with the largest heap that fits)"),
                  shared("tracer", "Also draw these tracers", "none"),
                  shared("collector", "Also draw these collectors", "none"),
                  shared("no-conform", "Don't check those plug-ins' conformance first"),
                  shared("max-time", "Stop adding repetitions to undecided figures after this long",
                         "600; 3600 for full"),
                  shared("cpus"),
                  shared("seed"),
                  shared("timeout", {}, "the figure's own, or the preset's"),
                  shared("resume"),
                  {"--from", "PATH", "Draw and judge this folder's measurements, with no rerun"},
                  shared("out", "The folder for the figures and the measurements",
                         figures::kDefaultOut)},
      .examples =
          "  tare figures\n"
          "  tare figures pause-vs-heap --preset full --collector boehm\n"
          "  tare figures --from tare-figures",
      .run = make_figures};
}

}  // namespace tare::cli
