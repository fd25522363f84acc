// Compiles workloads against one tracer and one collector. The main file that CMake generates for
// each subject is a list of these calls.
#pragma once

#include <memory>
#include <utility>

#include "harness/subject/definition.h"
#include "harness/subject/repetition.h"

namespace tare::subject {

template <class Plugin>
PluginInfo plugin_info(std::string name) {
  PluginInfo info{std::move(name), Plugin::kSummary};
  if constexpr (requires { Plugin::parameters(); }) info.parameters = Plugin::parameters();
  if constexpr (requires { Plugin::kNonTemporalStores; }) {
    info.non_temporal_stores = Plugin::kNonTemporalStores;
  }
  if constexpr (requires { Plugin::unavailable(); }) info.unavailable = Plugin::unavailable;
  // Checked by type, as a plug-in may have a kTraits that means something else.
  if constexpr (requires {
                  { Plugin::kTraits[0] } -> std::convertible_to<Trait>;
                }) {
    info.traits.assign(Plugin::kTraits.begin(), Plugin::kTraits.end());
  }
  return info;
}

template <class Plugin>
void report_plugin(const Plugin& plugin, Trial& trial) {
  if constexpr (requires(std::vector<Metric>& metrics) { plugin.report(metrics); }) {
    std::vector<Metric> metrics;
    plugin.report(metrics);
    for (Metric& metric : metrics) trial.add_metric(std::move(metric));
  }
  if constexpr (requires(std::vector<Series>& series) { plugin.report(series); }) {
    std::vector<Series> all;
    plugin.report(all);
    for (Series& series : all) trial.add_series(std::move(series));
  }
}

template <Workload W, Tracer T, Collector C>
class BoundWorkload final : public AnyWorkload {
 public:
  explicit BoundWorkload(const WorkloadConfig& config) : workload_(config) {}

  MemoryNeeds memory_needs() const override { return workload_.memory_needs(); }

  void run(const TracerConfig& tracer_config, const CollectorConfig& collector_config,
           Repetition& repetition) override {
    T tracer = [&] {
      const counters::ActingForTracer acting;
      return T(tracer_config);
    }();
    const TracerLoan loan(tracer, repetition.sink());
    C collector(repetition.world(), collector_config);
    repetition.tell_of_timing(tracer);
    repetition.tell_of_timing(collector);
    workload_.run(Plugins<T, C>{tracer, collector, repetition.world()}, repetition);
    if constexpr (T::kPromises.records) {
      repetition.add_trace([&](TraceVisitor visit) { return tracer.read_back(visit); },
                           tracer_config);
    }
    if constexpr (DumpingTracer<T>) {
      if (!repetition.trace_path().empty()) tracer.write_dump(repetition.trace_path());
    }
    report_plugin(tracer, repetition);
    report_plugin(collector, repetition);
  }

 private:
  W workload_;
};

template <ProbeSink S>
SinkEntry sink_entry(std::string name) {
  SinkEntry entry{plugin_info<S>(std::move(name)),
                  [](const Settings& settings) -> std::unique_ptr<AnySink> {
                    return std::make_unique<BoundSink<S>>(settings);
                  }};
  if constexpr (requires { S::kNeedsTrace; }) entry.needs_trace = S::kNeedsTrace;
  return entry;
}

template <Tracer T, Collector C>
struct Subject : Definition {
  Subject(std::string tracer_name, std::string collector_name) {
    tracer = plugin_info<T>(std::move(tracer_name));
    tracer_promises = T::kPromises;
    tracer_dumps = DumpingTracer<T>;
    collector = plugin_info<C>(std::move(collector_name));
    collector_promises = C::kPromises;
    try_plugins = [](const TracerConfig& tracer_config, const CollectorConfig& collector_config) {
      const auto world = std::make_unique<World>();
      [[maybe_unused]] const T tried_tracer(tracer_config);
      [[maybe_unused]] const C tried_collector(*world, collector_config);
    };
  }

  template <Workload W>
  void add_workload(std::string name) {
    workloads.push_back({std::move(name), W::describe(),
                         [](const WorkloadConfig& config) -> std::unique_ptr<AnyWorkload> {
                           return std::make_unique<BoundWorkload<W, T, C>>(config);
                         }});
  }

  template <ProbeSink S>
  void add_probe_sink(std::string name) {
    sinks.push_back(sink_entry<S>(std::move(name)));
  }
};

}  // namespace tare::subject
