#include "tracers/functions/symbol_table.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "runtime/base/owned_fd.h"

namespace tare::functions {
namespace {

// Empty unless it is aligned and wholly within the file.
template <class T>
std::span<const T> array_in(std::string_view file, std::uint64_t offset, std::uint64_t count) {
  if (offset > file.size() || count > (file.size() - offset) / sizeof(T) ||
      offset % alignof(T) != 0) {
    return {};
  }
  return {reinterpret_cast<const T*>(file.data() + offset), count};
}

bool is_file_of(const LoadedObject& object, std::string_view file) {
  const std::span id = object.build_id();
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(id.data()) - object.bias;
  return id.empty() || std::ranges::any_of(object.segments, [&](const ElfW(Phdr) & segment) {
           const std::uint64_t within = address - segment.p_vaddr;
           return segment.p_type == PT_NOTE && within < segment.p_filesz &&
                  std::ranges::equal(
                      id, array_in<unsigned char>(file, segment.p_offset + within, id.size()));
         });
}

}  // namespace

bool for_each_function(std::string_view file, FunctionVisitor visit) {
  const std::span header = array_in<ElfW(Ehdr)>(file, 0, 1);
  if (header.empty() || !file.starts_with(ELFMAG)) return false;
  const std::span sections = array_in<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum);
  auto table = std::ranges::find(sections, ElfW(Word){SHT_SYMTAB}, &ElfW(Shdr)::sh_type);
  if (table == sections.end()) {
    table = std::ranges::find(sections, ElfW(Word){SHT_DYNSYM}, &ElfW(Shdr)::sh_type);
  }
  if (table == sections.end() || table->sh_link >= sections.size()) return false;
  const ElfW(Shdr)& strings = sections[table->sh_link];
  const std::span names = array_in<char>(file, strings.sh_offset, strings.sh_size);
  for (const ElfW(Sym) & symbol :
       array_in<ElfW(Sym)>(file, table->sh_offset, table->sh_size / sizeof(ElfW(Sym)))) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
        symbol.st_size == 0 || symbol.st_name >= names.size()) {
      continue;
    }
    const std::string_view rest(&names[symbol.st_name], names.size() - symbol.st_name);
    visit(rest.substr(0, rest.find('\0')), symbol.st_value, symbol.st_size);
  }
  return table->sh_type == SHT_SYMTAB;
}

bool for_each_function(const LoadedObject& object, FunctionVisitor visit) {
  const OwnedFd fd(open(object.is_program() ? "/proc/self/exe" : object.name,
                        O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (fstat(fd.get(), &status) != 0) return false;
  const auto size = static_cast<std::size_t>(status.st_size);
  void* const data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd.get(), 0);
  if (data == MAP_FAILED) return false;
  const auto unmap = [size](void* start) { munmap(start, size); };
  const std::unique_ptr<void, decltype(unmap)> mapping(data, unmap);
  const std::string_view file(static_cast<const char*>(data), size);
  return is_file_of(object, file) && for_each_function(file, visit);
}

}  // namespace tare::functions
