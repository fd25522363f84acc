#include "reports/formats/json.h"
#include "reports/figures/verdicts.h"

namespace tare::reports::figures {
namespace {

Json claim_json(const Claim& claim) {
  return {{"name", claim.name},
          {"claim", claim.claim},
          {"kind", to_string(claim.kind)},
          {"source", claim.source},
          {"rule", claim.rule}};
}

std::string figures_document(Json list, const std::string& page = {}) {
  Json json{{"format", "tare-figures"}, {"version", 1}};
  if (!page.empty()) json["page"] = page;
  json["figures"] = std::move(list);
  return json.dump({.indent = 2}) + "\n";
}

}  // namespace

std::string verdicts_json(const JudgedClaims& judged) {
  Json list = Json::array();
  for (const JudgedClaim& item : judged.claims) {
    Json& entry = list.push_back(claim_json(*item.claim));
    entry["verdict"] = to_string(item.evidence.verdict());
    entry["evidence"] = item.evidence.text();
    if (const std::string remedy = item.evidence.remedy(); !remedy.empty()) {
      entry["remedy"] = remedy;
    }
    entry["files"] = item.files;
  }
  return figures_document(std::move(list), judged.written.page);
}

std::string claims_json(const std::vector<const Claim*>& claims) {
  Json list = Json::array();
  for (const Claim* claim : claims) list.push_back(claim_json(*claim));
  return figures_document(std::move(list));
}

}  // namespace tare::reports::figures
