// The probe sink contract. A sink is chosen at run time, and attached for the timed region.
#pragma once

#include <concepts>
#include <memory>
#include <string_view>

#include "runtime/base/settings.h"
#include "runtime/probes/probes.h"
#include "tare/catalogue.h"
#include "tare/metrics.h"

namespace tare {

// Everything but the constructor and kSummary is optional. In order of calling:
//
//   static std::string unavailable();  // Why it can't run here, or empty. Its cells are skipped.
//   void prepare();                    // Before the plug-ins and counters exist. May be slow.
//   void start_timing();
//   void on_probe(const ProbeHit& hit) noexcept;
//   void stop_timing();                // Every call of on_probe has returned.
//   void finish();                     // The plug-ins are gone, and report() is next. May be slow.
//
// on_probe is called on the thread that hit the probe, by several at once, perhaps on a fiber's
// small stack and perhaps while the world is stopped. It must not touch the collected heap, nor
// wait for a mutator. Without it the sink raises no semaphore. With `static constexpr bool
// kWholeRun = true`, it is called from prepare to finish, and so hears the workload's set-up too.
// With `kCountsHits` likewise, it promises that its metric probe_hits is every hit in that time.
template <class S>
concept ProbeSink = std::constructible_from<S, const Settings&> && requires {
  { S::kSummary } -> std::convertible_to<std::string_view>;
};

template <class S>
concept ListeningProbeSink =
    ProbeSink<S> && requires(S sink, const ProbeHit hit) { sink.on_probe(hit); };

// The subject's tracer, whichever it is.
class SinkTracer {
 public:
  // Belongs to the thread that attached.
  class Writer {
   public:
    virtual ~Writer() = default;
    // In CPU context, which leaves the thread's current task alone.
    virtual void emit(const events::ProbeFired& event) noexcept = 0;
  };

  virtual ~SinkTracer() = default;
  virtual std::unique_ptr<Writer> attach_thread() = 0;
};

// Such a sink needs a tracer that records. use_tracer is called before start_timing, and again
// with null just before the tracer goes, when the sink must destroy the writers that it still has.
template <class S>
concept TracingProbeSink =
    ListeningProbeSink<S> && S::kNeedsTrace && requires(S sink, SinkTracer* tracer) {
      sink.use_tracer(tracer);
      // Called after stop_timing. The tracer must account for these events too.
      { sink.traced_events() } -> std::same_as<std::uint64_t>;
    };

}  // namespace tare
