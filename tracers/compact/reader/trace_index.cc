#include "tracers/compact/reader/trace_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <tuple>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"
#include "tracers/compact/reader/decompress.h"
#include "tracers/compact/reader/page_cursor.h"
#include "tracers/compact/recoding.h"

namespace tare::compact {
namespace {

constexpr std::size_t kMostDamageNotes = 20;
// Recoding and zstd together cannot make a real page as small as this, as each has its own time.
constexpr std::uint64_t kLeastStoredPageBytes = 4;

std::uint64_t dictionary_blocks(const FileHeader& header) {
  return header.dictionary_capacity / kPageBytes;
}

[[noreturn]] void refuse_headless(const TraceFile& file) {
  FileHeader header;
  file.read(0, &header, sizeof header);
  if (header.magic != kFileMagic) {
    throw UsageError(file.name() + (file.size() == 0 ? ": empty" : ": not a compact trace"),
                     "give a dump or a flight file");
  }
  if (file.size() >= sizeof header && !is_known_version(header.version)) {
    throw UsageError(
        fmt::format("{}: trace format version {}, but this build reads up to version {}",
                    file.name(), header.version, kFormatVersion),
        "use the tare that wrote it");
  }
  throw UsageError(file.name() + ": the header is damaged or cut off, and there is no second copy");
}

HeaderBlock read_header_block(const TraceFile& file, std::uint64_t header_block) {
  HeaderBlock block;
  file.read(header_block * kPageBytes, &block, sizeof block);
  return block;
}

// Of two copies of one page, the fuller comes first.
void sort_by_lane(std::vector<PageEntry>& pages) {
  std::ranges::sort(pages, {}, [](const PageEntry& page) {
    return std::tuple(page.lane, page.base_ticks, page.sequence, ~page.commit);
  });
}

// Whole pages, but only the used part of each lane's newest.
std::uint64_t occupied_bytes(std::span<const PageEntry> pages) {
  std::uint64_t bytes = 0;
  for (std::size_t at = 0; at < pages.size(); ++at) {
    const bool newest = at + 1 == pages.size() || pages[at + 1].lane != pages[at].lane;
    if (!pages[at].restored) bytes += newest ? bytes_of(pages[at].commit) : kPageBytes;
  }
  return bytes;
}

class Indexer {
 public:
  Indexer(const TraceFile& file, const HeaderBlock& block, std::uint64_t stored_bytes)
      : file_(file),
        cut_off_ticks_(block.header.kind == FileKind::kDump ? block.cut_off_ticks : 0),
        most_restored_pages_(stored_bytes / kLeastStoredPageBytes),
        index_{.header = block.header,
               .schema = Schema(block.header.layout, block.header.version),
               .clock = UtcClock(block),
               .triggers = block.triggers} {}

  void note(std::string damage) {
    std::vector<std::string>& notes = index_.totals.damage;
    if (notes.size() < kMostDamageNotes) {
      notes.push_back(std::move(damage));
    } else if (notes.size() == kMostDamageNotes) {
      notes.emplace_back("there is more damage than is listed here");
    }
  }

  void add_dictionary(const FileHeader& header, std::uint64_t block) {
    std::vector<std::byte> bytes(std::min(header.dictionary_bytes, header.dictionary_capacity));
    file_.read(block * kPageBytes, bytes.data(), bytes.size());
    if (!index_.schema.add_entries(bytes)) {
      note(fmt::format("the dictionary at byte {} has damaged entries", block * kPageBytes));
    }
  }

  // Indexes the pages from `block` to `end`, and returns how many it found, intact or not.
  std::uint64_t add_pages(std::uint64_t block, std::uint64_t end, bool end_is_exact) {
    const std::uint64_t first = block;
    std::uint64_t damaged_from = end;
    const auto close_damage = [&] {
      if (damaged_from == end) return;
      index_.totals.damaged_pages += block - damaged_from;
      note(fmt::format("bytes {} to {} are damaged: the events of {} page(s) are lost",
                       damaged_from * kPageBytes, block * kPageBytes - 1, block - damaged_from));
      damaged_from = end;
    };
    index_.pages.reserve(end > block ? end - block : 0);
    for (Page page; block < end; ++block) {
      file_.read(block * kPageBytes, &page, sizeof page);
      if (!end_is_exact && starts_dictionary(page)) break;
      if (add_page(page, block)) {
        close_damage();
      } else if (damaged_from == end) {
        damaged_from = block;
      }
    }
    close_damage();
    return block - first;
  }

