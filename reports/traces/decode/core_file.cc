#include "reports/traces/decode/core_file.h"

#include <gelf.h>
#include <sys/procfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"
#include "tracers/compact/format.h"

namespace tare::decode {
namespace {

// libelf reads a segment of notes whole. This is ample for 10,000 threads' registers.
constexpr std::uint64_t kMostNoteBytes = 256 * kMiB;

template <class T>
T value_at(std::string_view bytes, std::size_t offset) {
  return compact::get<T>(reinterpret_cast<const std::byte*>(bytes.data() + offset));
}

bool sum_overflows(std::uint64_t left, std::uint64_t right) { return left + right < left; }

}  // namespace

bool is_elf(const compact::TraceFile& file) {
  std::array<char, SELFMAG> magic{};
  file.read(0, magic.data(), magic.size());
  return std::string_view(magic.data(), magic.size()) == ELFMAG;
}

CoreFile::CoreFile(compact::TraceFile file) : file_(std::move(file)), file_bytes_(file_.size()) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file_.fd(), ELF_C_READ, nullptr),
                                                elf_end);
  const auto unreadable = [&] {
    return UsageError(file_.name() + ": the ELF headers are damaged or cut off: " + elf_errmsg(-1));
  };
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr) throw unreadable();
  if (header.e_type != ET_CORE) {
    throw UsageError(file_.name() + ": is an ELF file, but not a core dump",
                     "give a dump, a flight file or a core dump");
  }
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw UsageError(file_.name() + ": is not the core of a 64-bit little-endian process");
  }
  std::size_t count = 0;
  if (elf_getphdrnum(elf.get(), &count) != 0) throw unreadable();
  whole_bytes_ = header.e_phoff + std::uint64_t{header.e_phnum} * header.e_phentsize;
  for (std::size_t at = 0; at < count; ++at) {
    GElf_Phdr entry;
    if (gelf_getphdr(elf.get(), static_cast<int>(at), &entry) == nullptr) throw unreadable();
    if (sum_overflows(entry.p_offset, entry.p_filesz) ||
        sum_overflows(entry.p_vaddr, entry.p_memsz)) {
      continue;
    }
    if (entry.p_filesz != 0) whole_bytes_ = std::max(whole_bytes_, entry.p_offset + entry.p_filesz);
    const std::uint64_t left = file_bytes_ - std::min(file_bytes_, entry.p_offset);
    if (entry.p_type == PT_NOTE) {
      read_notes(elf.get(), entry.p_offset, std::min({entry.p_filesz, left, kMostNoteBytes}));
    } else if (entry.p_type == PT_LOAD) {
      const std::uint64_t dumped = std::min(entry.p_filesz, entry.p_memsz);
      segments_.push_back({entry.p_vaddr, entry.p_memsz, entry.p_offset, dumped,
                           std::min(dumped, left), (entry.p_flags & PF_W) != 0});
    }
  }
  std::ranges::sort(segments_, {}, &Segment::address);
}

void CoreFile::read_notes(Elf* elf, std::uint64_t offset, std::uint64_t bytes) {
  Elf_Data* notes = elf_getdata_rawchunk(elf, static_cast<std::int64_t>(offset), bytes, ELF_T_NHDR);
  if (notes == nullptr) return;
  const std::string_view all(static_cast<const char*>(notes->d_buf), notes->d_size);
  GElf_Nhdr note;
  std::size_t name_at = 0;
  std::size_t body_at = 0;
  for (std::size_t at = 0; (at = gelf_getnote(notes, at, &note, &name_at, &body_at)) != 0;) {
    if (!all.substr(name_at, note.n_namesz).starts_with("CORE")) continue;
    const std::string_view body = all.substr(body_at, note.n_descsz);
    if (note.n_type == NT_FILE) read_mapped_files(body);
    if (note.n_type == NT_PRPSINFO && body.size() == sizeof(elf_prpsinfo)) {
      pid_ = value_at<elf_prpsinfo>(body, 0).pr_pid;
    }
  }
}

