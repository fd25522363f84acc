// What stands between a machine and good measurements.
#pragma once

#include <string>
#include <vector>

#include "harness/machine/facts.h"

namespace tare::machine {

struct Lack {
  std::string name;
  std::string problem;
  std::string fix;
};

// `facts` are those that `query` gave. Counters are tried, on the calling thread alone, and nothing
// is changed.
std::vector<Lack> find_lacks(const MachineQuery& query, const Facts& facts);

}  // namespace tare::machine
