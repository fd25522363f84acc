// A folder of built programs and their manifest. The require_ functions throw UsageError for a
// folder that must not be measured.
#pragma once

#include <string>
#include <vector>

#include "harness/launch/protocol.h"

namespace tare::launch {

struct BuildFolder {
  std::string path;   // Absolute, and free of links.
  Manifest manifest;  // With its programs' paths absolute too.
};

bool has_manifest(const std::string& folder);
// The folder with the manifest: `path` if it is a build folder, or tare's own folder within it if
// it is an install prefix. Empty if it is neither.
std::string find_manifest_folder(const std::string& path);
// `path` is either of those. Throws UsageError, with `fix`, if it is neither.
BuildFolder read_build_folder(const std::string& path, const std::string& fix);
// The executable files under `folder`, relative to it and sorted. Hidden names, CMakeFiles and
// links to folders are left out. A subfolder that can't be read is skipped, or throws UsageError.
enum class IfUnreadable { kSkip, kThrow };
Strings executables_under(const std::string& folder, IfUnreadable unreadable);
// What to type to bring the folder up to date.
std::string build_command(const std::string& folder);

void require_this_version(const BuildFolder& folder);
// At least one program must exist. Any other that is missing fails only its own cells.
void require_built(const BuildFolder& folder);
// No file that went into a program may have changed since: neither the manifest's `sources`, nor
// those that the build lists in PROGRAM.inputs.
void require_fresh(const BuildFolder& folder);
// The same for the build that a gate judges, whose baseline may well be stale. A stale candidate is
// allowed if the baseline is a fresh build of the same sources: the user is then gating backwards.
void require_fresh_candidate(const BuildFolder& candidate, const BuildFolder& baseline);
// Several folders may hold tare's own plug-ins, but an outside plug-in's name must be unique.
void require_distinct_names(const std::vector<BuildFolder>& folders);

}  // namespace tare::launch
