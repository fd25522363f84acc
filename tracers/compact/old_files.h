// Keeps the files of earlier runs from filling the disk. Of the traces that are worth keeping, the
// first and the newest stay. Nothing but a trace is ever deleted. A signal handler may call all of
// this.
#pragma once

#include <cstdint>

#include "tracers/compact/format.h"
#include "tracers/compact/paths.h"

namespace tare::compact {

inline constexpr std::uint32_t kLeastKeptFiles = 2;
inline constexpr std::uint32_t kMostKeptFiles = 64;

inline constexpr std::string_view kChildTag = ".pid";
inline constexpr std::string_view kUnfinishedDumpTag = ".part";

enum class Occupant : std::uint8_t {
  kNone,
  kEmpty,
  kForeign,  // Anything that is not a trace.
  kInUse,
  kEndedWell,  // A flight file that was closed, and not frozen.
  kEvidence,   // Any other trace: a dump, or the file of a crash or a freeze.
  kUnknown,    // errno says why.
};

// Frees a name for a new flight file and returns kNone, or returns what is in the way.
Occupant clear_name(const Place& place, const FileName& name, std::uint32_t kept) noexcept;

// Renames a file to the next name in the series NAME.1, NAME.2 and so on, which holds `kept`
// traces. If the series is full, its second file is deleted and the later ones move down. Returns
// false, with errno set, on failure.
bool set_aside(const Place& place, const FileName& name, std::uint32_t kept) noexcept;

// Deletes the flight files of child processes that have ended, except for `kept` of those that
// crashed.
void prune_children(const Place& place, std::uint32_t kept) noexcept;

// Deletes the partial files of processes that died while writing a dump to this place.
void remove_unfinished_dumps(const Place& place) noexcept;

}  // namespace tare::compact
