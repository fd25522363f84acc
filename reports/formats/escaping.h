// Makes users' text stay text in each format that tare writes. All of these first apply
// printable(), so the result is valid UTF-8 with no control character. JSON's is in json.h.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tare::reports {

// For HTML, SVG and XML, as content or as an attribute in double quotes.
std::string escape(std::string_view text);
// The same, but it keeps line breaks.
std::string escape_lines(std::string_view text);

// A field as RFC 4180 has it. Text that a spreadsheet would run as a formula gets an apostrophe in
// front.
std::string csv_field(std::string_view text);
std::string csv_field(std::optional<double> number);  // Empty unless it is finite.

// For GitHub's and GitLab's Markdown: it makes no emphasis, HTML, link or mention.
std::string markdown_text(std::string_view text);
// A code span, or nothing for empty text. In a table, a '|' would end the cell even there.
std::string markdown_code_span(std::string_view text, bool in_table);

}  // namespace tare::reports
