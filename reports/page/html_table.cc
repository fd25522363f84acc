#include "reports/page/html_table.h"

#include <fmt/core.h>

#include <cmath>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/html.h"
#include "runtime/base/units.h"

namespace tare::reports {
namespace {

std::string superscript(const Marks& marks) {
  std::string numbers;
  for (const std::size_t mark : marks) numbers += fmt::format("[{}]", mark);
  return marks.empty() ? "" : element("sup", numbers);
}

TableCell entry_cell(const Entry& entry, const Column& column) {
  if (entry.metric == nullptr) return {};
  const Metric& metric = *entry.metric;
  // A sample count is not shown for pauses, which have a column for it, nor for stalls, whose
  // percentiles are weighted by time.
  const bool counted = column.topic != Topic::kPauses && column.topic != Topic::kSafepoints &&
                       column.topic != Topic::kStalls;
  const bool shows_count = metric.value && metric.count > 0 && counted;
  const std::string detail = join_nonempty({format_interval(metric, column.unit), entry.tag,
                                            shows_count ? fmt::format("of {}", metric.count) : ""},
                                           ", ");
  return {escape(entry.value) + superscript(entry.marks) +
              (detail.empty() ? "" : element("small", detail)),
          metric.value};
}

HtmlTable html_table_of(const Table& table) {
  HtmlTable html_table{.labels = table.label_headings.size()};
  for (const std::string& heading : table.label_headings) {
    html_table.headings_html.push_back(escape(heading));
  }
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    html_table.headings_html.push_back(fmt::format(R"(<span title="{}">{}</span>{})",
                                                   escape(column.metric), escape(column.heading),
                                                   superscript(table.column_marks[i])));
  }
  for (const Row& row : table.rows) {
    std::vector<TableCell>& cells = html_table.rows.emplace_back().cells;
    for (const std::string& text : row.labels) cells.push_back(label_cell(text));
    for (std::size_t i = 0; i < row.entries.size(); ++i) {
      cells.push_back(entry_cell(row.entries[i], table.columns[i]));
    }
  }
  return html_table;
}

std::string cell_html(const TableCell& box, bool is_label) {
  std::string attributes = is_label ? R"( scope="row")" : "";
  if (box.key && std::isfinite(*box.key)) attributes += fmt::format(R"( data-key="{}")", *box.key);
  if (!box.css_class.empty()) attributes += fmt::format(R"( class="{}")", box.css_class);
  return fmt::format("<{0}{1}>{2}</{0}>", is_label ? "th" : "td", attributes, box.html);
}

}  // namespace

TableCell label_cell(std::string_view text) {
  TableCell box{.html = escape(text), .key = parse_number(text)};
  if (const auto count = parse_count(text); count && !box.key) {
    box.key = static_cast<double>(*count);
  }
  if (const auto bytes = parse_bytes(text); bytes && !box.key) {
    box.key = static_cast<double>(*bytes);
  }
  if (text.ends_with(kNonConforming)) box.css_class = "bad";
  return box;
}

TableCell value_cell(double key, std::string_view text, std::string_view detail) {
  return {escape(text) + (detail.empty() ? "" : element("small", detail)), key};
}

std::string table_html(const HtmlTable& html_table) {
  if (html_table.rows.empty()) return "";
  std::string html = R"(<div class="scroll" tabindex="0"><table><thead><tr>)";
  for (std::size_t i = 0; i < html_table.headings_html.size(); ++i) {
    html +=
        fmt::format(R"(<th scope="col"{}>{}</th>)",
                    i < html_table.labels ? R"( class="label")" : "", html_table.headings_html[i]);
  }
  html += "</tr></thead>\n<tbody>\n";
  for (const TableRow& row : html_table.rows) {
    html += row.id.empty() ? "<tr>" : fmt::format(R"(<tr id="{}">)", escape(row.id));
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      html += cell_html(row.cells[i], i < html_table.labels);
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string tables_html(const std::vector<Cells>& groups, const std::vector<Topic>& topics) {
  Footnotes footnotes;
  std::string html;
  for (const Cells& experiment : groups) {
    const Table table = make_table(experiment, topics, footnotes);
    if (table.columns.empty() && table.unmeasured.empty()) continue;
    html +=
        fmt::format("<h3>{} {}</h3>\n", escape(table.workload), element("small", table.settings));
    if (!table.columns.empty()) html += table_html(html_table_of(table));
    if (!table.unmeasured.empty()) {
      html += fmt::format("<p class=\"note\">Not measured: {}.{}</p>\n",
                          escape(join_nonempty(table.unmeasured, ", ")),
                          superscript(table.unmeasured_marks));
    }
  }
  for (std::size_t i = 0; i < footnotes.size(); ++i) {
    html += note_html(fmt::format("[{}] {}", i + 1, footnotes[i]));
  }
  return html;
}

}  // namespace tare::reports