  // Returns how many of the blocks it found.
  std::uint64_t add_note_groups(std::uint64_t block, std::uint64_t end) {
    constexpr std::uint64_t kBlocks = sizeof(NoteGroup) / kPageBytes;
    const std::uint64_t first = block;
    for (const auto group = std::make_unique<NoteGroup>(); block + kBlocks <= end;
         block += kBlocks) {
      file_.read(block * kPageBytes, group.get(), sizeof *group);
      for (std::size_t thread = 0; thread < NoteGroup::kThreads; ++thread) {
        Page note_block{};
        std::memcpy(note_block.at(0), &group->note(thread), kNoteBytes);
        if (note_block.magic == 0) continue;  // No thread has had it.
        Page last{};
        std::memcpy(last.at(0), &group->short_last_page(thread), kShortLastPageBytes);
        if (bytes_of(last.commit) > kShortLastPageBytes) last = group->long_last_pages[thread];
        const bool intact =
            note_block.magic == kNoteMagic && add_page(note_block, block) &&
            (last.base_ticks == 0 || (last.magic == kLastPageMagic && add_page(last, block)));
        if (!intact)
          note(fmt::format("a thread's note after byte {} is damaged", block * kPageBytes));
      }
    }
    return block - first;
  }

  void add_cut_off_pages(std::uint64_t pages) { index_.totals.damaged_pages += pages; }

  TraceIndex finish() && {
    Totals& totals = index_.totals;
    totals.lost_events = index_.header.lost_events;
    totals.aged_out_events = index_.header.aged_out_events;
    if (!index_.clock.calibrated()) note("the clock's anchors are damaged, so times are wrong");
    std::vector<PageEntry>& pages = index_.pages;
    restore_pages();
    sort_by_lane(pages);
    // A page is there twice if it was being recoded, or was rescued while a dump was copying it.
    const auto twice = std::ranges::unique(pages, {}, [](const PageEntry& page) {
      return std::tuple(page.lane, page.base_ticks, page.sequence);
    });
    pages.erase(twice.begin(), twice.end());
    // With rings, gaps are expected: a thread that changes CPU leaves pages in rings that wrap at
    // different rates.
    if (totals.damage.empty() && (index_.header.traits & kRingsTrait) == 0) drop_stragglers();
    if (const std::uint64_t known = index_.clock.known_since_ticks(); std::ranges::any_of(
            pages, [&](const PageEntry& page) { return page.base_ticks < known; })) {
      note(
          "the trace has forgotten its oldest suspends, so the times of its oldest events may be "
          "wrong");
    }
    totals.occupied_bytes = occupied_bytes(pages) + occupied_bytes(archives_);
    for (const PageEntry& page : pages) totals.readable_events += events_of(page.commit);
    totals.intact_pages = pages.size();
    pin_events();
    if (index_.header.aged_out_ticks != 0) {
      totals.complete_since_utc_ns = index_.clock.utc_ns(index_.header.aged_out_ticks);
    }
    return std::move(index_);
  }

 private:
  static bool starts_dictionary(const Page& page) {
    const auto entry = get<EntryHeader>(page.at(0));
    return page.magic != kPageMagic && entry.body_bytes <= kPageBytes - sizeof entry &&
           entry.checksum == checksum(page.at(sizeof entry), entry.body_bytes);
  }

  bool add_page(const Page& page, std::uint64_t block) {
    const bool in_dump = index_.header.kind == FileKind::kDump;
    if (page.magic == kNoteMagic) {
      const auto note = std::bit_cast<Note>(page);
      return note.top >= sizeof(NoteHeader) && note.top <= kNoteBytes &&
             (!in_dump || note.checksum == checksum(note)) &&
             index_.threads.add_note(note, index_.schema);
    }
    if (page.magic != kPageMagic && page.magic != kLastPageMagic) return false;
    if (!in_dump && page.base_ticks == 0) return true;
    const std::size_t bytes = bytes_of(page.commit);
    if (bytes < sizeof(PageHeader) || bytes > kPageBytes) return false;
    if (page.context > Context::kCpu || (in_dump && page.checksum != checksum(page))) return false;
    if (page.magic == kLastPageMagic) return index_.threads.add_last_page(page, index_.schema);
    if (page.first_recoded == 0) return add_records(page, block, false);
    archives_.push_back(entry_for(page, block, false));
    return true;
  }

