// Valgrind gives a program no rseq and no vDSO, so some code runs differently under Callgrind.
// These functions close that gap where they can, and otherwise describe it for a simulated figure's
// note.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/strings.h"

namespace tare::measure {

// What goes before the command that simulates a cell. It lets a plug-in run its rseq sequences on a
// stand-in, and is empty on a machine where timed repetitions have no rseq either.
Strings rseq_stand_in_command();

enum class RseqStandIn : std::uint8_t { kWithheld, kOffered };

// Each returns a note, or nothing if there is no difference to tell of.
std::string rseq_fallback_note(const std::string& program, RseqStandIn stand_in);
std::string system_call_note(std::string_view profile, double instructions);

}  // namespace tare::measure
