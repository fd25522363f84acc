// The Google Benchmark programs of two folders, paired by their paths within them.
#pragma once

#include <vector>

#include "harness/gate/planning/programs.h"

namespace tare::gate {

struct FoundPrograms {
  std::vector<ProgramPair> pairs;  // In the order of their names.
  Strings notices;
};

// Searches the `chosen` files and subfolders, or the whole of each folder if there are none. It
// runs nothing: an executable counts if its bytes mention the library. Throws UsageError if neither
// folder has a program at a chosen path.
FoundPrograms find_programs(const BothSides<std::string>& folders, const Strings& chosen);

}  // namespace tare::gate
