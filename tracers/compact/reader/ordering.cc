#include "tracers/compact/reader/ordering.h"

#include <algorithm>
#include <deque>
#include <queue>
#include <span>
#include <vector>

#include "tracers/compact/reader/page_cursor.h"

namespace tare::compact {
namespace {

// Visits the items of sorted streams by rising key(); the earlier stream goes first in a tie.
template <class Stream>
void merge_streams(std::deque<Stream>& streams, const auto& visit) {
  using Head = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (std::size_t at = 0; at < streams.size(); ++at) {
    if (streams[at].next()) heads.emplace(streams[at].key(), at);
  }
  while (!heads.empty()) {
    const std::size_t at = heads.top().second;
    heads.pop();
    Stream& stream = streams[at];
    const Head rival = heads.empty() ? Head(~0ULL, ~0ULL) : heads.top();
    bool more = false;
    do {
      visit(stream.event());
      more = stream.next();
    } while (more && Head(stream.key(), at) < rival);
    if (more) heads.emplace(stream.key(), at);
  }
}

class LaneStream {
 public:
  LaneStream(const TraceFile& file, const Schema& schema, std::span<const PageEntry> pages)
      : file_(file), schema_(schema), pages_(pages) {}

  std::uint64_t key() const { return event().ticks; }
  const RawEvent& event() const { return cursor_.event(); }

  bool next() {
    while (!cursor_.next()) {
      if (pages_.empty()) return false;
      file_.read(std::uint64_t{pages_.front().block} * kPageBytes, &page_, sizeof page_);
      pages_ = pages_.subspan(1);
      // A writer on a CPU can add to the old page after another has read the time for the new one.
      cursor_ = PageCursor(page_, schema_, key());
    }
    return true;
  }

 private:
  const TraceFile& file_;
  const Schema& schema_;
  std::span<const PageEntry> pages_;
  Page page_{};
  PageCursor cursor_;
};

// An event with its sort key, as it is buffered. Its payload follows.
struct Keyed {
  std::uint64_t key;
  RawEvent event;
};

Keyed keyed_at(const std::byte* at) {
  auto keyed = get<Keyed>(at);
  keyed.event.payload = at + sizeof keyed;
  return keyed;
}

// Sorts events in memory.
class SortBuffer {
 public:
  explicit SortBuffer(std::size_t memory_bytes) : capacity_(memory_bytes / 4 * 3) {
    bytes_.reserve(capacity_ + kPageBytes);
    order_.reserve(capacity_ / sizeof(Keyed) + 1);
  }

  bool full() const { return bytes_.size() >= capacity_; }

  void add(const Keyed& keyed) {
    order_.emplace_back(keyed.key, bytes_.size());
    const auto head = std::as_bytes(std::span(&keyed, 1));
    bytes_.insert(bytes_.end(), head.begin(), head.end());
    bytes_.insert(bytes_.end(), keyed.event.payload,
                  keyed.event.payload + keyed.event.payload_bytes);
  }

  // Calls visit(start) for each Keyed in order, and empties the buffer.
  void drain(const auto& visit) {
    std::sort(order_.begin(), order_.end());
    constexpr std::size_t kAhead = 8;
    for (std::size_t at = 0; at < order_.size(); ++at) {
      if (at + kAhead < order_.size()) __builtin_prefetch(&bytes_[order_[at + kAhead].second]);
      visit(&bytes_[order_[at].second]);
    }
    order_.clear();
    bytes_.clear();
  }

 private:
  std::size_t capacity_;
  std::vector<std::byte> bytes_;
  std::vector<std::pair<std::uint64_t, std::size_t>> order_;
};

// Events that were sorted and written to a file.
class RunStream {
 public:
  RunStream(const TraceFile& file, std::uint64_t start, std::uint64_t end)
      : file_(file), offset_(start), end_(end) {}

  std::uint64_t key() const { return current_.key; }
  const RawEvent& event() const { return current_.event; }

  bool next() {
    if (offset_ == end_) return false;
    if (window_at_ + sizeof(Keyed) + kPageBytes > window_.size()) {
      file_.read(offset_, window_.data(), window_.size());
      window_at_ = 0;
    }
    current_ = keyed_at(&window_[window_at_]);
    const std::size_t size = sizeof(Keyed) + current_.event.payload_bytes;
    window_at_ += size;
    offset_ += size;
    return true;
  }

 private:
  const TraceFile& file_;
  std::uint64_t offset_;
  std::uint64_t end_;
  std::array<std::byte, 4 * kPageBytes> window_{};
  std::size_t window_at_ = window_.size();
  Keyed current_{};
};

void write_run(SortBuffer& buffer, const TraceFile& file, std::deque<RunStream>& runs) {
  const std::uint64_t start = file.size();
  std::vector<std::byte> batch;
  buffer.drain([&](const std::byte* at) {
    batch.insert(batch.end(), at, at + sizeof(Keyed) + keyed_at(at).event.payload_bytes);
    if (batch.size() < 16 * kPageBytes) return;
    file.append(batch.data(), batch.size());
    batch.clear();
  });
  file.append(batch.data(), batch.size());
  runs.emplace_back(file, start, file.size());
}

}  // namespace

void merge_by_time(const TraceFile& file, const TraceIndex& index, RawVisitor visit) {
  std::deque<LaneStream> lanes;
  for (auto first = index.pages.begin(); first != index.pages.end();) {
    const auto end = std::find_if(first, index.pages.end(),
                                  [&](const PageEntry& page) { return page.lane != first->lane; });
    lanes.emplace_back(file, index.schema, std::span(first, end));
    first = end;
  }
  merge_streams(lanes, visit);
}

void group_by_key(const TraceFile& file, const TraceIndex& index,
                  FunctionRef<std::uint64_t(const RawEvent&)> key_of, std::size_t memory_bytes,
                  RawVisitor visit) {
  SortBuffer buffer(memory_bytes);
  std::optional<TraceFile> spill;
  std::deque<RunStream> runs;
  merge_by_time(file, index, [&](const RawEvent& event) {
    buffer.add({key_of(event), event});
    if (!buffer.full()) return;
    if (!spill) spill = TraceFile::temporary(file.name());
    write_run(buffer, *spill, runs);
  });
  if (!spill) return buffer.drain([&](const std::byte* at) { visit(keyed_at(at).event); });
  write_run(buffer, *spill, runs);
  merge_streams(runs, visit);
}

}  // namespace tare::compact
