#include "harness/counters/events/symbols.h"

#include <elf.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "harness/counters/events/kernel_text.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::counters {
namespace {

class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : path_(path) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) refuse();
    bytes_ = read_file(path, kGiB);
    header_ = at<Elf64_Ehdr>(0);
    if (!bytes_.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64) refuse();
  }

  template <class Visit>
  void for_each_symbol(const Visit& visit) const {
    for (std::size_t index = 0; index < header_.e_shnum; ++index) {
      const Elf64_Shdr table = section(index);
      if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
      const std::uint64_t names = section(table.sh_link).sh_offset;
      for (std::uint64_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
        const auto symbol = at<Elf64_Sym>(table.sh_offset + offset);
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= header_.e_shnum) continue;
        if (names + symbol.st_name >= bytes_.size()) refuse();
        visit(std::string_view(bytes_.c_str() + (names + symbol.st_name)), symbol);
      }
    }
  }

  Elf64_Shdr section(std::size_t index) const {
    return at<Elf64_Shdr>(header_.e_shoff + index * sizeof(Elf64_Shdr));
  }

 private:
  template <class T>
  T at(std::uint64_t offset) const {
    if (offset > bytes_.size() || bytes_.size() - offset < sizeof(T)) refuse();
    T value;
    std::memcpy(&value, bytes_.data() + offset, sizeof value);
    return value;
  }

  [[noreturn]] void refuse() const {
    throw UsageError(fmt::format("{}: it is not a whole 64-bit ELF file", path_));
  }

  std::string path_;
  std::string bytes_;
  Elf64_Ehdr header_{};
};

}  // namespace

std::vector<Symbol> find_symbol(const std::string& path, const std::string& name) {
  const ElfFile file(path);
  std::vector<Symbol> found;
  Strings others;
  file.for_each_symbol([&](std::string_view own_name, const Elf64_Sym& symbol) {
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
      const Elf64_Shdr home = file.section(symbol.st_shndx);
      found.push_back({symbol.st_value, symbol.st_value - home.sh_addr + home.sh_offset,
                       symbol.st_size, type == STT_FUNC});
    }
  });
  if (!found.empty()) return found;
  const UsageError error = no_such("symbol", name, others);
  throw UsageError(fmt::format("{}: {}", path, error.what()), error.fix());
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
