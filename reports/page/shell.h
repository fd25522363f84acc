// What every page of tare's is made of. Arguments named *_html are markup; all others are text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/page/drawing.h"

namespace tare::reports {

struct Section {
  std::string id;
  std::string title;
  std::string body_html;  // A section without one is left out.
};

// A whole file, with its style and script inside it. It loads nothing.
std::string document_html(std::string_view title, std::string_view body_html);

// A body for that: a heading, a line under it, links to the sections, and the sections.
std::string sections_html(std::string_view heading, std::string_view lead,
                          const std::vector<Section>& sections);

// The plot with its titles and legend, its caption, and links to its files.
std::string figure_html(const Figure& figure);

// The command, the machine and the build.
std::string setup_html(const results::Results& results);

}  // namespace tare::reports
