#include "tracers/compact/reader/ordering.h"

#include <algorithm>
#include <deque>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "tracers/compact/reader/page_cursor.h"

namespace tare::compact {

// Gives the events of sorted streams by rising key(); the earlier stream goes first in a tie.
template <class Stream>
class Merger {
 public:
  explicit Merger(std::deque<Stream> streams) : streams_(std::move(streams)) {
    for (std::size_t at = 0; at < streams_.size(); ++at) {
      if (streams_[at].next()) heads_.push_back({streams_[at].key(), at, &streams_[at]});
    }
    std::sort(heads_.begin(), heads_.end());  // Which makes it a heap.
  }

  // Null at the end. The event is valid until the next call.
  const RawEvent* next() {
    if (std::exchange(started_, true) && !heads_.empty()) advance();
    return heads_.empty() ? nullptr : &heads_.front().stream->event();
  }

 private:
  struct Head {
    std::uint64_t key;
    std::size_t rank;
    Stream* stream;

    bool operator<(const Head& other) const {
      return std::tie(key, rank) < std::tie(other.key, other.rank);
    }
  };

  // Replaces the top of the heap in one pass, where the standard library would take two.
  void advance() {
    Head head = heads_.front();
    if (head.stream->next()) {
      head.key = head.stream->key();
    } else {
      head = heads_.back();
      heads_.pop_back();
      if (heads_.empty()) return;
    }
    std::size_t at = 0;
    for (std::size_t child = 1; child < heads_.size(); child = 2 * at + 1) {
      if (child + 1 < heads_.size() && heads_[child + 1] < heads_[child]) ++child;
      if (head < heads_[child]) break;
      heads_[std::exchange(at, child)] = heads_[child];
    }
    heads_[at] = head;
  }

  std::deque<Stream> streams_;
  std::vector<Head> heads_;  // A heap, with the least first.
  bool started_ = false;
};

// The events of one lane's pages, or else the pinned events.
class LaneStream {
 public:
  LaneStream(const TraceFile& file, const TraceIndex& index, std::span<const PageEntry> pages,
             std::span<const KeptEvent> pinned = {})
      : file_(file), index_(index), pages_(pages), pinned_(pinned) {}

  std::uint64_t key() const { return event().ticks; }
  const RawEvent& event() const { return cursor_.event(); }

  bool next() {
    while (!cursor_.next()) {
      if (!pinned_.empty()) {
        cursor_ = PageCursor(pinned_.front().event());
        pinned_ = pinned_.subspan(1);
        return true;
      }
      if (pages_.empty()) return false;
      read_page(file_, index_, pages_.front(), page_);
      pages_ = pages_.subspan(1);
      // A writer on a CPU can add to the old page after another has read the time for the new one.
      cursor_ = PageCursor(page_, index_.schema, key());
    }
    return true;
  }

 private:
  const TraceFile& file_;
  const TraceIndex& index_;
  std::span<const PageEntry> pages_;
  std::span<const KeptEvent> pinned_;
  Page page_{};
  PageCursor cursor_;
};

namespace {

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

struct EventsByTime::Lanes : Merger<LaneStream> {
  using Merger::Merger;
};

EventsByTime::EventsByTime(const TraceFile& file, const TraceIndex& index) {
  std::deque<LaneStream> lanes;
  lanes.emplace_back(file, index, std::span<const PageEntry>(), index.threads.pinned());
  for (auto first = index.pages.begin(); first != index.pages.end();) {
    const auto end = std::find_if(first, index.pages.end(),
                                  [&](const PageEntry& page) { return page.lane != first->lane; });
    lanes.emplace_back(file, index, std::span(first, end));
    first = end;
  }
  lanes_ = std::make_unique<Lanes>(std::move(lanes));
}

EventsByTime::~EventsByTime() = default;

const RawEvent* EventsByTime::next() { return lanes_->next(); }

void group_by_key(const TraceFile& file, const TraceIndex& index,
                  FunctionRef<std::uint64_t(const RawEvent&)> key_of, std::size_t memory_bytes,
                  RawVisitor visit) {
  SortBuffer buffer(memory_bytes);
  std::optional<TraceFile> spill;
  std::deque<RunStream> runs;
  for (EventsByTime events(file, index); const RawEvent* event = events.next();) {
    buffer.add({key_of(*event), *event});
    if (!buffer.full()) continue;
    if (!spill) spill = TraceFile::temporary(file.name());
    write_run(buffer, *spill, runs);
  }
  if (!spill) return buffer.drain([&](const std::byte* at) { visit(keyed_at(at).event); });
  write_run(buffer, *spill, runs);
  for (Merger merger(std::move(runs)); const RawEvent* event = merger.next();) visit(*event);
}

}  // namespace tare::compact
