// Names the functions whose cost grew.
//
// A profile gives each function's share of its side's time. The two profiles were taken at
// different moments, so their totals can't be compared; the gate's paired ratio says how those
// compare. A function's growth is then its new share times that ratio, less its old share.
#pragma once

#include <vector>

#include "harness/gate/diagnosis/functions.h"
#include "harness/gate/sampling/comparison.h"

namespace tare::gate {

struct Slowdown {
  double cpu_ratio = 1;  // NEW over OLD.
  // What waiting added, as a share of OLD's time. No profile shows it.
  double waiting = 0;
};

// Largest first. Growth that the sampling's own noise could explain is left out.
std::vector<Culprit> find_culprits(const BothSides<FunctionProfile>& profiles, Slowdown slowdown);

// Adds the file and the line, and the inlined function if one grew most. Lines move between
// versions, so it gives the hottest line of the part that grew most.
void place_in_source(Culprit& culprit, const BothSides<FunctionProfile>& profiles, double ratio,
                     ObjectFiles& files);

}  // namespace tare::gate
