// A folder with a manifest, and the reasons for refusing one. Each function throws UsageError.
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
// `path` may also be the prefix that tare is installed under. `fix` is for when it is neither.
BuildFolder read_build_folder(const std::string& path, const std::string& fix);
// What to type to bring the folder up to date.
std::string build_command(const std::string& folder);

void require_this_version(const BuildFolder& folder);
// One program is enough: any other that is missing troubles only its own cells.
void require_built(const BuildFolder& folder);
// No file that went into a program may have changed since: neither the manifest's `sources`, nor
// those that the build lists in PROGRAM.inputs.
void require_fresh(const BuildFolder& folder);
// The same for the build that a gate judges, whose baseline may well be stale. A stale candidate is
// allowed if the baseline is a fresh build of the same sources: the user is then gating backwards.
void require_fresh_candidate(const BuildFolder& candidate, const BuildFolder& baseline);
// Any number of folders may have tare's own plug-ins, but an outside name stands for one thing.
void require_distinct_names(const std::vector<BuildFolder>& folders);

}  // namespace tare::launch
