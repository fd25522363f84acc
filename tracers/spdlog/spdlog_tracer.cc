// spdlog has no notion of a task or an event type. But every slot of its ring has room for a source
// location and a level, which carry them for free: the function is the event's name, the line is
// the task or the CPU, and the level says which.
#include "tracers/spdlog/spdlog_tracer.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/sink.h>

#include <algorithm>

#include "tracers/support/message.h"
#include "tracers/support/record_sorter.h"

namespace tare {
namespace {

constexpr auto kTaskLevel = spdlog::level::debug;
constexpr auto kCpuLevel = spdlog::level::trace;
constexpr std::size_t kSlotBytes = sizeof(spdlog::details::log_msg_buffer);

class DumpSink final : public spdlog::sinks::sink {
 public:
  explicit DumpSink(TickScale& scale) : scale_(scale) {}

  void log(const spdlog::details::log_msg& message) override {
    // spdlog puts a banner before and after a dump.
    if (message.level != kTaskLevel && message.level != kCpuLevel) return;
    const std::string_view text(message.payload.data(), message.payload.size());
    const auto* event =
        std::find_if(events::kCatalogue.begin(), events::kCatalogue.end(),
                     [&](const EventInfo* info) { return info->name == message.source.funcname; });
    if (event == events::kCatalogue.end() || !parse_message(**event, text, fields_)) {
      all_parsed = false;  // Not thrown, because spdlog would swallow an exception.
      return;
    }
    records.add({*event, fields_, scale_.to_utc_ns(message.time.time_since_epoch().count()),
                 message.level == kTaskLevel ? TraceContext::kTask : TraceContext::kCpu,
                 static_cast<std::uint32_t>(message.source.line)});
    occupied_bytes += kSlotBytes + (text.size() > inline_bytes_ ? text.size() : 0);
  }
  void flush() override {}
  void set_pattern(const std::string& /*pattern*/) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}

  RecordSorter records;
  std::uint64_t occupied_bytes = 0;
  bool all_parsed = true;

 private:
  TickScale& scale_;
  std::vector<FieldValue> fields_;
  std::size_t inline_bytes_ = spdlog::memory_buf_t().capacity();
};

}  // namespace

void SpdlogTracer::Writer::log(const EventInfo& event, TraceContext context,
                               std::uint32_t context_id, std::string_view message) noexcept {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a name is a whole string literal.
  const spdlog::source_loc source{"", static_cast<int>(context_id), event.name.data()};
  logger_.log(spdlog::log_clock::time_point(spdlog::log_clock::duration(read_clock())), source,
              context == TraceContext::kTask ? kTaskLevel : kCpuLevel, message);
}

// The logger's name is empty because it is copied into every slot.
SpdlogTracer::SpdlogTracer(const TracerConfig& config)
    : logger_(std::make_unique<spdlog::logger>("")) {
  logger_->enable_backtrace(config.budget_bytes / kSlotBytes - 1);  // spdlog keeps one slot empty.
}

SpdlogTracer::~SpdlogTracer() = default;

TraceTotals SpdlogTracer::read_back(TraceVisitor visit) {
  const auto sink = std::make_shared<DumpSink>(scale_);
  spdlog::logger copy(*logger_);  // A copy, because a dump empties the ring.
  copy.sinks().push_back(sink);
  copy.dump_backtrace();
  if (!sink->all_parsed) throw std::runtime_error("spdlog holds a message that no event made");
  sink->records.visit_oldest_first(visit);
  return {.occupied_bytes = sink->occupied_bytes};
}

}  // namespace tare
