// The layout that all of tare's pages share. Names that end in _html hold markup; all other strings
// are text, and get escaped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/page/report_writer.h"

namespace tare::reports {

struct Section {
  std::string id;
  std::string title;
  std::string body_html;  // A section without one is left out.
};

// A whole HTML file, with its style and script inside it, so that it loads nothing. It shows the
// heading, the lead paragraph, links to the sections, and the sections.
std::string document_html(std::string_view title, std::string_view heading, std::string_view lead,
                          const std::vector<Section>& sections);

// The plot with its titles and legend, its caption, and links to its files.
std::string figure_html(const Figure& figure);

// The command, the machine and the build.
std::string setup_html(const results::Results& results);

}  // namespace tare::reports