  static PageEntry entry_for(const Page& page, std::uint64_t block, bool restored) {
    return {page.base_ticks, static_cast<std::uint32_t>(block),
            page.lane,       page.sequence,
            page.commit,     restored};
  }

  bool add_records(const Page& page, std::uint64_t block, bool restored) {
    PageCursor cursor(page, index_.schema);
    std::uint32_t events = 0;
    while (cursor.next()) ++events;
    if (!cursor.at_end() || events != events_of(page.commit)) return false;
    if (events > 0) index_.pages.push_back(entry_for(page, block, restored));
    return true;
  }

  // False if it is damaged.
  bool add_recoded(std::span<const std::byte> recoded) {
    Page page;
    if (!restore(recoded, index_.header.layout, page) || page.context > Context::kCpu) return false;
    if (cut_off_ticks_ != 0 && page.base_ticks > cut_off_ticks_) return true;
    if (restored_pages_ == most_restored_pages_) return false;
    if (!index_.restored) index_.restored = TraceFile::temporary(file_.name());
    index_.restored->append(&page, sizeof page);
    return add_records(page, restored_pages_++, true);
  }

  // A recoded page is left out if its start has aged out, or its end was never written. In the
  // second case the page itself is still there.
  void restore_pages() {
    sort_by_lane(archives_);
    std::vector<std::byte> stream;  // The bytes that are not restored yet.
    const PageEntry* previous = nullptr;
    for (const PageEntry& entry : archives_) {
      const bool same_lane = previous != nullptr && previous->lane == entry.lane;
      if (same_lane && previous->sequence == entry.sequence) continue;
      Page page;
      read_page(file_, index_, entry, page);
      const std::size_t end = bytes_of(entry.commit);
      const bool runs_on = same_lane && previous->sequence + 1 == entry.sequence &&
                           bytes_of(previous->commit) == kPageBytes && !stream.empty();
      if (!runs_on) stream.clear();
      const std::size_t start = runs_on ? 0 : page.first_recoded;
      stream.insert(stream.end(), page.at(std::clamp(start, sizeof(PageHeader), end)),
                    page.at(end));
      previous = &entry;
      while (stream.size() >= sizeof(RecodedHeader)) {
        const std::size_t size = get<RecodedHeader>(stream.data()).bytes;
        if (size > stream.size() && size <= kPageBytes) break;
        if (size > kPageBytes || !add_recoded({stream.data(), size})) {
          ++index_.totals.damaged_pages;
          note(fmt::format("the recoded pages at byte {} are damaged",
                           std::uint64_t{entry.block} * kPageBytes));
          stream.clear();
        } else {
          stream.erase(stream.begin(), stream.begin() + static_cast<std::ptrdiff_t>(size));
        }
      }
    }
  }

  void pin_events() {
    if (index_.threads.watches_tasks()) {
      for (const PageEntry& entry : index_.pages) {
        Page page;
        read_page(file_, index_, entry, page);
        for (PageCursor cursor(page, index_.schema); cursor.next();) {
          index_.threads.see(cursor.event(), entry.lane);
        }
      }
    }
    index_.threads.settle(index_.pages);
    Totals& totals = index_.totals;
    totals.pinned_events = index_.threads.pinned().size();
    totals.readable_events += totals.pinned_events;
    totals.aged_out_events -= std::min(totals.aged_out_events, totals.pinned_events);
  }

  // Drops the pages of a lane that lie before a gap. A page can outlast the next in its lane if it
  // was copied just before both were recycled, or if a preempted writer held it. It counts as aged
  // out too, because showing it would hide the gap.
  void drop_stragglers() {
    std::vector<PageEntry>& pages = index_.pages;
    std::size_t kept = pages.size();  // The pages that are kept gather at the end.
    for (std::size_t at = pages.size(); at-- > 0;) {
      const PageEntry page = pages[at];
      if (kept == pages.size() || pages[kept].lane != page.lane ||
          pages[kept].sequence == page.sequence + 1) {
        pages[--kept] = page;
      } else if (index_.header.kind == FileKind::kFlight &&
                 page.base_ticks > index_.header.aged_out_ticks) {
        // Nothing this new was recycled. So a page header, which has no checksum in a flight file,
        // is damaged.
        note(fmt::format("the page at byte {} is out of sequence, or the next one is missing",
                         std::uint64_t{page.block} * kPageBytes));
        pages[--kept] = page;
      } else {
        index_.totals.aged_out_events += events_of(page.commit);
      }
    }
    pages.erase(pages.begin(), pages.begin() + static_cast<std::ptrdiff_t>(kept));
  }

