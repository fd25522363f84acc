#include <fmt/core.h>

#include <array>

#include "reports/figures/verdicts.h"
#include "reports/formats/text.h"
#include "reports/model/missing.h"
#include "reports/page/html.h"
#include "reports/page/layout.h"

namespace tare::reports::figures {
namespace {

constexpr std::array kVerdictWords{"reproduced", "not reproduced", "not measurable"};

const char* words_for(Verdict verdict) { return kVerdictWords[static_cast<std::size_t>(verdict)]; }

std::string tally_of(const JudgedClaims& judged) {
  std::array<std::size_t, kVerdictWords.size()> counts{};
  for (const JudgedClaim& item : judged.claims) {
    ++counts[static_cast<std::size_t>(item.evidence.verdict())];
  }
  Strings parts;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 0)
      parts.push_back(fmt::format("{} {}", counts[index], kVerdictWords[index]));
  }
  return fmt::format("{}: {}.", count_of(judged.claims.size(), "claim"), join_as_prose(parts));
}

std::string overview_html(const JudgedClaims& judged) {
  constexpr std::array kClasses{"good", "bad", "unknown"};
  std::string rows;
  for (const JudgedClaim& item : judged.claims) {
    const Verdict verdict = item.evidence.verdict();
    rows += fmt::format(
        R"(<tr><td class="prose"><a href="#{0}">{0}</a> {1}</td><td class="{2}">{3}</td></tr>)"
        "\n",
        escape(item.claim->name), element("small", item.claim->claim),
        kClasses[static_cast<std::size_t>(verdict)], words_for(verdict));
  }
  return fmt::format(
      "<table>\n<thead><tr><th class=\"label\">Figure and claim</th><th>Verdict</th></tr></thead>\n"
      "<tbody>\n{}</tbody></table>\n{}",
      rows,
      note_html(
          "Each verdict comes from the stated rule, on tare's own implementations of the "
          "talks' designs and on this machine. The talks' slides are not to hand, so no point "
          "is taken from them. Brackets hold the interval of a median. Where one holds a "
          "rule's limit, the claim is not measurable."));
}

std::string claim_html(const JudgedClaim& item) {
  const Evidence& evidence = item.evidence;
  const auto entry = [](std::string_view term, const std::string& html) {
    return fmt::format("{}<dd>{}</dd>\n", element("dt", term), html);
  };
  std::string findings;
  for (const Finding& finding : evidence.findings()) {
    const bool judged = finding.status != RuleStatus::kNote;
    findings +=
        fmt::format("<div>{}{}</div>",
                    judged ? element("strong", fmt::format("{}: ", to_string(finding.status))) : "",
                    escape(finding.text));
  }
  std::string html = "<dl>\n" + entry("Claim", escape(item.claim->claim)) +
                     entry("Kind", escape(provenance_of(*item.claim))) +
                     entry("Rule", escape(item.claim->rule)) + entry("Evidence", findings) +
                     entry("Verdict", element("strong", words_for(evidence.verdict())));
  if (!evidence.remedy().empty()) html += entry("Remedy", escape(evidence.remedy()));
  html += "</dl>\n";
  for (const Figure& figure : item.figures) html += figure_html(figure);
  return html;
}

std::string index_html(const JudgedClaims& judged, const results::Results& results) {
  std::vector<Section> sections{{"verdicts", "Verdicts", overview_html(judged)}};
  for (const JudgedClaim& item : judged.claims) {
    const std::string name(item.claim->name);
    sections.push_back({name, name, claim_html(item)});
  }
  sections.push_back({"setup", "Machine and command", setup_html(results)});
  constexpr std::string_view kTitle = "The talks' figures, measured by tare";
  return document_html(kTitle, kTitle, tally_of(judged), sections);
}

}  // namespace

std::string provenance_of(const Claim& claim) {
  constexpr std::array kLeads{"Shown in", "A spoken claim, from", "tare's extension, from"};
  return fmt::format("{} {}.", kLeads[static_cast<std::size_t>(claim.kind)], claim.source);
}

JudgedClaims write_figures(const std::vector<const Claim*>& claims, const Measurements& saved,
                           const std::string& dir) {
  ReportWriter writer(dir);
  JudgedClaims judged;
  const bool is_complete = results::missing_from(saved.results).empty();
  for (const Claim* claim : claims) {
    Assessment assessment = assess(*claim, saved);
    assessment.evidence.needs(is_complete,
                              "The run was stopped before all its cells were measured.",
                              "Finish it with `tare figures --resume`.");
    JudgedClaim item{.claim = claim, .evidence = std::move(assessment.evidence)};
    for (Plot& plot : assessment.plots) {
      item.figures.push_back(writer.draw(std::move(plot)));
      for (const std::string& file : item.figures.back().files) {
        item.files.push_back(writer.path(file));
      }
    }
    judged.claims.push_back(std::move(item));
  }
  judged.written = writer.finish("index.html", index_html(judged, saved.results));
  return judged;
}

}  // namespace tare::reports::figures
