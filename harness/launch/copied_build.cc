#include "harness/launch/copied_build.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "harness/launch/build_folder.h"
#include "harness/launch/loaded_files.h"
#include "runtime/base/errors.h"

namespace tare::launch {
namespace {

using FilePath = std::filesystem::path;

FilePath real_path(const FilePath& path) {
  std::error_code absent;
  return std::filesystem::canonical(path, absent);
}

std::filesystem::file_time_type written_at(const FilePath& path) {
  std::error_code absent;
  return std::filesystem::last_write_time(path, absent);
}

bool lies_within(const FilePath& path, const FilePath& folder) {
  return path.string().starts_with((folder / "").string());
}

// The folder that holds a side's own libraries. An installed tare shares its prefix with others.
FilePath build_tree_of(const FilePath& side) {
  if (is_folder(side)) {
    const std::string home = find_manifest_folder(side);
    return home.empty() ? side : FilePath(home);
  }
  for (FilePath above = side.parent_path(); above.has_relative_path();
       above = above.parent_path()) {
    if (path_exists(above / "CMakeCache.txt")) return above;
  }
  return side.parent_path();
}

// Adds the executables at or under `top` that the same place under `twin` has too.
void add_paired_programs(const FilePath& top, const FilePath& twin, Strings& programs) {
  if (!is_folder(top)) {
    if (access(top.c_str(), X_OK) == 0 && access(twin.c_str(), X_OK) == 0) programs.push_back(top);
    return;
  }
  for (const std::string& name : executables_under(top, IfUnreadable::kSkip)) {
    add_paired_programs(top / name, twin / name, programs);
  }
}

// Throws if `copy_path` is a copy of the build `original_path`, which has been rebuilt since.
void refuse_copy(const std::string& copy_path, const std::string& original_path,
                 const Strings& chosen) {
  const FilePath copy = real_path(copy_path);
  const FilePath original = real_path(original_path);
  const bool are_folders = is_folder(copy);
  if (copy.empty() || original.empty() || copy == original) return;
  if (are_folders != is_folder(original)) return;
  const FilePath copy_tree = build_tree_of(copy);
  const FilePath original_tree = build_tree_of(original);

  Strings programs;
  if (!are_folders) {
    add_paired_programs(copy, original, programs);
  } else if (chosen.empty()) {
    add_paired_programs(copy_tree, original_tree, programs);
  } else {
    for (const std::string& inside : chosen) {
      add_paired_programs(copy / inside, original / inside, programs);
    }
  }
  auto copied = std::filesystem::file_time_type::min();
  for (const std::string& program : programs) copied = std::max(copied, written_at(program));

  for (const std::string& path : linked_libraries(programs)) {
    const FilePath library = real_path(path);
    if (!lies_within(library, original_tree) || written_at(library) <= copied) continue;
    // Two programs of one build may both be older than their library, which needs no relinking.
    const bool is_its_own =
        are_folders ? lies_within(library, copy_tree)
                    : copy_tree == original_tree && written_at(library) > written_at(original);
    if (is_its_own) continue;
    throw UsageError(
        fmt::format("{} loads {}, which was built later for {}, so both sides would run that code",
                    copy_path, library.string(), original_path),
        "build each side in a folder of its own, as tare-gate-revision does, and copy neither");
  }
}

}  // namespace

void require_own_libraries(const std::string& old_path, const std::string& new_path,
                           const Strings& chosen) {
  refuse_copy(old_path, new_path, chosen);
  refuse_copy(new_path, old_path, chosen);
}

}  // namespace tare::launch
