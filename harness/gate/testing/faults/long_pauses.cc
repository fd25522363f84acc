// The fault `long-pauses`: each lasts ten times what it would have. No hook of the contract runs
// inside a pause, so the linker puts these functions round Pause's constructor and destructor.
#include "harness/gate/testing/faults/fault.h"
#include "runtime/mutators/coordinator.h"

namespace tare::faults {

void real_begin(Pause*, Coordinator&, std::string_view, Pause::Place) asm("__real_" BEGIN_PAUSE);
void real_end(Pause*) asm("__real_" END_PAUSE);
void begin(Pause*, Coordinator&, std::string_view, Pause::Place) asm("__wrap_" BEGIN_PAUSE);
void end(Pause*) asm("__wrap_" END_PAUSE);

namespace {

constexpr std::uint64_t kFactor = 10;
const bool kLengthens = has_fault("long-pauses");
std::uint64_t began_ns = 0;  // Only the coordinator touches it.

}  // namespace

void begin(Pause* pause, Coordinator& coordinator, std::string_view kind, Pause::Place place) {
  began_ns = monotonic_ns();
  real_begin(pause, coordinator, kind, place);
}

void end(Pause* pause) {
  const std::uint64_t until_ns = began_ns + kFactor * (monotonic_ns() - began_ns);
  while (kLengthens && monotonic_ns() < until_ns) continue;
  real_end(pause);
}

}  // namespace tare::faults
