// Joins the shards of a run. Every function throws UsageError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/measure/output_folder.h"
#include "reports/model/results.h"

namespace tare::measure {

struct ShardFile {
  std::string path;
  results::Results results;
};

struct Merged {
  results::Results results;
  Strings gaps;  // A sentence for each shard that is missing or unfinished.
};

// Whether `file` is the one that a merge into the folder `out` will replace.
bool is_merge_output(const std::string& file, const std::string& name,
                     const std::optional<std::string>& out);

// `path` itself if it is a file; else the file `name` in it, or those in its folders, if any. If
// `path` is the folder `out`, its own file may be an earlier merge's, so both kinds are listed.
Strings shard_files_in(const std::string& path, const std::string& name,
                       const std::optional<std::string>& out = {});

// Each path is a results file, a folder with one, or a folder of such folders. The results of an
// earlier merge into `out` are skipped if each of its shards is given again.
std::vector<ShardFile> read_shards(const Strings& paths, const std::string& out);

// The cells come in the order of an unsplit run. Refuses, naming them all, shards that are repeated
// or are of another plan or build; and, unless `allow_gaps`, those that are missing or unfinished.
Merged merge(const std::vector<ShardFile>& shards, bool allow_gaps);

// Sets earlier results aside, copies the shards' kept traces, and writes results.json.
void save_merged(Merged& merged, const std::vector<ShardFile>& shards, OutputFolder& folder);

}  // namespace tare::measure
