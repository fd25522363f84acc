// The program and its shared libraries, as they are loaded. Nothing here allocates.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/base/function_ref.h"

namespace tare::functions {

struct LoadedObject {
  const char* name;     // As the loader has it: perhaps relative, and empty for the program.
  std::uintptr_t bias;  // What the loader has added to the linker's addresses.
  std::span<const ElfW(Phdr)> segments;

  bool is_program() const noexcept { return *name == 0; }
  std::uintptr_t start() const noexcept;
  std::uintptr_t end() const noexcept;
  bool holds(std::uintptr_t address) const noexcept {
    return address >= start() && address < end();
  }
  std::span<const unsigned char> build_id() const noexcept;  // Empty if it has none.
  // A hash of its name and build ID, which is the same wherever it is loaded.
  std::uint32_t key() const noexcept;
};

// Visits the program first. It holds the loader's lock.
void for_each_object(FunctionRef<void(const LoadedObject&)> visit);

// The library must stay loaded meanwhile. From glibc 2.35, this takes no lock.
std::optional<LoadedObject> library_at(std::uintptr_t address) noexcept;

}  // namespace tare::functions
