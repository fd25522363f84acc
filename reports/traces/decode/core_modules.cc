#include "reports/traces/decode/core_modules.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "reports/traces/decode/field_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/memory.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"
#include "tracers/compact/old_files.h"
#include "tracers/compact/reader/trace_index.h"

namespace tare::decode {
namespace {

using compact::FileHeader;
using compact::TraceFile;

std::optional<FileHeader> flight_header_in(const TraceFile& file) {
  const std::optional<FileHeader> header = compact::read_header(file, 0);
  return header && header->kind == compact::FileKind::kFlight ? header : std::nullopt;
}

// Opens nothing but a regular file: a process may have mapped a device.
std::optional<FileHeader> flight_header_of(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored) || access(path.c_str(), R_OK) != 0)
    return {};
  return flight_header_in(TraceFile::open(path));
}

class ModuleFinder {
 public:
  explicit ModuleFinder(const CoreFile& core) : core_(core), name_(core.file().name()) {}

  void search_memory() {
    core_.find_pages(compact::kFileMagic, [&](std::uint64_t address, std::uint64_t offset) {
      compact::HeaderBlock block;
      core_.file().read(offset, &block, sizeof block);
      TraceFile image = TraceFile::temporary(name_);
      image.append(&block, sizeof block);
      if (!flight_header_in(image)) return;
      const bool is_certain = lies_like_storage(block.header, address);
      const bool is_closed = (block.header.flags & compact::kClosedFlag) != 0;
      if (!is_certain && (block.header.pid != core_.pid() || is_closed)) return;
      if (std::optional<compact::Reader> reader = read_image(block, address, std::move(image))) {
        found_.push_back({{name_, std::move(*reader)}, block.header.checksum, is_certain});
      }
    });
  }

  void search_mapped_files() {
    for (const CoreFile::MappedFile& mapped : core_.mapped_files()) {
      if (!mapped.is_from_start) continue;
      // gcore doesn't list the ranges that it leaves out.
      const CoreFile::Segment* segment = core_.segment_at(mapped.address);
      if (segment == nullptr || (segment->writable && segment->dumped_bytes == 0)) {
        add_flight_file(mapped, segment != nullptr);
      }
    }
  }

  void finish(Inputs& inputs) && {
    const std::string cut = fmt::format("{} is cut off at byte {} of {}", name_,
                                        core_.file().size(), core_.whole_bytes());
    if (found_.empty()) {
      if (core_.is_cut_off()) {
        throw UsageError(cut + ", and what is left holds no trace",
                         "raise `ulimit -c`, or give the module a flight file");
      }
      misses_.insert(misses_.end(), doubts_.begin(), doubts_.end());
      if (misses_.empty()) {
        throw UsageError(name_ + ": the core holds no trace",
                         "give the core of a process that has a tare::compact::Module");
      }
      throw UsageError(name_ + ": the core holds no trace; " + join(misses_, "; "),
                       "a core leaves flight files out, so decode the flight file itself");
    }
    if (core_.is_cut_off()) inputs.damage.push_back(cut + ", so modules may be missing");
    for (const std::string& miss : misses_) inputs.notices.push_back(name_ + ": " + miss);
    std::set<std::uint64_t> certain;
    for (const Found& found : found_) {
      if (found.is_certain) certain.insert(found.checksum);
    }
    std::ranges::sort(found_, {}, [](const Found& it) { return it.trace.reader.info().module; });
    for (auto& [trace, checksum, is_certain] : found_) {
      if (!is_certain && certain.contains(checksum)) continue;
      if (trace.path != name_) {
        inputs.notices.push_back(fmt::format("{}: module '{}' is read from its flight file, {}",
                                             name_, escaped(trace.reader.info().module),
                                             trace.path));
      }
      inputs.traces.push_back(std::move(trace));
    }
  }

 private:
  struct Found {
    Trace trace;
    std::uint64_t checksum;  // Of the constant part of its header.
    bool is_certain;
  };

  bool lies_like_storage(const FileHeader& header, std::uint64_t address) const {
    const std::uint64_t pages = address + compact::kPageBytes + header.dictionary_capacity;
    const CoreFile::Segment* segment = core_.segment_at(pages);
    return pages % kHugePageBytes == 0 && segment != nullptr && segment->address == pages;
  }

  std::optional<compact::Reader> read_image(const compact::HeaderBlock& block,
                                            std::uint64_t address, TraceFile image) const {
    const std::vector<CoreFile::Segment> pieces =
        core_.writable_range(address, compact::flight_file_bytes(block));
    if (pieces.empty() ||
        pieces.back().address + pieces.back().bytes - address < notes_offset(block.header)) {
      return std::nullopt;
    }
    bool is_cut_off = false;
    for (const CoreFile::Segment& piece : pieces) {
      copy(piece, piece.address - address, image);
      is_cut_off = piece.present_bytes < piece.dumped_bytes;
      if (is_cut_off) break;
    }
    if (!flight_header_in(image)) return std::nullopt;  // Overlapping segments, in a damaged core.
    compact::Reader reader(std::move(image), compact::Origin::kCore);
    if (!is_cut_off && reader.totals().damaged_pages >= block.header.page_count)
      return std::nullopt;
    return reader;
  }

  void copy(const CoreFile::Segment& piece, std::uint64_t to, const TraceFile& image) const {
    if (lseek(image.fd(), static_cast<off_t>(to), SEEK_SET) < 0) image.fail("seek");
    std::vector<std::byte> block(256 * kKiB);
    for (std::uint64_t done = 0; done < piece.present_bytes; done += block.size()) {
      block.resize(std::min<std::uint64_t>(block.size(), piece.present_bytes - done));
      core_.file().read(piece.offset + done, block.data(), block.size());
      image.append(block.data(), block.size());
    }
  }

  // In a container, every run may have the same process ID. But a process also keeps its first
  // reading of the clocks, which is in all of its headers.
  bool is_of_this_run(const FileHeader& header) const {
    return header.pid == core_.pid() &&
           core_.has_static(
               {reinterpret_cast<const char*>(&header.first_anchor), sizeof(compact::Anchor)});
  }

  // A later run moves the file to the end of the series PATH.1, PATH.2 and so on.
  void add_flight_file(const CoreFile::MappedFile& mapped, bool was_writable) {
    Strings paths{mapped.path};
    for (std::uint32_t number = compact::kMostKeptFiles; number > 0; --number) {
      paths.push_back(fmt::format("{}.{}", mapped.path, number));
    }
    for (const std::string& path : paths) {
      const std::optional<FileHeader> header = flight_header_of(path);
      if (!header || !is_of_this_run(*header)) continue;
      found_.push_back({{path, compact::Reader(path)}, header->checksum, true});
      return;
    }
    const std::string path = escaped(mapped.path);
    if (const std::optional<FileHeader> other = flight_header_of(mapped.path)) {
      misses_.push_back(fmt::format(
          "a trace was in {}, but that is now of another run (process {})", path, other->pid));
    } else if (access(mapped.path.c_str(), R_OK) != 0) {
      (was_writable ? misses_ : doubts_)
          .push_back(fmt::format("a trace may be in {}, which can't be read here", path));
    }
  }

  const CoreFile& core_;
  const std::string& name_;
  std::vector<Found> found_;
  Strings misses_;  // Flight files that can't be used.
  Strings doubts_;  // The same, of files that the process may only have read.
};

}  // namespace

void add_modules_of_core(const CoreFile& core, Inputs& inputs) {
  ModuleFinder finder(core);
  finder.search_memory();
  finder.search_mapped_files();
  std::move(finder).finish(inputs);
}

}  // namespace tare::decode
