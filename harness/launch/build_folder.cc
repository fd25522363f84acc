#include "harness/launch/build_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <utility>

#include "harness/launch/version.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::launch {
namespace {

constexpr const char* kManifestName = "tare-manifest.json";
constexpr const char* kHomeUnderPrefix = "lib/tare";

UsageError no_manifest(const std::string& folder, const std::string& fix) {
  if (!is_folder(folder)) return UsageError(folder + ": there is no such folder", fix);
  const std::string cause = path_from(folder, kManifestName) + ": there is no such file";
  const std::string build = path_from(folder, "build");
  if (has_manifest(build)) return UsageError(cause, "name its build folder, " + build);
  if (path_exists(path_from(folder, "CMakeLists.txt"))) {
    return UsageError(cause, fmt::format("these are sources: run {} && {}, and name {}",
                                         shell_line({"cmake", "-S", folder, "-B", build}),
                                         build_command(build), build));
  }
  if (path_exists(path_from(folder, "CMakeCache.txt"))) {
    return UsageError(cause, "its project adds no plug-in, or CMake failed to configure it");
  }
  return UsageError(cause, fix);
}

// Calls visit(program, sources) for each program that the folder's own build makes.
template <class Visit>
void for_each_program(const Manifest& manifest, Visit visit) {
  for (const SubjectEntry& entry : manifest.subjects) {
    if (!entry.is_builder) visit(entry.program, entry.sources);
  }
  for (const ConformanceProgram& entry : manifest.conformance) visit(entry.program, entry.sources);
}

std::optional<std::pair<time_t, long>> time_of_change(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// The first file in PROGRAM.inputs that has changed since the program was linked, or empty. Each
// line is "SECONDS PATH", with the file's time then: a library may be replaced by an older one.
std::string changed_input(const std::string& program) {
  const std::string list = program + ".inputs";
  const auto built = time_of_change(program);
  if (!built || !path_exists(list)) return {};
  for (const std::string& line : split(read_file(list, 16 * kMiB), '\n')) {
    const std::size_t space = line.find(' ');
    std::string path = line.substr(space + 1);
    const auto now = time_of_change(path);
    if (now && (now > built || line.substr(0, space) != std::to_string(now->first))) return path;
  }
  return {};
}

// A file that has changed since it went into one of the folder's programs, or nothing.
std::string changed_file(const BuildFolder& folder) {
  std::string file;
  for_each_program(folder.manifest, [&](const std::string& program, const Strings& sources) {
    const auto built = time_of_change(program);
    for (const std::string& source : sources) {
      if (file.empty() && built && time_of_change(path_from(folder.path, source)) > built)
        file = source;
    }
    if (file.empty()) file = changed_input(program);
  });
  return file;
}

std::set<std::string> sources_of(const BuildFolder& folder) {
  std::set<std::string> paths;
  for_each_program(folder.manifest, [&](const std::string& /*program*/, const Strings& sources) {
    for (const std::string& source : sources) {
      const std::string path =
          std::filesystem::path(path_from(folder.path, source)).lexically_normal();
      if (!path.starts_with(folder.path + '/')) paths.insert(path);  // Skips generated files.
    }
  });
  return paths;
}

}  // namespace

bool has_manifest(const std::string& folder) {
  return path_exists(path_from(folder, kManifestName));
}

std::string find_manifest_folder(const std::string& path) {
  if (has_manifest(path)) return path;
  const std::string home = path_from(path, kHomeUnderPrefix);
  return has_manifest(home) ? home : "";
}

BuildFolder read_build_folder(const std::string& path, const std::string& fix) {
  const std::string home = find_manifest_folder(path);
  if (path.empty() || home.empty()) throw no_manifest(path.empty() ? "''" : path, fix);
  const std::string file = path_from(home, kManifestName);
  BuildFolder folder{folder_of(path_from(absolute_path(home), kManifestName))};
  try {
    folder.manifest = parse_manifest(read_file(file, 16 * kMiB));
  } catch (const ProtocolError& error) {
    throw UsageError(located(file, error.what()));
  }
  for (auto& entry : folder.manifest.subjects)
    entry.program = path_from(folder.path, entry.program);
  for (auto& entry : folder.manifest.conformance) {
    entry.program = path_from(folder.path, entry.program);
  }
  return folder;
}

Strings executables_under(const std::string& folder, IfUnreadable unreadable) {
  namespace fs = std::filesystem;
  const bool skips = unreadable == IfUnreadable::kSkip;
  Strings found;
  std::error_code error;
  fs::recursive_directory_iterator entry(
      folder, skips ? fs::directory_options::skip_permission_denied : fs::directory_options::none,
      error);
  for (; entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code dangling;
    if (name.starts_with('.') || name == "CMakeFiles") {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(dangling) && access(entry->path().c_str(), X_OK) == 0) {
      found.push_back(entry->path().lexically_relative(folder));
    }
  }
  if (error && !skips) {
    throw UsageError(fmt::format("{}: it can't be searched: {}", folder, error.message()));
  }
  std::ranges::sort(found);
  return found;
}

std::string build_command(const std::string& folder) {
  return shell_line({"cmake", "--build", folder});
}

void require_this_version(const BuildFolder& folder) {
  const std::string& version = folder.manifest.tare_version;
  if (version.empty() || version == kVersion) return;
  throw UsageError(fmt::format("{} was built against tare {}, and this is tare {}", folder.path,
                               version, kVersion),
                   fmt::format("build it again against this one, or run it with tare {}", version));
}

void require_built(const BuildFolder& folder) {
  bool lists_any = false;
  bool has_any = false;
  for_each_program(folder.manifest, [&](const std::string& program, const Strings& /*sources*/) {
    lists_any = true;
    has_any = has_any || path_exists(program);
  });
  if (lists_any && !has_any) {
    throw UsageError(folder.path + " is configured, but not built",
                     "run " + build_command(folder.path));
  }
}

void require_fresh(const BuildFolder& folder) {
  const std::string file = changed_file(folder);
  if (file.empty()) return;
  throw UsageError(fmt::format("{} is stale: {} has changed since it was built", folder.path, file),
                   "run " + build_command(folder.path));
}

void require_fresh_candidate(const BuildFolder& candidate, const BuildFolder& baseline) {
  const std::set<std::string> sources = sources_of(candidate);
  const bool is_earlier_build =
      !sources.empty() && sources == sources_of(baseline) && changed_file(baseline).empty();
  if (!is_earlier_build) require_fresh(candidate);
}

void require_distinct_names(const std::vector<BuildFolder>& folders) {
  for (const BuildFolder& folder : folders) {
    for (const PluginName& plugin : folder.manifest.outside) {
      const std::string what =
          fmt::format("the {} '{}' of {}", noun_for(plugin.kind), plugin.name, folder.path);
      for (const BuildFolder& other : folders) {
        if (std::ranges::count(other.manifest.built_in, plugin) > 0) {
          throw UsageError(what + " has the name of a built-in one",
                           "give it another NAME, and build it again");
        }
        if (&other != &folder && std::ranges::count(other.manifest.outside, plugin) > 0) {
          throw UsageError(fmt::format("{} has the name of one in {}", what, other.path),
                           "give it another NAME, or compare the two builds with tare gate");
        }
      }
    }
  }
}

}  // namespace tare::launch
