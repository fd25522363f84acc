#include "tracers/compact/reader/trace_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"
#include "tracers/compact/reader/page_cursor.h"

namespace tare::compact {
namespace {

constexpr std::size_t kMostDamageNotes = 20;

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

class Indexer {
 public:
  Indexer(const TraceFile& file, const HeaderBlock& block)
      : file_(file),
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

  void add_cut_off_pages(std::uint64_t pages) { index_.totals.damaged_pages += pages; }

  TraceIndex finish() && {
    Totals& totals = index_.totals;
    totals.lost_events = index_.header.lost_events;
    totals.aged_out_events = index_.header.aged_out_events;
    if (!index_.clock.calibrated()) note("the clock's anchors are damaged, so times are wrong");
    std::vector<PageEntry>& pages = index_.pages;
    std::sort(pages.begin(), pages.end(), [](const PageEntry& a, const PageEntry& b) {
      return std::tie(a.lane, a.base_ticks, a.sequence) <
             std::tie(b.lane, b.base_ticks, b.sequence);
    });
    // With rings, gaps are expected: a thread that changes CPU leaves pages in rings that wrap at
    // different rates.
    if (totals.damage.empty() && (index_.header.traits & kRingsTrait) == 0) drop_stragglers();
    if (const std::uint64_t known = index_.clock.known_since_ticks(); std::ranges::any_of(
            pages, [&](const PageEntry& page) { return page.base_ticks < known; })) {
      note(
          "the trace has forgotten its oldest suspends, so the times of its oldest events may be "
          "wrong");
    }
    for (std::size_t at = 0; at < pages.size(); ++at) {
      const bool newest = at + 1 == pages.size() || pages[at + 1].lane != pages[at].lane;
      totals.occupied_bytes += newest ? bytes_of(pages[at].commit) : kPageBytes;
      totals.readable_events += events_of(pages[at].commit);
    }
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
      return note.top >= sizeof(NoteHeader) && note.top <= kPageBytes &&
             (!in_dump || note.checksum == checksum(note)) &&
             index_.threads.add_note(note, index_.schema);
    }
    // Room for a thread's blocks is made before they are written.
    if (!in_dump && page.magic == 0 && block * kPageBytes >= notes_offset(index_.header))
      return true;
    if (page.magic != kPageMagic && page.magic != kLastPageMagic) return false;
    if (!in_dump && page.base_ticks == 0) return true;
    const std::size_t bytes = bytes_of(page.commit);
    if (bytes < sizeof(PageHeader) || bytes > kPageBytes) return false;
    if (page.context > Context::kCpu || (in_dump && page.checksum != checksum(page))) return false;
    if (page.magic == kLastPageMagic) return index_.threads.add_last_page(page, index_.schema);
    PageCursor cursor(page, index_.schema);
    std::uint32_t events = 0;
    while (cursor.next()) ++events;
    if (!cursor.at_end() || events != events_of(page.commit)) return false;
    if (events > 0) {
      index_.pages.push_back({page.base_ticks, static_cast<std::uint32_t>(block), page.lane,
                              page.sequence, page.commit});
    }
    return true;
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
  TraceIndex index_;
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

void read_page(const TraceFile& file, const TraceIndex& /*index*/, const PageEntry& entry,
               Page& page) {
  file.read(std::uint64_t{entry.block} * kPageBytes, &page, sizeof page);
}

TraceIndex index_trace(const TraceFile& file) {
  const std::uint64_t size = file.size();
  const std::uint64_t blocks = round_up(size, kPageBytes) / kPageBytes;
  const std::optional<FileHeader> header = read_header(file, 0);
  const bool is_flight = header && header->kind == FileKind::kFlight;
  const std::optional<FileHeader> trailer = is_flight ? std::nullopt : read_trailer(file, blocks);
  if (!header && !trailer) refuse_headless(file);

  const HeaderBlock block = read_header_block(file, trailer ? blocks - 1 : 0);
  Indexer indexer(file, block);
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
  const std::uint64_t found = indexer.add_pages(first, end, is_flight);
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
