#include "reports/traces/symbols/symbol_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "runtime/base/paths.h"
#include "tracers/functions/stored_form.h"

namespace tare::symbols {
namespace {

// The path comes from a trace, and to open a device or a pipe could block or have effects.
int open_regular_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return -1;
  return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

// The first row for an address is that of the function's own opening. Later ones may be of the code
// that was inlined there.
Dwarf_Line* first_row_at(Dwarf_Die& unit, std::uint64_t address) {
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrclines(&unit, &rows, &count) != 0) return nullptr;
  const auto address_of_row = [&](std::size_t index) {
    Dwarf_Addr found = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows, index), &found);
    return found;
  };
  const auto indices = std::views::iota(std::size_t{0}, count);
  for (auto at = std::ranges::lower_bound(indices, address, {}, address_of_row);
       at != indices.end() && address_of_row(*at) == address; ++at) {
    bool is_end = false;
    Dwarf_Line* const row = dwarf_onesrcline(rows, *at);
    if (dwarf_lineendsequence(row, &is_end) == 0 && !is_end) return row;
  }
  return dwarf_getsrc_die(&unit, address);
}

void add_line(Dwarf_Die& unit, Function& function) {
  Dwarf_Line* const row = first_row_at(unit, function.start);
  const char* const file = dwarf_linesrc(row, nullptr, nullptr);
  int line = 0;
  if (file == nullptr || dwarf_lineno(row, &line) != 0) return;
  Dwarf_Attribute attribute{};
  const char* const folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  function.file = folder != nullptr && *folder == '/' ? path_from(folder, file) : file;
  function.line = line;
}

}  // namespace

SymbolFile::SymbolFile(const std::string& path)
    : fd_(open_regular_file(path)), elf_(nullptr, elf_end) {
  elf_version(EV_CURRENT);
  if (fd_.get() >= 0) elf_.reset(elf_begin(fd_.get(), ELF_C_READ_MMAP, nullptr));
  if (elf_kind(elf_.get()) != ELF_K_ELF) elf_.reset();
}

std::string SymbolFile::build_id() const {
  const void* bytes = nullptr;
  const auto size =
      static_cast<std::size_t>(std::max<ssize_t>(dwelf_elf_gnu_build_id(elf_.get(), &bytes), 0));
  std::string text(2 * size, 0);
  functions::put_hex(text.data(), {static_cast<const unsigned char*>(bytes), size});
  return text;
}

void SymbolFile::describe(Functions& functions) const {
  add_symbols(functions);
  add_lines(functions);
}

void SymbolFile::add_symbols(Functions& functions) const {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)) {
      continue;
    }
    Elf_Data* const table = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int index = 1; gelf_getsym(table, index, &symbol) != nullptr; ++index) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_value == 0) continue;
      // A library's function has no size where a program that is not relocatable stands in for it.
      const std::uint64_t size = std::max<std::uint64_t>(symbol.st_size, 1);
      for (auto at = functions.lower_bound(symbol.st_value);
           at != functions.end() && at->first - symbol.st_value < size; ++at) {
        const char* const name = elf_strptr(elf_.get(), header.sh_link, symbol.st_name);
        if (name != nullptr && at->second.symbol.empty()) at->second = {name, symbol.st_value};
      }
    }
  }
}

// Clang writes no table of address ranges, so each unit is asked for its own.
void SymbolFile::add_lines(Functions& functions) const {
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr), dwarf_end);
  if (!dwarf) return;
  Dwarf_Die unit{};
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(dwarf.get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t range = 0; (range = dwarf_ranges(&unit, range, &base, &start, &end)) > 0;) {
      if (start == 0) continue;  // Code that the linker dropped.
      for (auto at = functions.lower_bound(start); at != functions.end() && at->first < end; ++at) {
        if (!at->second.symbol.empty() && at->second.file.empty()) add_line(unit, at->second);
      }
    }
  }
}

}  // namespace tare::symbols
