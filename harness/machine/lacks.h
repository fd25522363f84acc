// The problems that keep a machine from measuring well, which `tare doctor` lists under "Lacks".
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

// `facts` come from describe_machine(query). It tries counters on the calling thread alone, and
// changes no setting.
std::vector<Lack> find_lacks(const MachineQuery& query, const Facts& facts);

}  // namespace tare::machine
