#include "reports/page/html_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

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

// The most letters between two tags, or between two of `breaks`.
std::size_t longest_run(std::string_view html, std::string_view breaks) {
  std::size_t longest = 0;
  for (std::size_t at = 0; at < html.size();) {
    const std::size_t end = std::min(html.find_first_of(breaks, at), html.size());
    longest = std::max(longest, display_width(html.substr(at, end - at)));
    at = std::min(end < html.size() && html[end] == '<' ? html.find('>', end) : end, html.size()) +
         1;
  }
  return longest;
}

// In pixels, erring on the wide side. Headings and prose wrap, and figures don't.
double column_width(const HtmlTable& html_table, std::size_t column) {
  constexpr double kLetterPixels = 8;
  constexpr double kPaddingPixels = 20;
  constexpr std::size_t kProseLetters = 22;
  constexpr std::size_t kSortArrowLetters = 2;
  std::size_t letters = longest_run(html_table.headings_html[column], "< ") + kSortArrowLetters;
  for (const TableRow& row : html_table.rows) {
    if (column >= row.cells.size()) continue;
    const TableCell& box = row.cells[column];
    letters = std::max(
        letters, box.css_class.starts_with("prose") ? kProseLetters : longest_run(box.html, "<"));
  }
  return kPaddingPixels + kLetterPixels * static_cast<double>(letters);
}

std::string part_html(const HtmlTable& html_table, const std::vector<std::size_t>& columns,
                      bool has_ids) {
  std::string html = R"(<div class="scroll" tabindex="0"><table><thead><tr>)";
  for (const std::size_t i : columns) {
    html +=
        fmt::format(R"(<th scope="col"{}>{}</th>)",
                    i < html_table.labels ? R"( class="label")" : "", html_table.headings_html[i]);
  }
  html += "</tr></thead>\n<tbody>\n";
  for (const TableRow& row : html_table.rows) {
    html += row.id.empty() || !has_ids ? "<tr>" : fmt::format(R"(<tr id="{}">)", escape(row.id));
    for (const std::size_t i : columns) {
      if (i < row.cells.size()) html += cell_html(row.cells[i], i < html_table.labels);
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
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
  constexpr std::size_t kLongestUnwrapped = 40;
  box.css_class = join_nonempty({display_width(text) > kLongestUnwrapped ? "prose" : "",
                                 text.ends_with(kNonConforming) ? "bad" : ""},
                                " ");
  return box;
}

TableCell value_cell(double key, std::string_view text, std::string_view detail) {
  return {escape(text) + (detail.empty() ? "" : element("small", detail)), key};
}

std::string table_html(const HtmlTable& html_table) {
  constexpr double kMostTableWidth = 1200;
  if (html_table.rows.empty()) return "";
  std::vector<std::size_t> labels(html_table.labels);
  std::iota(labels.begin(), labels.end(), 0);
  std::vector<std::vector<std::size_t>> parts{labels};
  const auto width_of = [&](const std::vector<std::size_t>& columns) {
    double width = 0;
    for (const std::size_t column : columns) width += column_width(html_table, column);
    return width;
  };
  for (std::size_t column = labels.size(); column < html_table.headings_html.size(); ++column) {
    if (parts.back().size() > labels.size() &&
        width_of(parts.back()) + width_of({column}) > kMostTableWidth) {
      parts.push_back(labels);
    }
    parts.back().push_back(column);
  }
  std::string html;
  for (const std::vector<std::size_t>& part : parts) {
    html += part_html(html_table, part, /*has_ids=*/html.empty());
  }
  return html;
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