  const TraceFile& file_;
  const std::uint64_t cut_off_ticks_;
  const std::uint64_t most_restored_pages_;
  TraceIndex index_;
  std::vector<PageEntry> archives_;  // The pages that hold recoded pages.
  std::uint32_t restored_pages_ = 0;
};

// The header that ends a dump, unless the file is too short to hold what that header describes.
std::optional<FileHeader> read_trailer(const TraceFile& file, std::uint64_t blocks) {
  if (blocks < 2) return std::nullopt;
  const auto trailer = read_header(file, blocks - 1);
  const bool fits =
      trailer && trailer->kind == FileKind::kDump && dictionary_blocks(*trailer) + 1 < blocks;
  return fits ? trailer : std::nullopt;
}

}  // namespace

std::optional<FileHeader> read_header(const TraceFile& file, std::uint64_t block) {
  FileHeader header;
  file.read(block * kPageBytes, &header, sizeof header);
  const bool intact =
      header.magic == kFileMagic && is_known_version(header.version) &&
      header.checksum == checksum(header) && header.kind <= FileKind::kDump &&
      header.layout <= Layout::kCalls && header.dictionary_capacity <= 2 * kMostDictionaryRoom &&
      header.dictionary_capacity % kPageBytes == 0 && header.page_count <= 1024 * kGiB / kPageBytes;
  return intact ? std::optional(header) : std::nullopt;
}

void read_page(const TraceFile& file, const TraceIndex& index, const PageEntry& entry, Page& page) {
  (entry.restored ? *index.restored : file)
      .read(std::uint64_t{entry.block} * kPageBytes, &page, sizeof page);
}

TraceIndex index_trace(TraceFile& file) {
  const std::uint64_t stored_bytes = file.size();
  std::vector<std::string> damage = decompress(file);
  const std::uint64_t size = file.size();
  const std::uint64_t blocks = round_up(size, kPageBytes) / kPageBytes;
  const std::optional<FileHeader> header = read_header(file, 0);
  const bool is_flight = header && header->kind == FileKind::kFlight;
  const std::optional<FileHeader> trailer = is_flight ? std::nullopt : read_trailer(file, blocks);
  if (!header && !trailer) refuse_headless(file);

  const HeaderBlock block = read_header_block(file, trailer ? blocks - 1 : 0);
  Indexer indexer(file, block, stored_bytes);
  for (std::string& sentence : damage) indexer.note(std::move(sentence));
  if (header) indexer.add_dictionary(*header, 1);
  if (trailer) {
    const std::uint64_t end = blocks - 1 - dictionary_blocks(*trailer);
    const std::uint64_t first =
        header ? 1 + dictionary_blocks(*header) : end - std::min(end, trailer->page_count);
    if (!header) indexer.note("the first header is damaged; the copy at the end was used");
    indexer.add_dictionary(*trailer, end);
    const std::uint64_t found = indexer.add_pages(first, end, true);
    if (found < trailer->page_count) {
      indexer.add_cut_off_pages(trailer->page_count - found);
      indexer.note(fmt::format("{} page(s) are missing", trailer->page_count - found));
    }
    return std::move(indexer).finish();
  }

  const std::uint64_t first = 1 + dictionary_blocks(*header);
  // A partial page is left out of a flight file. It would read as if its missing values were zeros,
  // and only a dump has checksums to tell.
  const std::uint64_t expected =
      is_flight ? flight_file_bytes(block) / kPageBytes - first : header->page_count;
  const std::uint64_t end = is_flight ? std::min(size / kPageBytes, first + expected) : blocks;
  const std::uint64_t pages_end = is_flight ? std::min(end, first + header->page_count) : end;
  std::uint64_t found = indexer.add_pages(first, pages_end, is_flight);
  found += indexer.add_note_groups(pages_end, end);
  const std::uint64_t missing = expected - std::min(found, expected);
  indexer.add_cut_off_pages(missing);
  if (missing > 0 || !is_flight) {
    indexer.note(
        fmt::format("the file is cut off, or its end damaged, at byte {}: {} of {} "
                    "page(s) are missing",
                    size, missing, expected));
  }
  return std::move(indexer).finish();
}

}  // namespace tare::compact
