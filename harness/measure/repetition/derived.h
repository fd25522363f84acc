#pragma once

#include "harness/launch/protocol.h"

namespace tare::measure {

// Adds the share of time paused, the allocation rate and the fragmentation, where the repetition
// has what they come from. The runner works them out, so that a subject in any language gets them.
void add_derived_figures(launch::Repetition& result);

}  // namespace tare::measure
