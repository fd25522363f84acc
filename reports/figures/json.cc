#include "reports/formats/json.h"
#include "reports/figures/gallery.h"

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

std::string verdicts_json(const Gallery& gallery) {
  Json list = Json::array();
  for (const Exhibit& exhibit : gallery.exhibits) {
    Json& entry = list.push_back(claim_json(*exhibit.claim));
    entry["verdict"] = to_string(exhibit.evidence.verdict());
    entry["evidence"] = exhibit.evidence.text();
    if (const std::string remedy = exhibit.evidence.remedy(); !remedy.empty()) {
      entry["remedy"] = remedy;
    }
    entry["files"] = exhibit.files;
  }
  return figures_document(std::move(list), gallery.page);
}

std::string claims_json(const std::vector<const Claim*>& claims) {
  Json list = Json::array();
  for (const Claim* claim : claims) list.push_back(claim_json(*claim));
  return figures_document(std::move(list));
}

}  // namespace tare::reports::figures
