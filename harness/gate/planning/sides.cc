#include "harness/gate/planning/sides.h"

#include <fmt/core.h>
#include <unistd.h>

#include "harness/launch/build_folder.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"

namespace tare::gate {
namespace {

constexpr const char* kWhatItTakes =
    "tare gate takes two build folders, two plug-ins, two Google Benchmark programs or Go test "
    "binaries, two folders of such programs, or --command twice";

bool is_program(const std::string& path) {
  return !is_folder(path) && access(path.c_str(), X_OK) == 0;
}

SideKind kind_of_one(const std::string& typed) {
  const bool is_path = looks_like_path(typed);
  if (is_folder(typed) && (is_path || launch::has_manifest(typed))) {
    return SideKind::kBuilds;
  }
  if (!is_path && !is_program(typed)) return SideKind::kPlugins;
  program_path(typed);
  return SideKind::kPrograms;
}

const char* noun_for(SideKind kind) {
  if (kind == SideKind::kBuilds) return "a build folder";
  return kind == SideKind::kPrograms ? "a program" : "no build folder or program";
}

}  // namespace

SideKind kind_of(const BothSides<std::string>& sides) {
  const BothSides<SideKind> kinds{kind_of_one(sides[kOld]), kind_of_one(sides[kNew])};
  if (kinds[kOld] == kinds[kNew]) return kinds[kOld];
  throw UsageError(fmt::format("'{}' is {}, but '{}' is {}", sides[kOld], noun_for(kinds[kOld]),
                               sides[kNew], noun_for(kinds[kNew])),
                   kWhatItTakes);
}

bool looks_like_path(const std::string& typed) {
  return typed.find_first_of("/.") != std::string::npos;
}

void refuse_folders_without_benchmarks(const BothSides<std::string>& folders) {
  std::string fix = kWhatItTakes;
  try {
    launch::read_build_folder(folders[kOld], fix);
  } catch (const UsageError& error) {
    fix = error.fix();  // For a folder of sources, it says how to build them.
  }
  throw UsageError(
      fmt::format("neither {} nor {} holds a Google Benchmark program or a build of tare",
                  folders[kOld], folders[kNew]),
      fix);
}

std::string program_path(const std::string& typed) {
  if (is_program(typed)) return absolute_path(typed);
  if (!path_exists(typed)) {
    throw UsageError(typed + ": there is no such file or folder", kWhatItTakes);
  }
  throw UsageError(typed + ": it is not a program that may be run",
                   typed.ends_with(".json") ? "`tare compare` takes saved results" : kWhatItTakes);
}

}  // namespace tare::gate
