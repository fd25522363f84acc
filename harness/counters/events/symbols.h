// Finds functions and variables in ELF files, for breakpoints and uprobes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tare::counters {

struct Symbol {
  std::uint64_t address = 0;  // As linked.
  std::uint64_t file_offset = 0;
  std::uint64_t size_bytes = 0;
  bool is_function = false;
};

// Each distinct definition of `name` in a 64-bit ELF file: a library may keep several versions of a
// function. Throws UsageError if there is none.
std::vector<Symbol> find_symbol(const std::string& path, const std::string& name);

// How far the running program was moved from the addresses that it was linked for.
std::uint64_t own_load_bias();

// Where this program's first instruction is in its file. Finding it takes no symbols.
std::uint64_t own_entry_offset();

}  // namespace tare::counters
