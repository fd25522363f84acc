#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "harness/counters/counters.h"
#include "harness/subject/cell_result.h"
#include "harness/subject/definition.h"

namespace tare::subject {

// Measures one run of a workload. Make it before the plug-ins, so that the counters follow their
// threads.
class Repetition final : public Trial {
 public:
  // `tools` are the processes that the sink has started, which are not counted.
  Repetition(const std::vector<counters::Encoding>& counters, AnySink& sink,
             std::vector<pid_t> tools = {});

  void start_timing() override;
  void stop_timing(std::uint64_t operations, std::uint64_t events) override;
  void add_check(std::string_view name, std::uint64_t value) override;
  void add_metric(Metric metric) override;
  void add_series(Series series) override;

  // Calls the plug-in's start_timing() and stop_timing(), if it has them, around the timed region.
  template <class Plugin>
  void tell_of_timing(Plugin& plugin) {
    if constexpr (requires { plugin.start_timing(); }) {
      before_timing_.emplace_back([&plugin] { plugin.start_timing(); });
      after_timing_.emplace_back([&plugin] { plugin.stop_timing(); });
    }
  }

  AnySink& sink() noexcept { return sink_; }
  World& world() noexcept { return *world_; }

  // The file for the tracer's dump; empty if no dump is wanted.
  const std::string& trace_path() const noexcept { return trace_path_; }
  void set_trace_path(std::string path) { trace_path_ = std::move(path); }

  // Reads the trace back, and adds the metrics of its size and its losses. Throws CheckFailure if
  // the events kept, lost and aged out add up to fewer than the timed region emitted.
  void add_trace(FunctionRef<TraceTotals(TraceVisitor)> read_back, const TracerConfig& config);

  // Throws CheckFailure if the workload timed nothing, or gave no checksum.
  CellResult finish();

 private:
  counters::Counters counters_;
  AnySink& sink_;
  std::vector<std::function<void()>> before_timing_, after_timing_;
  std::unique_ptr<World> world_ = std::make_unique<World>(PauseHistory::kAll);
  std::uint64_t start_ns_ = 0;
  std::uint64_t start_cpu_ns_ = 0;
  std::uint64_t stop_ns_ = 0;
  std::uint64_t timed_events_ = 0;
  std::string trace_path_;
  CellResult outcome_;
};

}  // namespace tare::subject
