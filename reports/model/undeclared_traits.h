// Version 0.1.0 had no traits: its reports knew the built-in workloads and collectors by name. The
// readers of its results files and of its subjects' descriptions get the same traits from here.
// Nothing else tests such a name, and no name is ever added.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tare/traits.h"

namespace tare::results {

// Either name may be empty.
inline std::vector<std::string> undeclared_traits(std::string_view workload,
                                                  std::string_view collector) {
  std::vector<Trait> traits;
  if (workload == "events") traits = {Trait::kMicroscope, Trait::kEmptyBaseline};
  if (workload == "footprint") traits = {Trait::kMicroscope, Trait::kSweepsWorkingSet};
  if (workload == "retention") {
    traits = {Trait::kMicroscope, Trait::kEmptyBaseline, Trait::kTakesTurns};
  }
  if (collector == "stw") traits.push_back(Trait::kSimulatesOnOneThread);
  std::vector<std::string> names;
  names.reserve(traits.size());
  for (const Trait trait : traits) names.emplace_back(tare::to_string(trait));
  return names;
}

}  // namespace tare::results
