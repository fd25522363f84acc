// The Google Benchmark programs of two folders, paired by their paths within them.
#pragma once

#include <vector>

#include "harness/gate/contest/programs.h"

namespace tare::gate {

struct FoundPrograms {
  std::vector<ProgramPair> pairs;  // In the order of their names.
  Strings notices;
};

// `chosen` are files or subfolders to keep to; with none it searches the whole of each folder. A
// search runs nothing: it takes the executables that mention the library. Throws UsageError if
// neither folder has a program at a chosen path.
FoundPrograms find_programs(const BothSides<std::string>& folders, const Strings& chosen);

}  // namespace tare::gate
