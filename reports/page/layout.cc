#include "reports/page/layout.h"

#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/assets.h"
#include "reports/page/chart.h"
#include "reports/page/html.h"
#include "reports/page/marks.h"

namespace tare::reports {
namespace {

// The script's digest in base 64. The page's policy lets no other script run.
std::string script_digest() {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::string hex = std::string(kScriptSha256) + "00";
  std::string digest;
  for (std::size_t at = 0; at < hex.size(); at += 3) {
    const std::size_t twelve_bits = std::stoul(hex.substr(at, 3), nullptr, 16);
    digest += {kDigits[twelve_bits >> 6], kDigits[twelve_bits & 63]};
  }
  digest.back() = '=';
  return digest;
}

std::string file_link(const std::string& file) {
  std::string kind = file.substr(file.rfind('.') + 1);
  for (char& letter : kind) letter = static_cast<char>(letter - 'a' + 'A');
  return fmt::format(R"(<a href="{}">{}</a>)", escape(file), kind == "GP" ? "script" : kind);
}

std::string facts_html(std::string_view title,
                       const std::vector<results::Named<results::Value>>& facts) {
  std::string html;
  for (const auto& fact : facts) {
    const auto [name, value] = format_fact(fact);
    html += element("dt", name) + element("dd", value) + "\n";
  }
  return html.empty() ? "" : fmt::format("{}\n<dl>\n{}</dl>\n", element("h3", title), html);
}

}  // namespace

std::string document_html(std::string_view title, std::string_view heading, std::string_view lead,
                          const std::vector<Section>& sections) {
  std::string links;
  std::string bodies;
  for (const auto& [id, name, body] : sections) {
    if (body.empty()) continue;
    links += fmt::format("<a href=\"#{}\">{}</a>\n", escape(id), escape(name));
    bodies += fmt::format("<section id=\"{}\">\n{}\n{}</section>\n", escape(id),
                          element("h2", name), body);
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'">
{}
<style>
{}</style>
</head>
<body>
{}<header>
{}
{}
<nav>
{}</nav>
</header>
<main>
{}</main>
<script>{}</script>
</body>
</html>
)",
                     script_digest(), element("title", title), kStyleSheet, symbols_svg(),
                     element("h1", heading), element("p", "lead", lead), links, bodies, kScript);
}

std::string figure_html(const Figure& figure) {
  std::vector<std::string> links;
  links.reserve(figure.files.size());
  for (const std::string& file : figure.files) links.push_back(file_link(file));
  return fmt::format(
      "<figure{}>\n{}<figcaption>{} <span class=\"files\">{}</span></figcaption></figure>\n",
      figure.stem.empty() ? "" : fmt::format(R"( id="plot-{}")", escape(figure.stem)),
      chart_html(figure.plot), escape(join_nonempty(figure.plot.caption, " ")),
      join_nonempty(links, " · "));
}

std::string setup_html(const results::Results& results) {
  std::string html;
  if (!results.command.empty()) html = element("h3", "Command") + element("pre", results.command);
  const std::string shard = results.shard
                                ? fmt::format("This is only shard {} of {}: tare merge joins them.",
                                              results.shard->index, results.shard->count)
                                : "";
  html += note_html(
      join_nonempty({results.started.empty() ? "" : "Started " + format_time(results.started) + ".",
                     fmt::format("Seed {}.", results.seed), shard},
                    " "));
  html += facts_html(results.merged.empty() ? "Machine" : "What the shards' machines share",
                     results.machine);
  for (const results::MergedShard& part : results.merged) {
    auto own = part.machine;
    std::erase_if(own, [&](const auto& fact) { return results::find(results.machine, fact.name); });
    html += facts_html(fmt::format("The machine of shard {}", part.index), own);
  }
  return html + facts_html("Build", results.build);
}

}  // namespace tare::reports
