// An ELF core dump: the memory of a process, and the files that it had mapped.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/function_ref.h"
#include "tracers/compact/reader/trace_file.h"

struct Elf;

namespace tare::decode {

bool is_elf(const compact::TraceFile& file);

// Keeps only the core's tables in memory. Everything here throws UsageError.
class CoreFile {
 public:
  // A range of the process's addresses.
  struct Segment {
    std::uint64_t address;
    std::uint64_t bytes;
    std::uint64_t offset;         // In the core.
    std::uint64_t dumped_bytes;   // From its start. The kernel leaves some ranges out.
    std::uint64_t present_bytes;  // Fewer than were dumped, if the core is cut off.
    bool writable;
  };
  struct MappedFile {
    std::string path;
    std::uint64_t address;
    std::uint64_t end;
    bool is_from_start;  // It begins at the start of the file.
  };

  explicit CoreFile(compact::TraceFile file);

  const compact::TraceFile& file() const noexcept { return file_; }
  // Empty if the notes are cut off or damaged.
  std::optional<std::uint32_t> pid() const noexcept { return pid_; }
  const std::vector<MappedFile>& mapped_files() const noexcept { return mapped_files_; }
  // The size that the core has unless it is cut off.
  std::uint64_t whole_bytes() const noexcept { return whole_bytes_; }
  bool is_cut_off() const noexcept { return whole_bytes_ > file_bytes_; }

  // Null if the core doesn't list the address.
  const Segment* segment_at(std::uint64_t address) const;
  // The adjoining segments that hold the range, trimmed to it, for as far as it is writable.
  std::vector<Segment> writable_range(std::uint64_t address, std::uint64_t bytes) const;
  // Visits the address and offset of each writable page that starts with `word`.
  void find_pages(std::uint64_t word,
                  FunctionRef<void(std::uint64_t address, std::uint64_t offset)> visit) const;
  // Whether the static data of the program, or of a library, has these bytes.
  bool has_static(std::string_view bytes) const;

 private:
  bool contains(const Segment& segment, std::string_view bytes) const;
  void read_notes(Elf* elf, std::uint64_t offset, std::uint64_t bytes);
  void read_mapped_files(std::string_view note);

  compact::TraceFile file_;
  std::uint64_t file_bytes_;
  std::uint64_t whole_bytes_ = 0;
  std::vector<Segment> segments_;  // By address.
  std::vector<MappedFile> mapped_files_;
  std::optional<std::uint32_t> pid_;
};

}  // namespace tare::decode
