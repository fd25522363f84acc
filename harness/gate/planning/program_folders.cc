#include "harness/gate/planning/program_folders.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "harness/gate/planning/program.h"
#include "harness/gate/planning/sides.h"
#include "harness/launch/build_folder.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"

namespace tare::gate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostNamesInNotice = 8;

bool is_shared_library(const std::string& name) {
  return name.ends_with(".so") || name.find(".so.") != std::string::npos;
}

class Search {
 public:
  // Returns whether it found a program at or under `inside`.
  bool add(Side side, const fs::path& folder, const fs::path& inside) {
    const fs::path top = folder / inside;
    if (!is_folder(top)) {
      if (!path_exists(top)) return false;
      commands_[inside.lexically_normal()][side] = {program_path(top)};
      return true;
    }
    bool found = false;
    for (const std::string& file : launch::executables_under(top, launch::IfUnreadable::kThrow)) {
      if (is_shared_library(fs::path(file).filename())) continue;
      const std::string name = (inside / file).lexically_normal();
      if (benchmark_library_of(top / file) != BenchmarkLibrary::kNone) {
        commands_[name][side] = {program_path(top / file)};
        found = true;
      } else {
        others_.insert(name);
      }
    }
    return found;
  }

  FoundPrograms found() const {
    FoundPrograms found;
    for (const auto& [name, commands] : commands_) found.pairs.push_back({commands, name});
    if (others_.empty()) return found;
    Strings names(others_.begin(), others_.end());
    if (names.size() > kMostNamesInNotice) {
      names.resize(kMostNamesInNotice);
      names.push_back(fmt::format("{} more", others_.size() - kMostNamesInNotice));
    }
    found.notices.push_back(
        fmt::format("These executables don't use Google Benchmark, and were not run: {}. "
                    "--program adds one, such as a script that starts a benchmark.",
                    join(names)));
    return found;
  }

 private:
  std::map<std::string, BothSides<Strings>> commands_;
  std::set<std::string> others_;
};

}  // namespace

FoundPrograms find_programs(const BothSides<std::string>& folders, const Strings& chosen) {
  Search search;
  for (const std::string& inside : chosen.empty() ? Strings{""} : chosen) {
    if (inside.starts_with('/')) {
      throw UsageError(fmt::format("--program {}: the path is absolute", inside),
                       "give it as it is within OLD and NEW");
    }
    bool found = false;
    for (const Side side : kSides) found = search.add(side, folders[side], inside) || found;
    if (!found && !chosen.empty()) {
      throw UsageError(
          fmt::format("--program {}: neither {} nor {} has a Google Benchmark program there",
                      inside, folders[kOld], folders[kNew]),
          "give its path within those folders, and build it first");
    }
  }
  FoundPrograms found = search.found();
  // If the user chose a single program, its benchmarks' names need no prefix.
  if (chosen.size() == 1 && found.pairs.size() == 1 &&
      found.pairs.front().name == fs::path(chosen.front()).lexically_normal()) {
    found.pairs.front().name.clear();
  }
  return found;
}

}  // namespace tare::gate
