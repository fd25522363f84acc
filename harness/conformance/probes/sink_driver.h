// Takes a sink through its life cycle as a subject does, and lets a check see each hit that it
// gets.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "harness/conformance/probes/plugin.h"
#include "runtime/base/function_ref.h"

namespace tare::conformance::probes {

std::string_view name_of(Probe probe);
std::uint32_t this_thread_id();
// Fires the probe as the runtime would, with as many of the arguments as it takes.
void fire(const ProbeHit& hit);
// A hit of that probe, with 0 for the arguments that the probe doesn't take.
ProbeHit hit_of(std::size_t probe, std::uint64_t first, std::uint64_t second);
// Waits for another thread, and fails if it takes half of a check's time.
void await(FunctionRef<bool()> has_happened, std::string_view what);

// Keeps the events that a tracing sink emits.
class RecordingTracer final : public SinkTracer {
 public:
  std::unique_ptr<Writer> attach_thread() override;

  std::mutex mutex;  // Guards `events`.
  std::vector<events::ProbeFired> events;
  std::atomic<int> live_writers{0};
  // Events from a thread that did not attach the writer.
  std::atomic<int> emits_by_other_threads{0};
};

class SinkDriver {
 public:
  // Called on the thread that hit the probe, just before the sink.
  using Tap = std::function<void(const ProbeHit&)>;

  // Makes the sink and prepares it.
  explicit SinkDriver(const SinkPlugin& plugin, Tap tap = {});

  void start_timing();
  void stop_timing();
  // stop_timing and finish detach by themselves, so few checks need this.
  void detach() { attachment_.reset(); }
  // Stops timing if need be, and fails unless the report is well formed.
  SinkReport finish();

  bool covers_whole_run() const { return contains(plugin_.promises, "whole_run"); }
  ErasedSink& sink() { return *sink_; }
  RecordingTracer& tracer() { return tracer_; }

 private:
  void attach();

  const SinkPlugin& plugin_;
  Tap tap_;
  RecordingTracer tracer_;
  std::unique_ptr<ErasedSink> sink_;
  std::shared_ptr<void> attachment_;
  bool is_timing_ = false;
};

// Skips the check if the sink lacks the calls that it needs. That happens when a check is tried
// although the sink doesn't promise it.
void need(const SinkPlugin& plugin, std::string_view promise);

}  // namespace tare::conformance::probes
