// Finds the intact parts of a file that nothing is writing, and reports the damaged ones.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tracers/compact/reader/schema.h"
#include "tracers/compact/reader/thread_notes.h"
#include "tracers/compact/reader/trace_file.h"
#include "tracers/compact/reader/utc_clock.h"

namespace tare::compact {

struct PageEntry {
  std::uint64_t base_ticks;
  std::uint32_t block;  // Its offset in the file, in pages.
  std::uint32_t lane;
  std::uint32_t sequence;
  std::uint32_t commit;
  bool restored = false;  // It was recoded, and `block` is in TraceIndex::restored.
};

struct TraceIndex {
  FileHeader header;
  Schema schema;
  UtcClock clock;
  std::vector<PageEntry> pages;  // By lane, and in each the oldest first.
  Totals totals;
  ThreadNotes threads;
  TriggerCounts triggers;
  std::optional<TraceFile> restored;
};

// The header in that block, if it is intact and of a known version.
std::optional<FileHeader> read_header(const TraceFile& file, std::uint64_t block);

void read_page(const TraceFile& file, const TraceIndex& index, const PageEntry& entry, Page& page);

// Replaces a compressed file with a plain one. Throws UsageError if the file has no intact header
// of a known version.
TraceIndex index_trace(TraceFile& file);

}  // namespace tare::compact
