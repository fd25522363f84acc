// Opens the files that `tare decode` and `tare profile` are given.
#pragma once

#include <string>
#include <vector>

#include "tracers/compact/reader/reader.h"

namespace tare::decode {

// The trace of one module.
struct Trace {
  std::string path;  // The file that it was read from.
  compact::Reader reader;
};

struct Inputs {
  std::vector<Trace> traces;  // In the order of the paths. A core dump may give several.
  std::vector<std::string> notices;
  std::vector<std::string> damage;  // What is wrong with a core dump itself, a sentence each.

  bool is_damaged() const;
};

// Each path is a dump, a flight file or a core dump. Gives at least one trace for each, or throws
// UsageError. Traced functions are given their names, for which `symbol_folders` are searched too.
Inputs open_traces(const std::vector<std::string>& paths,
                   const std::vector<std::string>& symbol_folders = {});

}  // namespace tare::decode
