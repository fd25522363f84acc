#include "harness/subject/cell.h"

#include <fmt/format.h>

#include "harness/subject/repetition.h"
#include "runtime/base/errors.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::subject {
namespace {

constexpr std::uint64_t kLargestHeapBytes = 1024 * kGiB;

template <class Entry, class NameOf>
const Entry& find_named(const std::vector<Entry>& entries, std::string_view kind,
                        std::string_view wanted, NameOf name_of) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) {
    if (name_of(entry) == wanted) return entry;
    names.emplace_back(name_of(entry));
  }
  throw unknown_name("", kind, wanted, names);
}

const SinkEntry& chosen_sink(const Definition& definition, const Arguments& arguments) {
  if (arguments.probes != kNoProbes) require_probes();
  return find_named(definition.sinks, "probe sink", arguments.probes,
                    [](const SinkEntry& sink) -> std::string_view { return sink.info.name; });
}

Settings default_settings(const Definition& definition,
                          const std::vector<const WorkloadEntry*>& workloads,
                          const Arguments& arguments) {
  std::vector<Parameter> all;
  const auto append = [&](const std::vector<Parameter>& some) {
    all.insert(all.end(), some.begin(), some.end());
  };
  for (const WorkloadEntry* workload : workloads) append(parameters_of(*workload));
  append(definition.tracer.parameters);
  append(definition.collector.parameters);
  append(chosen_sink(definition, arguments).info.parameters);
  return Settings(all);
}

Settings settings_for(const Definition& definition, const WorkloadEntry& workload,
                      const Arguments& arguments) {
  Settings settings = default_settings(definition, {&workload}, arguments);
  for (const auto& [name, value] : arguments.settings) {
    if (settings.has(name)) settings.set(name, value);  // If not, another workload declares it.
  }
  return settings;
}

std::unique_ptr<AnyWorkload> make_workload(const WorkloadEntry& workload, const Settings& settings,
                                           const Arguments& arguments) {
  if (!arguments.input.empty() && workload.info.input.empty()) {
    throw UsageError(fmt::format("workload '{}' takes no input", workload.name), "drop --input");
  }
  return workload.make({settings, arguments.seed, arguments.input});
}

std::uint64_t heap_limit_bytes(const std::string& text, std::uint64_t live_bytes) {
  if (text == "none") return 0;
  std::optional<std::uint64_t> bytes = parse_bytes(text);
  if (text.ends_with('x')) {
    const auto factor = parse_number(text.substr(0, text.size() - 1));
    if (factor && *factor <= 1000) {
      bytes = static_cast<std::uint64_t>(*factor * static_cast<double>(live_bytes));
    }
  }
  if (bytes && *bytes > 0 && *bytes <= kLargestHeapBytes) return *bytes;
  throw UsageError(
      fmt::format("parameter 'heap' cannot be '{}'", text),
      "it takes a size up to 1 TiB like 512MiB, a multiple of the live size like 2.5x, or none; "
      "tare run also takes min, and its multiples like 2min");
}

