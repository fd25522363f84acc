#include "reports/page/conformance.h"

#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/page/markup.h"

namespace tare::reports {
namespace {

using results::CheckResult;
using results::ConformanceCheck;

std::string lines_html(std::string_view text) {
  if (text.empty()) return "";
  return "<pre>" + escape_lines(text) + (text.ends_with('\n') ? "" : "\n") + "</pre>\n";
}

// `index` is the check's place in the results, which its evidence goes by.
Box check_box(const ConformanceCheck& check, std::size_t index) {
  if (check.result == CheckResult::kFail) {
    const std::string link = fmt::format(R"(<a href="#failure-{}">✗ fail</a>)", index);
    return check.promised ? Box{link, 0, "bad"}
                          : Box{link + "<small>not promised</small>", 1, "unknown"};
  }
  if (check.result == CheckResult::kPass) return {"✓ pass", 4, "good"};
  const bool skipped = check.result == CheckResult::kSkipped;
  return {
      fmt::format(R"(<span title="{}">{}</span>)", escape(check.detail), skipped ? "skipped" : "–"),
      skipped ? 2 : 3, "unknown"};
}

std::string matrix_html(const results::Results& results, const std::string& kind,
                        std::string_view title) {
  Strings plugins;
  Strings names;
  for (const ConformanceCheck& check : results.conformance) {
    if (check.kind == kind) add_once(plugins, check.plugin);
  }
  Grid grid{.headings_html = {"check"}};
  for (const std::string& plugin : plugins) {
    grid.headings_html.push_back(escape(plugin) + "<br>" +
                                 element("small", conformance_of(results, kind, plugin).summary()));
  }
  for (std::size_t i = 0; i < results.conformance.size(); ++i) {
    const ConformanceCheck& check = results.conformance[i];
    if (check.kind != kind) continue;
    const std::size_t row = add_once(names, check.name);
    if (row == grid.rows.size()) {
      std::vector<Box>& boxes = grid.rows.emplace_back().boxes;
      boxes.resize(1 + plugins.size(), {.html = "not run", .css_class = "unknown"});
      boxes[0] = {.html = escape(check.name) + element("small", check.requirement),
                  .css_class = "prose"};
    }
    grid.rows[row].boxes[1 + add_once(plugins, check.plugin)] = check_box(check, i);
  }
  return plugins.empty() ? "" : element("h3", title) + "\n" + grid_html(grid);
}

std::string failure_html(const ConformanceCheck& check, std::size_t index) {
  const std::string runs =
      check.runs > 1 ? fmt::format("It failed {} of {} runs.", check.failures, check.runs) : "";
  const std::string excuse = check.promised
                                 ? ""
                                 : fmt::format("It does not promise {}, so this marks no score.",
                                               join_as_prose(check.promises));
  std::string html = fmt::format(
      "<h3 id=\"failure-{}\">{} fails {}</h3>\n{}{}", index,
      escape(capitalised(ConformanceSummary{check.kind, check.plugin}.title())), escape(check.name),
      element("p", join_nonempty({check.requirement, runs, excuse}, " ")),
      lines_html(check.detail));
  return check.command.empty() ? html
                               : html + note_html("To repeat it:") + lines_html(check.command);
}

}  // namespace

Box standing_box(const ConformanceSummary& standing) {
  if (!standing.is_checked()) return {standing.summary(), 1, "unknown"};
  return {fmt::format(R"(<a href="#conformance">{} {}</a>)", standing.conforms() ? "✓" : "✗",
                      standing.summary()),
          standing.conforms() ? 0 : 1 + static_cast<double>(standing.broken.size()),
          standing.conforms() ? "good" : "bad"};
}

std::string conformance_html(const results::Results& results) {
  if (results.conformance.empty()) return "";
  std::string breaches;
  std::string unpromised;
  std::vector<std::string> skips;
  for (std::size_t i = 0; i < results.conformance.size(); ++i) {
    const ConformanceCheck& check = results.conformance[i];
    if (check.result == CheckResult::kFail)
      (check.promised ? breaches : unpromised) += failure_html(check, i);
    if (check.result == CheckResult::kSkipped) {
      skips.push_back(fmt::format("{}, {}: {}", check.plugin, check.name, check.detail));
    }
  }
  return "<p>Core checks bind every plug-in, and the others follow its own promises. A dash is a "
         "check that it does not promise to pass.</p>\n" +
         breaches + matrix_html(results, "tracer", "Tracers") +
         matrix_html(results, "collector", "Collectors") +
         matrix_html(results, "probes", "Probe sinks") + unpromised +
         folded_html("Why checks were skipped", list_html(skips));
}

}  // namespace tare::reports
