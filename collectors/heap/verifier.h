#pragma once

#include "collectors/heap/references.h"
#include "runtime/mutators/world.h"

namespace tare::gc {

// Traces the heap, sharing no code with the markers. If it reaches an unmarked object, it names the
// object and its parent and aborts. The world must be stopped, with no marking left to do.
void verify_marks(World& world, const Space& space, const References& references) noexcept;

}  // namespace tare::gc
