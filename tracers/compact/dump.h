// Copies a trace while its writers run. It takes no lock and allocates nothing.
#pragma once

#include "tracers/compact/format.h"

namespace tare::compact {

enum class Writers : std::uint8_t { kThisProcess, kAnotherProcess };

// `live` is the start of a module's whole storage, or of a mapped flight file. Each returns false,
// with errno set, on failure.
bool write_dump(const HeaderBlock& live, std::size_t note_count, Writers writers, int fd) noexcept;
bool write_dump(const HeaderBlock& live, const char* path, std::uint32_t kept_files) noexcept;

}  // namespace tare::compact
