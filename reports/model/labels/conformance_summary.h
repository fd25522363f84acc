// How each plug-in fared in the conformance suite.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "reports/model/results.h"

namespace tare::reports {

struct ConformanceSummary {
  std::string kind;  // "tracer", "collector" or "probes".
  std::string plugin;
  std::size_t passed = 0;
  std::size_t skipped = 0;
  std::vector<std::string> broken;  // The checks on which it broke a promise.

  // A plug-in whose checks were all skipped counts as not checked.
  bool is_checked() const { return passed > 0 || !broken.empty(); }
  bool conforms() const { return passed > 0 && broken.empty(); }
  // "the tracer compact", "the probe sink count".
  std::string title() const;
  // "passes 27", "passes 25, skips 2", "fails 2 of 27" or "not checked".
  std::string summary() const;
};

ConformanceSummary conformance_of(const results::Results& results, const std::string& kind,
                                  const std::string& plugin);

// A summary for each plug-in that was checked or measured, in order of appearance.
std::vector<ConformanceSummary> conformance_summaries(const results::Results& results);

// A sentence for each plug-in that doesn't conform, then one for those that do, and one for those
// that were not checked. None if the results have no plug-in.
std::vector<std::string> describe_conformance(const results::Results& results);

}  // namespace tare::reports
