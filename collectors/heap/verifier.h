#pragma once

#include "collectors/heap/references.h"
#include "runtime/mutators/world.h"

namespace tare::gc {

// With the world stopped and no marking to do, traces the heap, sharing no code with the markers.
// At a reachable object that isn't marked, it names the object and its parent and aborts.
void verify_marks(World& world, const Space& space, const References& references) noexcept;

}  // namespace tare::gc
