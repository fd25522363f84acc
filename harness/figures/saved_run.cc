#include "harness/figures/saved_run.h"

#include <algorithm>

#include "runtime/base/paths.h"

namespace tare::figures {

SavedRun read_saved_run(const std::string& path) {
  const std::string inner = path_from(path, kMeasurementsFolder);
  const bool is_out = is_folder(inner);
  std::string file = is_out ? inner : path;
  if (is_folder(file)) file = path_from(file, "results.json");
  if (!path_exists(file)) {
    throw UsageError(file + ": there is no such file or folder",
                     "name the folder that `tare figures` wrote, or its results.json");
  }
  // Anywhere else, the folder may hold a report, whose plots the figures would replace.
  return {results::read(file), folder_of(file), is_out ? path : kDefaultOut};
}

std::vector<const Claim*> claims_measured_in(const SavedRun& run) {
  const std::vector<results::Cell>& cells = run.results.cells;
  std::vector<const Claim*> claims = choose_claims({});
  std::erase_if(claims, [&](const Claim* claim) {
    return std::none_of(cells.begin(), cells.end(), claim->uses);
  });
  if (claims.empty()) {
    throw UsageError(run.folder + ": no figure has a cell in these results",
                     "measure some with `tare figures`");
  }
  return claims;
}

}  // namespace tare::figures
