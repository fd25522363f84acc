
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/conform/conform.h"
#include "harness/figures/request.h"
#include "harness/figures/saved_run.h"
#include "harness/measure/run.h"
#include "reports/figures/gallery.h"
#include "reports/formats/json.h"
#include "reports/terminal/progress.h"
#include "runtime/base/files.h"

namespace tare::cli {
namespace {

using FigureClaims = std::vector<const figures::Claim*>;

Json figure_claim_json(const figures::Claim& claim) {
  return {{"name", claim.name},
          {"claim", claim.claim},
          {"kind", to_string(claim.kind)},
          {"source", claim.source},
          {"rule", claim.rule}};
}

std::string figures_document(Json list, const std::string& page = {}) {
  Json json{{"format", "tare-figures"}, {"version", 1}};
  if (!page.empty()) json["page"] = page;
  json["figures"] = std::move(list);
  return json.dump({.indent = 2}) + "\n";
}

std::string figure_verdicts_json(const reports::figures::Gallery& gallery) {
  Json list = Json::array();
  for (const reports::figures::Exhibit& exhibit : gallery.exhibits) {
    Json& entry = list.push_back(figure_claim_json(*exhibit.claim));
    entry["verdict"] = to_string(exhibit.evidence.verdict());
    entry["evidence"] = exhibit.evidence.text();
    if (const std::string remedy = exhibit.evidence.remedy(); !remedy.empty()) {
      entry["remedy"] = remedy;
    }
    entry["files"] = exhibit.files;
  }
  return figures_document(std::move(list), gallery.page);
}

void list_figures(const FigureClaims& claims, bool json) {
  Json list = Json::array();
  for (const figures::Claim* claim : claims) list.push_back(figure_claim_json(*claim));
  print(json ? figures_document(std::move(list)) : reports::figures::claims_text(claims));
}

void show_figures(const FigureClaims& claims, const reports::figures::Saved& saved,
                  const measure::OutputFolder& out, bool json) {
  const reports::figures::Gallery gallery = write_gallery(claims, saved, out.path());
  for (const std::string& warning : gallery.warnings) reports::print_notice(warning);
  const std::string document = figure_verdicts_json(gallery);
  write_file_atomically(path_from(out.path(), "figures.json"), document);
  if (json) reports::print_notice("figures: " + gallery.page);
  print(json ? document : verdicts_text(gallery));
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
  if (arguments.find("--list")) {
    list_figures(claims, arguments.json);
    return Exit::kFine;
  }
  if (const std::optional<std::string> from = arguments.find("--from")) {
    redraw_figures(*from, arguments);
    return Exit::kFine;
  }
  measure::Request request;
  for (const auto& [name, value] : arguments.given) {
    if (name == "--no-conform") {
      request.conform = false;
    } else if (name != "NAME") {
      measure::apply_option(request, name.substr(2), value);
    }
  }
  const measure::Job job = figures::make_job(claims, request);
  // tare's own plug-ins are checked by its tests.
  const conform::PluginNames added{request.selection.tracers.names,
                                   request.selection.collectors.names};
  const auto check_added = [&](const launch::Registry& registry, const auto&, const auto&) {
    return conform::check_plugins(registry, added, {.cpus = job.cpus, .use_cache = true});
  };
  const measure::OutputFolder out(request.out.value_or(figures::kDefaultOut));
  const measure::FinishedRun outcome = measure::run(job, arguments.command_line, check_added);
  show_figures(claims, {outcome.results, job.out}, out, arguments.json);
  return outcome.succeeded ? Exit::kFine : Exit::kFailed;
}

}  // namespace

Command figures_command() {
  return {
      .name = "figures",
      .summary = "Measure, draw and judge the figures and claims of the talks",
      .options = {{"NAME", "NAME", "The figures (default: all)", true, figures::figure_names()},
                  {"--list", "", "Show each figure's claim and rule, and measure nothing"},
                  {"--preset", "NAME",
                   "smoke, quick (minutes) or full (hours, with the largest heap that fits)"},
                  {"--tracer", "LIST", "Also draw these tracers", true},
                  {"--collector", "LIST", "Also draw these collectors", true},
                  {"--no-conform", "", "Don't check those plug-ins' conformance first"},
                  {"--cpus", "LIST", "Keep subjects on these CPUs, like 0,2-5"},
                  {"--seed", "N", "For the workloads and the order of repetitions (default: 1)"},
                  {"--timeout", "SECONDS", "For one repetition (default: the preset's)"},
                  {"--resume", "", "Go on with the run that was stopped in this folder"},
                  {"--from", "PATH", "Draw and judge this folder's measurements, with no rerun"},
                  {"--out", "DIR", "Where figures and measurements go (default: tare-figures)"}},
      .examples =
          "  tare figures\n"
          "  tare figures pause-vs-heap --preset full --collector boehm\n"
          "  tare figures --from tare-figures",
      .run = make_figures};
}

}  // namespace tare::cli
