#pragma once

#include <vector>

#include "collectors/heap/space.h"
#include "runtime/mutators/world.h"
#include "tare/collector.h"

namespace tare::gc {

// The parameter `verify`, and whether a configuration turns it on.
Parameter verify_parameter();
bool wants_verifying(const CollectorConfig& config);

// With the world stopped and marking finished, traces the heap again, sharing no code with the
// markers. At a reachable object that isn't marked, it names the object and its parent and aborts.
void verify_marks(World& world, const Space& space) noexcept;

}  // namespace tare::gc
