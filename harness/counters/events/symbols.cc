#include "harness/counters/events/symbols.h"

#include <fmt/core.h>
#include <libelf.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <memory>
#include <span>

#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::counters {
namespace {

// Calls visit(name, symbol, section) for each symbol that is defined in one of the file's sections.
template <class Visit>
void for_each_symbol(const std::string& path, const Visit& visit) {
  const auto refusal = [&] { return UsageError(path + ": it is not a whole 64-bit ELF file"); };
  // libelf returns null for whatever a file lacks.
  const auto whole = [&](auto* part) { return part != nullptr ? part : throw refusal(); };
  if (is_stream(path) || is_folder(path)) throw refusal();
  std::string bytes = read_file(path, kGiB);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> file(elf_memory(bytes.data(), bytes.size()), elf_end);
  const std::size_t sections = whole(elf64_getehdr(file.get()))->e_shnum;
  const auto header_of = [&](std::size_t index) {
    return whole(elf64_getshdr(elf_getscn(file.get(), index)));
  };
  for (std::size_t index = 0; index < sections; ++index) {
    const Elf64_Shdr* table = header_of(index);
    if (table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM) continue;
    const Elf_Data* data = whole(elf_getdata(elf_getscn(file.get(), index), nullptr));
    for (const Elf64_Sym& symbol :
         std::span(static_cast<const Elf64_Sym*>(data->d_buf), data->d_size / sizeof(Elf64_Sym))) {
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= sections) continue;
      visit(whole(elf_strptr(file.get(), table->sh_link, symbol.st_name)), symbol,
            *header_of(symbol.st_shndx));
    }
  }
}

}  // namespace

std::vector<Symbol> find_symbol(const std::string& path, const std::string& name) {
  std::vector<Symbol> found;
  Strings others;
  for_each_symbol(path, [&](const char* own_name, const Elf64_Sym& symbol, const Elf64_Shdr& home) {
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    if (type == STT_GNU_IFUNC && own_name == name) {
      throw UsageError(
          fmt::format("{}: '{}' only chooses among versions for different CPUs", path, name),
          "name the version, or give its offset in the file");
    }
    if (type != STT_FUNC && type != STT_OBJECT) return;
    const auto is_same = [&](const Symbol& earlier) { return earlier.address == symbol.st_value; };
    if (own_name != name) {
      others.emplace_back(own_name);
    } else if (std::none_of(found.begin(), found.end(), is_same)) {
      found.push_back({symbol.st_value, symbol.st_value - home.sh_addr + home.sh_offset,
                       symbol.st_size, type == STT_FUNC});
    }
  });
  if (!found.empty()) return found;
  throw unknown_name(path, "symbol", name, others, Suggest::kNearestFew);
}

std::uint64_t own_load_bias() {
  std::uint64_t bias = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
        *static_cast<std::uint64_t*>(result) = object->dlpi_addr;
        return 1;  // The first is the program.
      },
      &bias);
  return bias;
}

std::uint64_t own_entry_offset() {
  const std::uint64_t entry = getauxval(AT_ENTRY) - own_load_bias();
  const auto* segments = reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR));
  for (const Elf64_Phdr& segment : std::span(segments, getauxval(AT_PHNUM))) {
    if (segment.p_type == PT_LOAD && entry - segment.p_vaddr < segment.p_filesz) {
      return entry - segment.p_vaddr + segment.p_offset;
    }
  }
  return 0;
}

}  // namespace tare::counters
