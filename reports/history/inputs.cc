#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "reports/history/runs.h"
#include "reports/import/formats.h"
#include "runtime/base/errors.h"

namespace tare::history {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostRuns = 5000;

void gather(const fs::path& folder, Inputs& inputs) {
  std::error_code error;
  if (fs::exists(folder / "results.json", error)) {
    inputs.files.push_back(folder / "results.json");
    return;
  }
  std::vector<fs::path> entries;
  for (fs::directory_iterator next(folder, error), end; !error && next != end;
       next.increment(error)) {
    // A run that was killed early leaves only the results that it set aside.
    const std::string name = next->path().filename();
    if (!name.starts_with('.') && !name.starts_with("results.previous."))
      entries.push_back(next->path());
  }
  if (error)
    throw UsageError(
        fmt::format("{}: cannot read the folder: {}", folder.string(), error.message()));
  std::sort(entries.begin(), entries.end(), [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  for (const fs::path& entry : entries) {
    if (fs::is_directory(fs::symlink_status(entry, error))) {
      gather(entry, inputs);
    } else if (entry.extension() != ".json" || !fs::is_regular_file(entry, error)) {
      continue;
    } else if (import::is_document(import::read_text(entry))) {
      inputs.files.push_back(entry);
    } else {
      inputs.notices.push_back(entry.string() + ": it holds no results, and is left out");
    }
  }
}

}  // namespace

Inputs find_inputs(const Strings& paths) {
  constexpr const char* kFix = "name a results.json or its folder, or make one with `tare run`";
  Inputs inputs;
  std::error_code error;
  for (const std::string& path : paths) {
    if (!fs::exists(path, error))
      throw UsageError(path + ": there is no such file or folder", kFix);
    const std::size_t before = inputs.files.size();
    if (fs::is_directory(path, error)) {
      gather(path, inputs);
    } else {
      inputs.files.push_back(path);
    }
    if (inputs.files.size() == before) {
      throw UsageError(path + ": this folder has no results.json, nor other results", kFix);
    }
  }
  std::set<fs::path> seen;
  std::erase_if(inputs.files, [&](const std::string& file) {
    const fs::path real = fs::canonical(file, error);
    if (error || seen.insert(real).second) return false;
    inputs.notices.push_back(file + ": it is named twice, and counts once");
    return true;
  });
  if (inputs.files.size() > kMostRuns) {
    throw UsageError(fmt::format("there are {} results, and a history holds {} at most",
                                 inputs.files.size(), kMostRuns),
                     "name only the recent ones");
  }
  return inputs;
}

}  // namespace tare::history
