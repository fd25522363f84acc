// Copies a trace while its writers run. It takes no lock and never calls malloc.
#pragma once

#include "tracers/compact/dump_output.h"
#include "tracers/compact/format.h"

namespace tare::compact {

class Window;

enum class Writers : std::uint8_t { kThisProcess, kAnotherProcess };

struct DumpPlan {
  Packing packing = Packing::kCompressed;
  Writers writers = Writers::kThisProcess;
  std::uint64_t most_note_groups =
      kMostNoteGroups;       // For a mapping of a file that may since have grown.
  Window* window = nullptr;  // Copy only this closed window, and release it.
};

// `live` is the start of a module's whole storage, or of a mapped flight file. Each returns false,
// with errno set, on failure.
bool write_dump(const HeaderBlock& live, const DumpPlan& plan, int fd) noexcept;
bool write_dump(const HeaderBlock& live, const DumpPlan& plan, const char* path,
                std::uint32_t kept_files) noexcept;

}  // namespace tare::compact
