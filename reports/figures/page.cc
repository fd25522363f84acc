#include <fmt/core.h>

#include <array>

#include "reports/figures/gallery.h"
#include "reports/formats/text.h"
#include "reports/page/markup.h"
#include "reports/page/shell.h"

namespace tare::reports::figures {
namespace {

constexpr std::array kVerdictWords{"reproduced", "not reproduced", "not measurable"};

const char* words_for(Verdict verdict) { return kVerdictWords[static_cast<std::size_t>(verdict)]; }

std::string tally_of(const Gallery& gallery) {
  std::array<std::size_t, kVerdictWords.size()> counts{};
  for (const Exhibit& exhibit : gallery.exhibits) {
    ++counts[static_cast<std::size_t>(exhibit.evidence.verdict())];
  }
  Strings parts;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 0)
      parts.push_back(fmt::format("{} {}", counts[index], kVerdictWords[index]));
  }
  return fmt::format("{}: {}.", count_of(gallery.exhibits.size(), "claim"), join_as_prose(parts));
}

std::string overview_html(const Gallery& gallery) {
  constexpr std::array kClasses{"good", "bad", "unknown"};
  std::string rows;
  for (const Exhibit& exhibit : gallery.exhibits) {
    const Verdict verdict = exhibit.evidence.verdict();
    rows += fmt::format(
        R"(<tr><td class="prose"><a href="#{0}">{0}</a> {1}</td><td class="{2}">{3}</td></tr>)"
        "\n",
        escape(exhibit.claim->name), element("small", exhibit.claim->claim),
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

std::string exhibit_html(const Exhibit& exhibit) {
  const Evidence& evidence = exhibit.evidence;
  const auto entry = [](std::string_view term, const std::string& html) {
    return fmt::format("{}<dd>{}</dd>\n", element("dt", term), html);
  };
  std::string findings;
  for (const Finding& finding : evidence.findings()) {
    const bool judged = finding.outcome != RuleStatus::kNote;
    findings += fmt::format(
        "<div>{}{}</div>",
        judged ? element("strong", fmt::format("{}: ", to_string(finding.outcome))) : "",
        escape(finding.text));
  }
  std::string html = "<dl>\n" + entry("Claim", escape(exhibit.claim->claim)) +
                     entry("Kind", escape(provenance_of(*exhibit.claim))) +
                     entry("Rule", escape(exhibit.claim->rule)) + entry("Evidence", findings) +
                     entry("Verdict", element("strong", words_for(evidence.verdict())));
  if (!evidence.remedy().empty()) html += entry("Remedy", escape(evidence.remedy()));
  html += "</dl>\n";
  for (const Figure& figure : exhibit.figures) html += figure_html(figure);
  return html;
}

}  // namespace

std::string provenance_of(const Claim& claim) {
  constexpr std::array kLeads{"Shown in", "A spoken claim, from", "tare's extension, from"};
  return fmt::format("{} {}.", kLeads[static_cast<std::size_t>(claim.kind)], claim.source);
}

std::string gallery_html(const Gallery& gallery, const results::Results& results) {
  std::vector<Section> sections{{"verdicts", "Verdicts", overview_html(gallery)}};
  for (const Exhibit& exhibit : gallery.exhibits) {
    const std::string name(exhibit.claim->name);
    sections.push_back({name, name, exhibit_html(exhibit)});
  }
  sections.push_back({"setup", "Machine and command", setup_html(results)});
  constexpr std::string_view kTitle = "The talks' figures, measured by tare";
  return document_html(kTitle, sections_html(kTitle, tally_of(gallery), sections));
}

}  // namespace tare::reports::figures
