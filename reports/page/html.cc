#include "reports/page/html.h"

#include <fmt/core.h>

namespace tare::reports {

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escape(text));
}

std::string element(std::string_view tag, std::string_view css_class, std::string_view text) {
  return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, css_class, escape(text));
}

std::string list_html(const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += element("li", item) + "\n";
  return items.empty() ? "" : "<ul>\n" + html + "</ul>\n";
}

std::string note_html(std::string_view text) {
  return text.empty() ? "" : element("p", "note", text) + "\n";
}

std::string folded_html(std::string_view summary, std::string_view body_html, bool open) {
  if (body_html.empty()) return "";
  return fmt::format("<details{}>{}\n{}</details>\n", open ? " open" : "",
                     element("summary", summary), body_html);
}

}  // namespace tare::reports