CollectorConfig collector_config(const WorkloadEntry& workload, const Settings& settings,
                                 const MemoryNeeds& needs) {
  CollectorConfig config{.settings = settings};
  if (workload.info.uses_heap) {
    config.headroom_percent = static_cast<unsigned>(settings.count("headroom", 1, 10'000));
    config.heap_limit_bytes = heap_limit_bytes(settings.text("heap"), needs.live_bytes);
  }
  config.idle_ns = 0;  // No timer may put a collection into a measurement.
  return config;
}

// Prepares the sink, and returns the processes that it started, such as bpftrace. The counters
// leave those out, as cpu_ns does.
std::vector<pid_t> prepare_and_list_tools(AnySink& sink) {
  const std::vector<pid_t> earlier = counters::child_processes();
  sink.prepare();
  std::vector<pid_t> tools = counters::child_processes();
  for (const pid_t child : earlier) std::erase(tools, child);
  return tools;
}

}  // namespace

std::vector<Parameter> parameters_of(const WorkloadEntry& workload) {
  std::vector<Parameter> parameters = workload.info.parameters;
  const auto add_unless_declared = [&](Parameter parameter) {
    if (!Settings(parameters).has(parameter.name)) parameters.push_back(std::move(parameter));
  };
  if (workload.info.uses_heap) {
    add_unless_declared({"headroom", "percent that the heap may exceed the live data by", "100"});
    add_unless_declared({"heap",
                         "a fixed limit in place of headroom: 512MiB, 2.5x the live size, min to "
                         "find the smallest, or 2min",
                         "none"});
  }
  add_unless_declared({"budget", "memory for the trace, over all threads and CPUs", "4MiB"});
  return parameters;
}

std::vector<const WorkloadEntry*> chosen_workloads(const Definition& definition,
                                                   const Arguments& arguments) {
  std::vector<const WorkloadEntry*> chosen;
  if (arguments.workload.empty()) {
    for (const WorkloadEntry& workload : definition.workloads) chosen.push_back(&workload);
  } else {
    chosen.push_back(
        &find_named(definition.workloads, "workload", arguments.workload,
                    [](const WorkloadEntry& entry) -> std::string_view { return entry.name; }));
  }
  Settings known = default_settings(definition, chosen, arguments);
  for (const auto& [name, value] : arguments.settings) known.set(name, value);
  return chosen;
}

Cell::Cell(const Definition& definition, const WorkloadEntry& workload, const Arguments& arguments)
    : definition_(definition),
      settings_(settings_for(definition, workload, arguments)),
      tracer_{settings_.bytes("budget", kLeastBudgetBytes, kMostBudgetBytes), settings_},
      counters_(counters::encode_all(arguments.counters)),
      sink_(chosen_sink(definition, arguments).make(settings_)),
      workload_(make_workload(workload, settings_, arguments)),
      collector_(collector_config(workload, settings_, workload_->memory_needs())),
      trace_path_(arguments.trace) {
  if (!trace_path_.empty() && !definition.tracer_dumps) {
    throw UsageError(
        fmt::format("the tracer '{}' cannot write a compact dump", definition.tracer.name),
        "drop --trace, or use a subject of compact");
  }
}

std::uint64_t Cell::validate() const {
  definition_.try_plugins(tracer_, collector_);
  const MemoryNeeds needs = workload_->memory_needs();
  // With no limit, the heap is taken as a quarter more than its goal, for size classes, side
  // tables and overshoot.
  const std::uint64_t heap_bytes =
      collector_.heap_limit_bytes != 0
          ? collector_.heap_limit_bytes
          : needs.live_bytes / 80 * (100 + collector_.headroom_percent);
  return heap_bytes + needs.other_bytes + tracer_.budget_bytes;
}

std::string Cell::skip_reason() const {
  // The figures would be mistaken for those of a limited heap.
  if (collector_.heap_limit_bytes != 0 && !definition_.collector_promises.heap_limit) {
    return "heap is set, and the collector does not promise heap_limit";
  }
  return workload_->skip_reason();
}

CellResult Cell::run() {
  try {
    Repetition repetition(counters_, *sink_, prepare_and_list_tools(*sink_));
    repetition.set_trace_path(trace_path_);
    repetition.add_metric(metrics::kBudgetBytes.of(tracer_.budget_bytes));
    if (collector_.heap_limit_bytes != 0) {
      repetition.add_metric(metrics::kHeapLimitBytes.of(collector_.heap_limit_bytes));
    }
    workload_->run(tracer_, collector_, repetition);
    return repetition.finish();
  } catch (const OutOfMemory& error) {
    const std::uint64_t limit = collector_.heap_limit_bytes;
    return {results::Status::kOutOfMemory,
            limit == 0 ? error.what()
                       : fmt::format("the heap's limit of {} was too small", format_bytes(limit))};
  } catch (const CheckFailure& error) {
    return {results::Status::kFailed, fmt::format("check failed: {}", error.what())};
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    return {results::Status::kFailed, error.what()};
  }
}

}  // namespace tare::subject
