#include "reports/page/conformance.h"

#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/page/html.h"

namespace tare::reports {
namespace {

using results::CheckResult;
using results::ConformanceCheck;

std::string lines_html(std::string_view text) {
  if (text.empty()) return "";
  return "<pre>" + escape_lines(text) + (text.ends_with('\n') ? "" : "\n") + "</pre>\n";
}

// `index` is the check's place in the results. It names the anchor of a failure's evidence.
TableCell check_cell(const ConformanceCheck& check, std::size_t index) {
  if (check.result == CheckResult::kFail) {
    const std::string link = fmt::format(R"(<a href="#failure-{}">✗ fail</a>)", index);
    return check.promised ? TableCell{link, 0, "bad"}
                          : TableCell{link + "<small>not promised</small>", 1, "unknown"};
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
  HtmlTable html_table{.headings_html = {"check"}};
  for (const std::string& plugin : plugins) {
    html_table.headings_html.push_back(
        escape(plugin) + "<br>" +
        element("small", conformance_of(results, kind, plugin).summary()));
  }
  for (std::size_t i = 0; i < results.conformance.size(); ++i) {
    const ConformanceCheck& check = results.conformance[i];
    if (check.kind != kind) continue;
    const std::size_t row = add_once(names, check.name);
    if (row == html_table.rows.size()) {
      std::vector<TableCell>& cells = html_table.rows.emplace_back().cells;
      cells.resize(1 + plugins.size(), {.html = "not run", .css_class = "unknown"});
      cells[0] = {.html = escape(check.name) + element("small", check.requirement),
                  .css_class = "prose"};
    }
    html_table.rows[row].cells[1 + add_once(plugins, check.plugin)] = check_cell(check, i);
  }
  return plugins.empty() ? "" : element("h3", title) + "\n" + table_html(html_table);
}

std::string failure_html(const ConformanceCheck& check, std::size_t index) {
  const std::string runs =
      check.runs > 1 ? fmt::format("It failed {} of {} runs.", check.failures, check.runs) : "";
  const std::string unpromised =
      check.promised ? ""
                     : fmt::format("It does not promise {}, so this marks no score.",
                                   join_as_prose(check.promises));
  std::string html = fmt::format(
      "<h3 id=\"failure-{}\">{} fails {}</h3>\n{}{}", index,
      escape(capitalised(ConformanceSummary{check.kind, check.plugin}.title())), escape(check.name),
      element("p", join_nonempty({check.requirement, runs, unpromised}, " ")),
      lines_html(check.detail));
  return check.command.empty() ? html
                               : html + note_html("To repeat it:") + lines_html(check.command);
}

}  // namespace

TableCell conformance_cell(const ConformanceSummary& conformance) {
  if (!conformance.is_checked()) return {conformance.summary(), 1, "unknown"};
  return {fmt::format(R"(<a href="#conformance">{} {}</a>)", conformance.conforms() ? "✓" : "✗",
                      conformance.summary()),
          conformance.conforms() ? 0 : 1 + static_cast<double>(conformance.broken.size()),
          conformance.conforms() ? "good" : "bad"};
}

std::string conformance_html(const results::Results& results) {
  if (results.conformance.empty()) return "";
  std::string breaches;
  std::string unpromised;
  Strings skips;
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
