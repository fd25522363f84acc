// A program, a shared library or the debugging information of one. libelf and libdw read it.
// libdwfl is not used, because its search for debugging information may ask a server.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "runtime/base/owned_fd.h"

struct Elf;

namespace tare::symbols {

struct Function {
  std::string symbol;  // As the linker has it.
  std::uint64_t start = 0;
  std::string file;
  std::uint32_t line = 0;
};

// By any address in the function, as the linker gave it.
using Functions = std::map<std::uint64_t, Function>;

class SymbolFile {
 public:
  explicit SymbolFile(const std::string& path);

  // False unless it is a regular ELF file.
  bool is_open() const noexcept { return elf_ != nullptr; }
  std::string build_id() const;  // In hex; empty if it has none.

  // Fills in what this file knows and `functions` lacks, in one pass over its tables.
  void describe(Functions& functions) const;

 private:
  void add_symbols(Functions& functions) const;
  void add_lines(Functions& functions) const;

  OwnedFd fd_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

}  // namespace tare::symbols
