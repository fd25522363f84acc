#include <fmt/core.h>

#include "reports/figures/verdicts.h"
#include "reports/formats/text.h"

namespace tare::reports::figures {
namespace {

std::string labelled_lines(std::string_view label, std::string_view text) {
  constexpr std::size_t kTextColumns = 88;
  std::string out;
  for (const std::string& line : wrap(text, kTextColumns)) {
    out += fmt::format("  {:<8} {}\n", out.empty() ? label : "", line);
  }
  return out;
}

}  // namespace

std::string verdicts_text(const JudgedClaims& judged) {
  std::string out;
  for (const JudgedClaim& item : judged.claims) {
    const Evidence& evidence = item.evidence;
    out += fmt::format("{}: {}\n", item.claim->name, to_string(evidence.verdict()));
    out += labelled_lines("claim", item.claim->claim);
    for (const Finding& finding : evidence.findings()) {
      out += labelled_lines(to_string(finding.status), finding.text);
    }
    out += labelled_lines("remedy", evidence.remedy()) + '\n';
  }
  return out + "Figures: " + printable(judged.written.page) + '\n';
}

std::string claims_text(const std::vector<const Claim*>& claims) {
  Strings entries;
  entries.reserve(claims.size());
  for (const Claim* claim : claims) {
    entries.push_back(fmt::format("{}\n{}{}{}", claim->name, labelled_lines("claim", claim->claim),
                                  labelled_lines("kind", provenance_of(*claim)),
                                  labelled_lines("rule", claim->rule)));
  }
  return join(entries, "\n");
}

}  // namespace tare::reports::figures
