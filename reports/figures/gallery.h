// The figures' files, their page and their verdicts, all from what a run saved.
#pragma once

#include <string>
#include <vector>

#include "reports/figures/claim.h"
#include "reports/page/drawing.h"

namespace tare::reports::figures {

struct Exhibit {
  const Claim* claim = nullptr;
  Evidence evidence;
  std::vector<Figure> figures;
  Strings files;  // As paths that start with the output folder.
};

struct Gallery {
  std::string page;  // Its path.
  std::vector<Exhibit> exhibits;
  Strings warnings;  // For standard error: what could not be drawn, and why.
};

// Writes index.html and plots/ into `dir`, and removes the plots that tare left there before.
// Throws UsageError if the folder can't be written.
Gallery write_gallery(const std::vector<const Claim*>& claims, const Saved& saved,
                      const std::string& dir);

// In page.cc.
std::string gallery_html(const Gallery& gallery, const results::Results& results);

// For a terminal, in terminal.cc.
std::string verdicts_text(const Gallery& gallery);
std::string claims_text(const std::vector<const Claim*>& claims);

// The same as JSON, in json.cc.
std::string verdicts_json(const Gallery& gallery);
std::string claims_json(const std::vector<const Claim*>& claims);

// "Shown in Rick Hudson's talk…", in page.cc.
std::string provenance_of(const Claim& claim);

}  // namespace tare::reports::figures