// The note is a count, a page size, a table, and then each row's path with a NUL after it.
void CoreFile::read_mapped_files(std::string_view note) {
  struct Row {
    std::uint64_t start, end, first_page;
  };
  constexpr std::size_t kTableAt = 2 * sizeof(std::uint64_t);
  if (note.size() < kTableAt) return;
  const auto count = value_at<std::uint64_t>(note, 0);
  if (count > (note.size() - kTableAt) / sizeof(Row)) return;
  std::string_view paths = note.substr(kTableAt + count * sizeof(Row));
  for (std::size_t at = 0; at < count; ++at) {
    const std::size_t length = paths.find('\0');
    if (length == std::string_view::npos) return;
    const auto row = value_at<Row>(note, kTableAt + at * sizeof(Row));
    mapped_files_.push_back(
        {std::string(paths.substr(0, length)), row.start, row.end, row.first_page == 0});
    paths.remove_prefix(length + 1);
  }
}

const CoreFile::Segment* CoreFile::segment_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(segments_, address, {}, &Segment::address);
  if (after == segments_.begin()) return nullptr;
  const Segment& segment = *std::prev(after);
  return address - segment.address < segment.bytes ? &segment : nullptr;
}

std::vector<CoreFile::Segment> CoreFile::writable_range(std::uint64_t address,
                                                        std::uint64_t bytes) const {
  std::vector<Segment> pieces;
  while (bytes > 0) {
    const Segment* segment = segment_at(address);
    if (segment == nullptr || !segment->writable) break;
    const std::uint64_t skipped = address - segment->address;
    const auto trim = [&](std::uint64_t size) {
      return std::min(size - std::min(size, skipped), bytes);
    };
    pieces.push_back({address, trim(segment->bytes), segment->offset + skipped,
                      trim(segment->dumped_bytes), trim(segment->present_bytes), true});
    address += pieces.back().bytes;
    bytes -= pieces.back().bytes;
  }
  return pieces;
}

// The kernel writes untouched pages as holes, and the scan steps over those.
void CoreFile::find_pages(std::uint64_t word,
                          FunctionRef<void(std::uint64_t, std::uint64_t)> visit) const {
  for (const Segment& segment : segments_) {
    if (!segment.writable) continue;
    std::uint64_t hole = 0;  // The offset of the next hole.
    for (std::uint64_t at = 0; at < segment.present_bytes; at += compact::kPageBytes) {
      if (const auto offset = static_cast<off_t>(segment.offset + at);
          std::cmp_greater_equal(offset, hole)) {
        const off_t data = lseek(file_.fd(), offset, SEEK_DATA);
        if (data < 0 && errno == ENXIO) break;
        if (data > offset) at += (data - offset) / compact::kPageBytes * compact::kPageBytes;
        if (at >= segment.present_bytes) break;
        // If the file system can't tell, both calls fail, and -1 puts the hole past every offset.
        hole = static_cast<std::uint64_t>(lseek(file_.fd(), data, SEEK_HOLE));
      }
      std::uint64_t first = 0;
      file_.read(segment.offset + at, &first, sizeof first);
      if (first == word) visit(segment.address + at, segment.offset + at);
    }
  }
}

// Static data is in a file's writable mapping, or in the anonymous memory that follows it.
bool CoreFile::has_static(std::string_view bytes) const {
  const auto has_at = [&](std::uint64_t address) {
    const Segment* segment = segment_at(address);
    return segment != nullptr && segment->writable && contains(*segment, bytes);
  };
  return std::ranges::any_of(mapped_files_, [&](const MappedFile& mapped) {
    return !mapped.is_from_start && (has_at(mapped.address) || has_at(mapped.end));
  });
}

bool CoreFile::contains(const Segment& segment, std::string_view bytes) const {
  constexpr std::uint64_t kStepBytes = 256 * kKiB;
  std::string block;
  for (std::uint64_t at = 0; at < segment.present_bytes; at += kStepBytes) {
    block.resize(std::min(kStepBytes + bytes.size(), segment.present_bytes - at));
    file_.read(segment.offset + at, block.data(), block.size());
    if (block.find(bytes) != std::string::npos) return true;
  }
  return false;
}

}  // namespace tare::decode
