#include "harness/gate/diagnosis/object_file.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cstdlib>
#include <tuple>

#include "runtime/base/paths.h"

namespace tare::gate {
namespace {

constexpr Dwfl_Callbacks kOfflineCallbacks{.find_elf = dwfl_build_id_find_elf,
                                           .find_debuginfo = dwfl_standard_find_debuginfo,
                                           .section_address = dwfl_offline_section_address};

Elf* elf_of(Dwfl_Module* module) {
  Dwarf_Addr bias = 0;
  return module != nullptr ? dwfl_module_getelf(module, &bias) : nullptr;
}

// The loaded section that holds the address, or null.
Elf_Scn* find_section(Elf* elf, std::uint64_t address, GElf_Shdr& header) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    if (gelf_getshdr(section, &header) != nullptr && (header.sh_flags & SHF_ALLOC) != 0 &&
        address - header.sh_addr < header.sh_size) {
      return section;
    }
  }
  return nullptr;
}

// Clang and Go write no table of address ranges, which libdw's own search needs.
bool find_unit(Dwarf* dwarf, std::uint64_t address, Dwarf_Die& unit) {
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (dwarf_haspc(&unit, address) == 1) return true;
  }
  return false;
}

// The scopes around the address, innermost first, through every inlined call.
std::vector<Dwarf_Die> scopes_around(Dwarf_Die scope, std::uint64_t address) {
  Dwarf_Die child{};
  for (int end = dwarf_child(&scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const bool holds_it = dwarf_haspc(&child, address) == 1;
    if (!holds_it && dwarf_tag(&child) != DW_TAG_namespace) continue;
    std::vector<Dwarf_Die> scopes = scopes_around(child, address);
    if (holds_it) scopes.push_back(child);
    if (!scopes.empty()) return scopes;
  }
  return {};
}

Dwarf_Word number_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute{};
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

void ObjectFile::End::operator()(Dwfl* session) const { dwfl_end(session); }

ObjectFile::ObjectFile(const std::string& path) : session_(dwfl_begin(&kOfflineCallbacks)) {
  if (!session_ || !path_exists(path) || is_stream(path)) return;
  module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  for (int index = dwfl_module_getsymtab(module_) - 1; index > 0; --index) {
    GElf_Sym symbol{};
    GElf_Addr start = 0;
    const char* name =
        dwfl_module_getsym_info(module_, index, &symbol, &start, nullptr, nullptr, nullptr);
    if (name == nullptr || symbol.st_size == 0 || GELF_ST_TYPE(symbol.st_info) == STT_TLS) continue;
    symbols_.push_back({name, start, symbol.st_size});
  }
  std::ranges::sort(symbols_, {}, [](const Symbol& one) { return std::tie(one.start, one.name); });
}

bool ObjectFile::is_x86_64() const {
  GElf_Ehdr header{};
  return gelf_getehdr(elf_of(module_), &header) != nullptr && header.e_machine == EM_X86_64;
}

std::uint64_t ObjectFile::address_of_offset(std::uint64_t file_offset) const {
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(elf_of(module_), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz) {
      return file_offset - segment.p_offset + segment.p_vaddr;
    }
  }
  return file_offset;
}

const Symbol* ObjectFile::symbol_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = *(after - 1);
  return address - symbol.start < symbol.size ? &symbol : nullptr;
}

std::string ObjectFile::section_at(std::uint64_t address) const {
  Elf* elf = elf_of(module_);
  GElf_Shdr header{};
  std::size_t names = 0;
  if (find_section(elf, address, header) == nullptr || elf_getshdrstrndx(elf, &names) != 0)
    return {};
  return text_or_empty(elf_strptr(elf, names, header.sh_name));
}

std::span<const unsigned char> ObjectFile::code_of(const Symbol& function) const {
  GElf_Shdr header{};
  const Elf_Data* data =
      elf_getdata(find_section(elf_of(module_), function.start, header), nullptr);
  const std::uint64_t offset = function.start - header.sh_addr;
  if (data == nullptr || data->d_buf == nullptr || offset + function.size > data->d_size) return {};
  return {static_cast<const unsigned char*>(data->d_buf) + offset, function.size};
}

SourcePlace ObjectFile::source_of(std::uint64_t address) const {
  Dwarf_Addr bias = 0;
  Dwarf* dwarf = dwfl_module_getdwarf(module_, &bias);
  Dwarf_Die unit{};
  address -= bias;
  if (dwarf == nullptr || !find_unit(dwarf, address, unit)) return {};
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  dwarf_lineno(row, &line);
  SourcePlace place{text_or_empty(dwarf_linesrc(row, nullptr, nullptr)),
                    static_cast<unsigned>(line)};
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  for (Dwarf_Die& scope : scopes_around(unit, address)) {
    if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
    if (!place.file.starts_with("/usr/include/") && !place.file.starts_with("/usr/lib/") &&
        !place.file.starts_with("/usr/bin/")) {
      place.inlined = text_or_empty(dwarf_diename(&scope));
      break;
    }
    place.file = text_or_empty(
        dwarf_filesrc(files, number_attribute(scope, DW_AT_call_file), nullptr, nullptr));
    place.line = static_cast<unsigned>(number_attribute(scope, DW_AT_call_line));
  }
  return place;
}

std::string readable_name(const std::string& symbol) {
  std::size_t end = symbol.find('@');
  // Go's names have dots of their own.
  for (const char* copy : {".cold", ".constprop.", ".isra.", ".part.", ".lto_priv.", ".llvm."}) {
    end = std::min(end, symbol.find(copy));
  }
  const std::string name = symbol.substr(0, end);
  return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
}

}  // namespace tare::gate
