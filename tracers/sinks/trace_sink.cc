#include "tracers/sinks/trace_sink.h"

#include <unistd.h>

namespace tare {
namespace {

std::atomic<std::uint64_t> trace_sinks_made{0};

}  // namespace

// Only its own thread uses it until the sink is detached, which orders everything after.
struct alignas(kCacheLineBytes) TraceSink::Thread {
  // The thread's exit and the tracer's end may both call it, in either order.
  void drop_writer() noexcept {
    const std::lock_guard lock(dropping);
    writer.reset();
  }

  std::unique_ptr<SinkTracer::Writer> writer;
  std::uint32_t id = 0;
  HitCounts hits{};
  std::mutex dropping;
};

// Lets a thread destroy its own writer as it exits.
struct TraceSink::Departure {
  ~Departure() {
    if (thread != nullptr) thread->drop_writer();
    serial = 0;
    departed = true;
  }

  std::shared_ptr<Thread> thread;

  // Of the calling thread, and free of the guard that a destructor would need.
  static inline constinit thread_local std::uint64_t serial = 0;
  static inline constinit thread_local Thread* current = nullptr;
  static inline constinit thread_local bool departed = false;
};

TraceSink::TraceSink(const Settings& /*settings*/) : serial_(++trace_sinks_made) {}

void TraceSink::use_tracer(SinkTracer* tracer) {
  const std::lock_guard lock(mutex_);
  for (const auto& thread : threads_) thread->drop_writer();
  tracer_ = tracer;
}

void TraceSink::on_probe(const ProbeHit& hit) noexcept {
  if (Departure::serial != serial_) [[unlikely]] {
    Departure::current = attach_this_thread();
    Departure::serial = serial_;
  }
  Thread* thread = Departure::current;
  if (thread == nullptr) return;
  const auto probe = static_cast<std::uint8_t>(hit.probe);
  ++thread->hits[probe];
  thread->writer->emit({probe, thread->id, hit.arguments[0], hit.arguments[1]});
}

TraceSink::Thread* TraceSink::attach_this_thread() noexcept {
  try {
    const auto thread = std::make_shared<Thread>();
    thread->id = static_cast<std::uint32_t>(gettid());
    thread->writer = tracer_->attach_thread();
    {
      const std::lock_guard lock(mutex_);
      threads_.push_back(thread);
    }
    // Made after the tracer's own thread-locals, and so destroyed before them. A hit from a still
    // later destructor leaves its writer to use_tracer.
    if (!Departure::departed) {
      thread_local Departure departure;
      departure.thread = thread;
    }
    return thread.get();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    return nullptr;
  }
}

HitCounts TraceSink::counts() const noexcept {
  const std::lock_guard lock(mutex_);
  HitCounts all{};
  for (const auto& thread : threads_) {
    for (std::size_t probe = 0; probe < all.size(); ++probe) all[probe] += thread->hits[probe];
  }
  return all;
}

void TraceSink::finish() const {
  if (failure_) std::rethrow_exception(failure_);
}

void TraceSink::report(std::vector<Metric>& metrics) const {
  metrics.push_back(hits_metric(counts()));
}

void TraceSink::report(std::vector<Series>& series) const {
  series.push_back(hits_series(counts()));
}

}  // namespace tare
