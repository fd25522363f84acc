// Runs a workload inside a test.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <map>
#include <string>
#include <utility>

#include "collectors/moving/moving_collector.h"
#include "runtime/base/errors.h"
#include "tare/workload.h"
#include "tracers/null/null_tracer.h"

namespace tare::testing {

using SettingValues = std::map<std::string, std::string>;

// `moving`, with a count of its allocations and a fault that a test can turn on.
class WatchedCollector : public MovingCollector {
 public:
  using MovingCollector::MovingCollector;

  static inline std::atomic<std::uint64_t> allocations{0};
  // Unless 0, each thread drops one in this many of its stores to a null field.
  static inline int forgets_one_in = 0;

  class Mutator : public MovingCollector::Mutator {
   public:
    using MovingCollector::Mutator::Mutator;

    template <const Layout& kLayout>
    void* allocate(std::size_t bytes) {
      ++allocations;
      return MovingCollector::Mutator::allocate<kLayout>(bytes);
    }
    void store(void* holder, void** slot, void* value) noexcept {
      if (forgets_one_in != 0 && load(slot) == nullptr && ++stores_ % forgets_one_in == 0) return;
      MovingCollector::Mutator::store(holder, slot, value);
    }

   private:
    int stores_ = 0;
  };
};

// Keeps what the workload reports, and times nothing.
struct RecordedTrial {
  std::uint64_t operations = 0;
  std::uint64_t events = 0;
  std::map<std::string, std::uint64_t> checks;
  std::map<std::string, Metric> metrics;
  std::map<std::string, Series> series;
  std::size_t pauses = 0;
  std::uint64_t allocations = 0;  // By WatchedCollector, in the timed region.
};

class TrialRecorder final : public Trial {
 public:
  explicit TrialRecorder(RecordedTrial& into) : into_(into) {}

  void start_timing() override { WatchedCollector::allocations = 0; }
  void stop_timing(std::uint64_t operations, std::uint64_t events) override {
    into_.operations = operations;
    into_.events = events;
    into_.allocations = WatchedCollector::allocations;
  }
  void add_check(std::string_view name, std::uint64_t value) override {
    into_.checks[std::string(name)] = value;
  }
  void add_metric(Metric metric) override { into_.metrics[metric.name] = metric; }
  void add_series(Series series) override { into_.series[series.name] = series; }

 private:
  RecordedTrial& into_;
};

// The workload's smoke preset, changed by `values`. They may also set the moving collector's
// `period`: 1 moves everything at every allocation.
template <Workload W>
WorkloadConfig smoke_config(const SettingValues& values = {}, std::string input = {}) {
  std::vector<Parameter> parameters = W::describe().parameters;
  for (Parameter& parameter : parameters) {
    if (!parameter.smoke.empty()) parameter.value = parameter.smoke;
  }
  parameters.push_back(MovingCollector::parameters().front());
  // The workload sizes its warm-up from these two. The collector ignores them.
  if (W::describe().uses_heap) {
    parameters.push_back({.name = "headroom", .value = "100"});
    parameters.push_back({.name = "heap", .value = "none"});
  }
  parameters.push_back({.name = "budget", .value = "1MiB"});
  WorkloadConfig config{.settings = Settings(parameters), .input = std::move(input)};
  for (const auto& [name, value] : values) config.settings.set(name, value);
  return config;
}

template <Workload W, Tracer T = NullTracer, Collector C = MovingCollector>
RecordedTrial run_workload(const WorkloadConfig& config, std::uint64_t heap_limit_bytes = 0) {
  W workload(config);
  World world;
  T tracer(TracerConfig{config.settings.bytes("budget", 0, kMostBudgetBytes), config.settings});
  C collector(world,
              CollectorConfig{.heap_limit_bytes = heap_limit_bytes, .settings = config.settings});
  RecordedTrial recorded;
  TrialRecorder trial(recorded);
  workload.run(Plugins<T, C>{tracer, collector, world}, trial);
  recorded.pauses = world.pause_count();
  return recorded;
}

// A workload at a size that tests can afford: its smoke preset, changed by `size`, and then by each
// call's `changes`.
template <Workload W, Collector DefaultCollector = MovingCollector>
struct SmallWorkload {
  WorkloadConfig config(SettingValues changes = {}, std::string input = {}) const {
    changes.insert(size.begin(), size.end());
    return smoke_config<W>(changes, std::move(input));
  }

  template <Collector C = DefaultCollector, Tracer T = NullTracer>
  RecordedTrial run(const SettingValues& changes = {}, const std::string& input = {}) const {
    return run_workload<W, T, C>(config(changes, input));
  }

  RecordedTrial run_with_seed(std::uint64_t seed, const SettingValues& changes = {}) const {
    WorkloadConfig seeded = config(changes);
    seeded.seed = seed;
    return run_workload<W, NullTracer, DefaultCollector>(seeded);
  }

  // The cause and the fix with which the workload refuses to start, or "accepted".
  std::string refusal(const SettingValues& changes, const std::string& input = {}) const {
    try {
      const W workload(config(changes, input));
    } catch (const UsageError& error) {
      return error.what() + ("\n" + error.fix());
    }
    return "accepted";
  }

  // The two limits on the heap are percentages of the live size that the workload states.
  void expect_heap_needs(std::uint64_t enough_percent, std::uint64_t too_little_percent,
                         const SettingValues& changes = {}) const {
    const std::uint64_t live_bytes = W(config(changes)).memory_needs().live_bytes;
    const auto run_in = [&](std::uint64_t percent) {
      run_workload<W, NullTracer, DefaultCollector>(config(changes), live_bytes * percent / 100);
    };
    EXPECT_NO_THROW(run_in(enough_percent));
    EXPECT_THROW(run_in(too_little_percent), OutOfMemory);
  }

  void expect_to_catch_lost_stores(int one_in) const {
    WatchedCollector::forgets_one_in = one_in;
    EXPECT_THROW(run<WatchedCollector>(), CheckFailure);
    WatchedCollector::forgets_one_in = 0;
  }

  SettingValues size;
};

}  // namespace tare::testing
