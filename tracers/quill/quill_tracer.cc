#include "tracers/quill/quill_tracer.h"

#include <quill/Backend.h>
#include <quill/Frontend.h>
#include <quill/sinks/Sink.h>

#include <bit>
#include <charconv>
#include <map>

#include "runtime/base/units.h"

namespace tare {
namespace quill_peer {
namespace {

using Frontend = quill::FrontendImpl<Options>;

constexpr std::uint32_t kTransitEvents = 8;  // How many events the backend holds for each thread.

// Quill maps twice a queue's capacity, in whole pages.
std::int64_t bytes_of_this_thread() {
  using quill::detail::TransitEvent;
  return static_cast<std::int64_t>(2 * std::uint64_t{Options::initial_queue_capacity} + 4 * kKiB +
                                   kTransitEvents *
                                       (sizeof(TransitEvent) + sizeof(TransitEvent::FormatBuffer)));
}

class RingSink final : public quill::Sink {
 public:
  void write_log(const quill::MacroMetadata* metadata, std::uint64_t timestamp,
                 std::string_view thread_id, std::string_view /*thread_name*/,
                 const std::string& /*process_id*/, std::string_view /*logger_name*/,
                 quill::LogLevel /*level*/, std::string_view /*level_name*/,
                 std::string_view /*level_code*/,
                 const std::vector<std::pair<std::string, std::string>>* /*named_arguments*/,
                 std::string_view message, std::string_view /*statement*/) override {
    const auto& site = *static_cast<const Site*>(metadata);
    auto thread = context_ids_.find(thread_id);
    if (thread == context_ids_.end()) thread = context_ids_.emplace(thread_id, Ids{}).first;
    std::uint32_t& context_id = thread->second[static_cast<std::size_t>(site.context)];
    if (site.event == nullptr) {
      std::from_chars(message.data(), message.data() + message.size(), context_id);
      return;
    }
    message.remove_suffix(1);
    ring.load(std::memory_order_acquire)
        ->append({.utc_ns = timestamp,
                  .context_id = context_id,
                  .event = site.event->id,
                  .on_cpu = site.context == TraceContext::kCpu},
                 message);
  }
  void flush_sink() override {}

  std::atomic<MessageRing*> ring{nullptr};  // The current tracer's ring.

 private:
  using Ids = std::array<std::uint32_t, 2>;
  std::map<std::string, Ids, std::less<>> context_ids_;  // By thread.
};

// Quill's backend can be started only once in a process, so it outlives the tracer.
struct Backend {
  static Backend& instance() {
    static Backend backend;
    return backend;
  }

  Backend() {
    quill::BackendOptions options;
    options.transit_event_buffer_initial_capacity = kTransitEvents;
    options.transit_events_hard_limit = kTransitEvents;
    options.transit_events_soft_limit = 1;
    options.log_timestamp_ordering_grace_period = {};
    options.rdtsc_resync_interval = std::chrono::hours(24 * 365);
    options.check_printable_char = {};
    options.error_notifier = [](const std::string& message) {
      if (message.find("blocking occurrences") != std::string::npos) return;
      std::fprintf(stderr, "%s\n", message.c_str());
    };
    quill::Backend::start(options);
    sink = std::static_pointer_cast<RingSink>(Frontend::create_or_get_sink<RingSink>("ring"));
    logger = Frontend::create_or_get_logger(
        "tare", sink,
        quill::PatternFormatterOptions("", "%S", quill::Timezone::GmtTime,
                                       /*add_metadata_to_multi_line_logs=*/false));
  }

  std::shared_ptr<RingSink> sink;
  Logger* logger;
};

}  // namespace
}  // namespace quill_peer

QuillTracer::Writer::Writer(QuillTracer& tracer)
    : logger_(*quill_peer::Backend::instance().logger), tracer_(tracer) {
  tracer.make_queue(tracer.writers_++);
  tracer.ring_.yield_to_queues(quill_peer::bytes_of_this_thread());
}

QuillTracer::Writer::~Writer() {
  tracer_.ring_.yield_to_queues(-quill_peer::bytes_of_this_thread());
  --tracer_.writers_;
}

void QuillTracer::Writer::tell(TraceContext context, std::uint32_t context_id) noexcept {
  static constexpr std::array kSites{quill_peer::Site("{}", nullptr, TraceContext::kTask),
                                     quill_peer::Site("{}", nullptr, TraceContext::kCpu)};
  const auto index = static_cast<std::size_t>(context);
  quill_peer::told_ids[index] = context_id;
  logger_.log_statement<false, false>(quill::LogLevel::None, &kSites[index], context_id);
}

QuillTracer::QuillTracer(const TracerConfig& config)
    : budget_bytes_(config.budget_bytes), ring_(config.budget_bytes) {
  quill_peer::Backend::instance().sink->ring = &ring_;
  flush();  // The backend calibrates its clock at the first message.
}

QuillTracer::~QuillTracer() { flush(); }

// The number of threads isn't known in advance, so each new thread gets a smaller queue.
void QuillTracer::make_queue(std::uint64_t threads_with_queues) const {
  std::uint32_t& capacity = quill_peer::Options::initial_queue_capacity;
  if (capacity != 0) return;
  capacity = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(std::bit_floor(budget_bytes_ / (32 * (threads_with_queues + 1))),
                                2 * kKiB, quill::FrontendOptions::initial_queue_capacity));
  quill_peer::Frontend::preallocate();
}

void QuillTracer::flush() const {
  make_queue(writers_);
  quill_peer::Backend::instance().logger->flush_log();
}

TraceTotals QuillTracer::read_back(TraceVisitor visit) {
  flush();
  return ring_.read_back(visit);
}

}  // namespace tare
