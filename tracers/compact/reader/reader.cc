#include "tracers/compact/reader/reader.h"

#include <sys/mman.h>

#include <array>
#include <cstring>
#include <unordered_map>

#include "runtime/base/units.h"
#include "tracers/compact/dump.h"
#include "tracers/compact/module_base.h"
#include "tracers/compact/reader/ordering.h"
#include "tracers/compact/reader/trace_index.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

constexpr std::size_t kGroupingBytes = 16 * kMiB;
constexpr std::uint64_t kNoGroup = ~std::uint64_t{0};

// Replaces a flight file that is being written with a dump of it, and says whether it did.
bool snapshot_if_running(TraceFile& file) {
  const std::optional<FileHeader> header = read_header(file, 0);
  if (!header || header->kind != FileKind::kFlight || !file.has_writer()) return false;
  const std::size_t size = header->dictionary_capacity + (1 + header->page_count) * kPageBytes;
  if (file.size() < size) return false;
  TraceFile copy = TraceFile::temporary(file.name());
  void* live = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.fd(), 0);
  if (live == MAP_FAILED) file.fail("map");
  const bool copied =
      write_dump(*static_cast<const HeaderBlock*>(live), Writers::kAnotherProcess, copy.fd());
  {
    const KeepErrno keep;
    munmap(live, size);
  }
  if (!copied) copy.fail("write a temporary file");
  file = std::move(copy);
  return true;
}

Origin origin_of(const FileHeader& header, bool running) {
  if (running) return Origin::kRunning;
  if (header.kind == FileKind::kDump) return Origin::kDump;
  return (header.flags & kClosedFlag) != 0 ? Origin::kClosed : Origin::kCrashed;
}

}  // namespace

struct Reader::State {
  State(TraceFile still_file, bool running)
      : file(std::move(still_file)), index(index_trace(file)) {
    const FileHeader& header = index.header;
    info = {.module = {header.name.data(), strnlen(header.name.data(), header.name.size())},
            .pid = header.pid,
            .version = header.version,
            .layout = header.layout,
            .resolution_ns = header.resolution_ns,
            .origin = origin_of(header, running),
            .frozen = (header.flags & kFrozenFlag) != 0};
  }

  TraceFile file;
  TraceIndex index;
  TraceInfo info;
};

Reader::Reader(const std::string& path) {
  TraceFile file = TraceFile::open(path);
  const bool running = snapshot_if_running(file);
  state_ = std::make_unique<State>(std::move(file), running);
}

Reader::Reader(const ModuleBase& module) {
  TraceFile file = TraceFile::temporary("the trace");
  if (!module.dump(file.fd())) file.fail("write a temporary file");
  state_ = std::make_unique<State>(std::move(file), true);
}

Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

const TraceInfo& Reader::info() const noexcept { return state_->info; }
const Totals& Reader::totals() const noexcept { return state_->index.totals; }
std::span<const Source> Reader::sources() const noexcept { return state_->index.schema.sources(); }
std::span<const std::string> Reader::clients() const noexcept {
  return state_->index.schema.clients();
}

void Reader::read(Order order, RecordVisitor visit) const {
  const TraceIndex& index = state_->index;
  std::array<Value, kMaxFields> values;
  Record record;
  const auto deliver = [&](const RawEvent& event) {
    index.schema.decode(event, values, record);
    record.utc_ns = index.clock.utc_ns(event.ticks);
    visit(record);
  };
  if (order == Order::kByTime) return merge_by_time(state_->file, index, deliver);

  // The groups of unnumbered clients, by name.
  std::unordered_map<std::string, std::uint64_t> unnumbered;
  const auto group_of = [&](const RawEvent& event) -> std::uint64_t {
    if (order == Order::kByClient) {
      index.schema.decode(event, values, record);
      if (record.client != kUnnumberedClient) return record.client != 0 ? record.client : kNoGroup;
      const std::uint64_t next = kUnnumberedClient + unnumbered.size();
      return unnumbered.try_emplace(std::string(record.client_name), next).first->second;
    }
    const Context grouped = order == Order::kByTask ? Context::kTask : Context::kCpu;
    return event.context == grouped ? event.context_id : kNoGroup;
  };
  group_by_key(state_->file, index, group_of, kGroupingBytes, deliver);
}

}  // namespace tare::compact
