// What a user asks of `tare figures`, and the job that measures it.
#pragma once

#include <string>
#include <vector>

#include "harness/machine/facts.h"
#include "harness/measure/planning/job.h"
#include "reports/figures/claim.h"

namespace tare::figures {

using reports::figures::Claim;

inline constexpr const char* kDefaultOut = "tare-figures";
// Within the output folder: an ordinary run's folder, with results.json and traces/.
inline constexpr const char* kMeasurementsFolder = "measurements";

Strings figure_names();

// The claims with these names, in the page's order, or all if `names` is empty. Throws UsageError.
std::vector<const Claim*> choose_claims(const Strings& names);

// One job for all the claims, so that a cell that several need is measured once. Of `flags`, the
// tracers and collectors are added to the figures that can show them. `all_tracers` are those that
// can be run here. Throws UsageError.
measure::Job make_job(const std::vector<const Claim*>& claims, const measure::Request& flags,
                      const machine::Facts& machine, const Strings& all_tracers);

// The same, for this machine and the subjects that are built.
measure::Job make_job(const std::vector<const Claim*>& claims, const measure::Request& flags);

// The measurements that an earlier `tare figures` left, for --from.
struct SavedRun {
  results::Results results;
  std::string folder;  // Of results.json.
  std::string out;     // Where its figures belong.
};

// `path` is the output folder, its measurements/ or their results.json. Throws UsageError.
SavedRun read_saved_run(const std::string& path);

// The claims that have a cell in the run. Throws UsageError if none has.
std::vector<const Claim*> claims_measured_in(const SavedRun& run);

}  // namespace tare::figures
