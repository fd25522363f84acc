// A profile, summed by function.
#pragma once

#include <map>
#include <string>

#include "harness/gate/diagnosis/profile.h"

namespace tare::gate {

struct FunctionCost {
  double cost = 0;
  Profile addresses;
};

struct FunctionProfile {
  std::map<std::string, FunctionCost> functions;  // By readable name.
  double total = 0;

  double cost_of(const std::string& name) const;
  double share_of(const std::string& name) const { return total > 0 ? cost_of(name) / total : 0; }
};

// Code with no symbol gets a name in brackets.
FunctionProfile by_function(const Profile& profile, ObjectFiles& files);

}  // namespace tare::gate
