// The figures' files, their page and their verdicts, all from what a run saved.
#pragma once

#include <string>
#include <vector>

#include "reports/figures/claim.h"
#include "reports/page/report_writer.h"

namespace tare::reports::figures {

struct JudgedClaim {
  const Claim* claim = nullptr;
  Evidence evidence;
  std::vector<Figure> figures;
  Strings files;  // As paths that start with the output folder.
};

struct JudgedClaims {
  std::vector<JudgedClaim> claims;
  Report written;
};

// Writes index.html and plots/ into `dir`, and removes the plots that tare left there before.
// Throws UsageError if the folder can't be written.
JudgedClaims write_figures(const std::vector<const Claim*>& claims, const Measurements& saved,
                           const std::string& dir);

// For a terminal, in terminal.cc.
std::string verdicts_text(const JudgedClaims& judged);
std::string claims_text(const std::vector<const Claim*>& claims);

// The same as JSON, in json.cc.
std::string verdicts_json(const JudgedClaims& judged);
std::string claims_json(const std::vector<const Claim*>& claims);

// "Shown in Rick Hudson's talk…", in page.cc.
std::string provenance_of(const Claim& claim);

}  // namespace tare::reports::figures
