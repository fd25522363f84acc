#include "tracers/functions/objects.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/random.h"
#include "tracers/compact/format.h"

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers.
namespace tare::functions {

std::uintptr_t LoadedObject::start() const noexcept {
  const auto first = std::ranges::find(segments, ElfW(Word){PT_LOAD}, &ElfW(Phdr)::p_type);
  return first == segments.end() ? 0 : bias + first->p_vaddr;
}

std::uintptr_t LoadedObject::end() const noexcept {
  std::uintptr_t end = 0;
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type == PT_LOAD) end = bias + segment.p_vaddr + segment.p_memsz;
  }
  return end;
}

std::span<const unsigned char> LoadedObject::build_id() const noexcept {
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    const auto* const notes = reinterpret_cast<const unsigned char*>(bias + segment.p_vaddr);
    const std::size_t alignment = segment.p_align == 8 ? 8 : 4;
    ElfW(Nhdr) note;
    for (std::size_t at = 0; at + sizeof note <= segment.p_memsz;) {
      std::memcpy(&note, notes + at, sizeof note);
      const std::size_t body = compact::round_up(at + sizeof note + note.n_namesz, alignment);
      if (body + note.n_descsz > segment.p_memsz) break;
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
          std::memcmp(notes + at + sizeof note, ELF_NOTE_GNU, note.n_namesz) == 0) {
        return {notes + body, note.n_descsz};
      }
      at = compact::round_up(body + note.n_descsz, alignment);
    }
  }
  return {};
}

std::uint32_t LoadedObject::key() const noexcept {
  const std::span id = build_id();
  const std::uint64_t of_id = id.empty() ? 0 : compact::checksum(id.data(), id.size());
  return mix(mix(of_id) + compact::checksum(name, std::strlen(name)));
}

void for_each_object(FunctionRef<void(const LoadedObject&)> visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* visitor) {
        (*static_cast<decltype(visit)*>(visitor))(
            {info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}});
        return 0;
      },
      &visit);
}

std::optional<LoadedObject> library_at(std::uintptr_t address) noexcept {
#ifdef DLFO_EH_SEGMENT_TYPE
  dl_find_object found;
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return std::nullopt;
  const auto* const start = static_cast<const char*>(found.dlfo_map_start);
  if (std::memcmp(start, ELFMAG, SELFMAG) == 0) {
    const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(start);
    // A tool that has edited the file may have moved the segments' headers out of its first page.
    if (header.e_phoff + header.e_phnum * sizeof(ElfW(Phdr)) <= compact::kPageBytes) {
      return LoadedObject{
          found.dlfo_link_map->l_name,
          found.dlfo_link_map->l_addr,
          {reinterpret_cast<const ElfW(Phdr)*>(start + header.e_phoff), header.e_phnum}};
    }
  }
#endif
  std::optional<LoadedObject> library;
  for_each_object([&](const LoadedObject& object) {
    if (object.holds(address)) library = object;
  });
  return library;
}

}  // namespace tare::functions
// NOLINTEND(performance-no-int-to-ptr)
