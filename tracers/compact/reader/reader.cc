#include "tracers/compact/reader/reader.h"

#include <array>
#include <cstring>
#include <unordered_map>

#include "runtime/base/units.h"
#include "tracers/compact/dump.h"
#include "tracers/compact/module_base.h"
#include "tracers/compact/reader/message.h"
#include "tracers/compact/reader/ordering.h"
#include "tracers/compact/reader/trace_index.h"
#include "tracers/compact/recorder.h"

namespace tare::compact {
namespace {

constexpr std::size_t kGroupingBytes = 16 * kMiB;
constexpr std::uint64_t kNoGroup = ~std::uint64_t{0};

// Replaces a flight file that is being written with a dump of it, and says whether it did.
bool snapshot_if_running(TraceFile& file) {
  const std::optional<FileHeader> header = read_header(file, 0);
  if (!header || header->kind != FileKind::kFlight || !file.has_writer()) return false;
  HeaderBlock block;
  file.read(0, &block, sizeof block);
  const std::size_t size = flight_file_bytes(block);
  if (file.size() < size) return false;
  TraceFile copy = TraceFile::temporary(file.name());
  const FileMapping live(file, size);
  const DumpPlan plan{Packing::kPlain, Writers::kAnotherProcess,
                      std::min(block.note_groups, kMostNoteGroups)};
  if (!write_dump(*static_cast<const HeaderBlock*>(live.data()), plan, copy.fd())) {
    copy.fail("write a temporary file");
  }
  file = std::move(copy);
  return true;
}

Origin origin_of(const FileHeader& header) {
  if (header.kind == FileKind::kDump) return Origin::kDump;
  return (header.flags & kClosedFlag) != 0 ? Origin::kClosed : Origin::kCrashed;
}

}  // namespace

class RecordDecoder {
 public:
  explicit RecordDecoder(const TraceIndex& index) : index_(index) {}

  // The record is valid until the next call.
  const Record& operator()(const RawEvent& event) {
    index_.schema.decode(event, values_, record_);
    record_.utc_ns = index_.clock.utc_ns(event.ticks);
    return record_;
  }

 private:
  const TraceIndex& index_;
  std::array<Value, kMaxFields> values_;
  Record record_;
};

struct Reader::State {
  State(TraceFile still_file, std::optional<Origin> origin)
      : file(std::move(still_file)), index(index_trace(file)) {
    const FileHeader& header = index.header;
    info = {.module = {header.name.data(), strnlen(header.name.data(), header.name.size())},
            .pid = header.pid,
            .version = header.version,
            .layout = header.layout,
            .resolution_ns = header.resolution_ns,
            .origin = origin.value_or(origin_of(header)),
            .frozen = (header.flags & kFrozenFlag) != 0,
            .triggers = index.triggers,
            .recording_until_utc_ns = index.clock.dump_utc_ns()};
  }

  TraceFile file;
  TraceIndex index;
  TraceInfo info;
};

Reader::Reader(const std::string& path) : Reader(TraceFile::open(path)) {}

Reader::Reader(TraceFile file) {
  const bool running = snapshot_if_running(file);
  state_ = std::make_unique<State>(std::move(file),
                                   running ? std::optional(Origin::kRunning) : std::nullopt);
}

Reader::Reader(const ModuleBase& module) {
  TraceFile file = TraceFile::temporary("the trace");
  if (!module.recorder_->dump({.packing = Packing::kPlain}, file.fd()))
    file.fail("write a temporary file");
  state_ = std::make_unique<State>(std::move(file), Origin::kRunning);
}

Reader::Reader(TraceFile file, Origin origin)
    : state_(std::make_unique<State>(std::move(file), origin)) {}

Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

const TraceInfo& Reader::info() const noexcept { return state_->info; }
const Totals& Reader::totals() const noexcept { return state_->index.totals; }
std::span<const Source> Reader::sources() const noexcept { return state_->index.schema.sources(); }
std::span<const std::string> Reader::clients() const noexcept {
  return state_->index.schema.clients();
}

std::vector<ThreadInfo> Reader::threads() const {
  std::vector<ThreadInfo> threads;
  RecordDecoder decode(state_->index);
  for (const auto& [lane, noted] : state_->index.threads.by_lane()) {
    ThreadInfo& thread = threads.emplace_back(noted.info);
    for (const KeptEvent& entry : noted.entries) {
      const Record& record = decode(entry.event());
      thread.open_scopes.push_back({.task = record.context_id, .utc_ns = record.utc_ns});
      append_message(thread.open_scopes.back().name, record);
    }
  }
  return threads;
}

void Reader::rename_source(std::uint32_t index, std::string_view message, std::string file,
                           std::uint32_t line) {
  state_->index.schema.rename(index, message, std::move(file), line);
}

struct Reader::Cursor::Position {
  Position(const TraceFile& file, const TraceIndex& index) : events(file, index), decode(index) {}

  EventsByTime events;
  RecordDecoder decode;
};

Reader::Cursor::Cursor(std::unique_ptr<Position> position) : position_(std::move(position)) {}
Reader::Cursor::Cursor(Cursor&&) noexcept = default;
Reader::Cursor& Reader::Cursor::operator=(Cursor&&) noexcept = default;
Reader::Cursor::~Cursor() = default;

const Record* Reader::Cursor::next() {
  const RawEvent* const event = position_->events.next();
  return event != nullptr ? &position_->decode(*event) : nullptr;
}

Reader::Cursor Reader::cursor() const {
  return Cursor(std::make_unique<Cursor::Position>(state_->file, state_->index));
}

void Reader::read(Order order, RecordVisitor visit) const {
  if (order == Order::kByTime) {
    for (Cursor events = cursor(); const Record* record = events.next();) visit(*record);
    return;
  }

  RecordDecoder decode(state_->index);
  // The groups of unnumbered clients, by name.
  std::unordered_map<std::string, std::uint64_t> unnumbered;
  const auto group_of = [&](const RawEvent& event) -> std::uint64_t {
    if (order == Order::kByClient) {
      const Record& record = decode(event);
      if (record.client != kUnnumberedClient) return record.client != 0 ? record.client : kNoGroup;
      const std::uint64_t next = kUnnumberedClient + unnumbered.size();
      return unnumbered.try_emplace(std::string(record.client_name), next).first->second;
    }
    const Context grouped = order == Order::kByTask ? Context::kTask : Context::kCpu;
    return event.context == grouped ? event.context_id : kNoGroup;
  };
  group_by_key(state_->file, state_->index, group_of, kGroupingBytes,
               [&](const RawEvent& event) { visit(decode(event)); });
}

}  // namespace tare::compact
