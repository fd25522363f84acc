// Many saved results, in order of time.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "reports/model/results.h"
#include "runtime/base/function_ref.h"
#include "runtime/base/strings.h"

namespace tare::history {

struct Run {
  std::string file;
  results::Results results;  // As for_display(), and without their series.
  std::string commit;        // Of the user's project, or else of tare; empty if neither is known.
  std::string name;          // The commit, or else enough of the file's path.
  std::size_t machine = 0;   // Runs on the same kind of machine share a number, from 0.
  // In merged results, the same for each shard, by its index.
  std::map<unsigned, std::size_t> shard_machines;
  // What differs from the run before: "cpu model: A to B".
  Strings machine_changes;
  Strings setup_changes;  // The kernel, the compiler and the like.

  std::size_t machine_of(const results::Cell& cell) const {
    return shard_machines.contains(cell.shard) ? shard_machines.at(cell.shard) : machine;
  }
};

using Runs = std::vector<Run>;

struct Inputs {
  Strings files;
  Strings notices;
  bool in_order = false;  // The files are in the order of their commits, whenever they ran.
};

// A file stands for itself, and a folder for its results.json. A folder without one stands for all
// the results under it, in the order of their names. Throws UsageError.
Inputs find_inputs(const Strings& paths);

// Reads the runs, and sorts them by start time unless `inputs.in_order` is set. If a run has no
// start time, they keep their order and a notice says so. `before_file` is called with the index of
// each file. Throws UsageError.
Runs read_runs(Inputs& inputs, FunctionRef<void(std::size_t)> before_file);

// The part of read_runs() that follows the reading, for runs whose `file` and `results` are set.
Runs arrange(Runs runs, Inputs& inputs);

}  // namespace tare::history
