// Pieces of HTML. Users' text reaches the page only through escape().
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/formats/escaping.h"

namespace tare::reports {

// <tag>TEXT</tag>, escaped.
std::string element(std::string_view tag, std::string_view text);

// The same with a class.
std::string element(std::string_view tag, std::string_view css_class, std::string_view text);

// A list of sentences; empty if there are none.
std::string list_html(const std::vector<std::string>& items);

// A paragraph of small print; empty if `text` is.
std::string note_html(std::string_view text);

// A <details> element that unfolds to show `body_html`; empty if `body_html` is.
std::string folded_html(std::string_view summary, std::string_view body_html, bool open = false);

}  // namespace tare::reports
