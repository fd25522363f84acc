// What one subject is made of, with the plug-ins' types erased. bind.h makes it from the types.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/subject/sinks.h"
#include "tare/workload.h"

namespace tare::subject {

class Repetition;

struct PluginInfo {
  std::string name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  bool non_temporal_stores = false;
  std::string (*unavailable)() = nullptr;  // Why a sink can't run here, or empty.
  std::vector<Trait> traits{};
};

struct SinkEntry {
  PluginInfo info;
  std::unique_ptr<AnySink> (*make)(const Settings&);
  bool needs_trace = false;
};

class AnyWorkload {
 public:
  virtual ~AnyWorkload() = default;
  virtual MemoryNeeds memory_needs() const = 0;
  // Why tare must skip the cell although its parameters are good; or empty.
  virtual std::string skip_reason() const { return {}; }
  virtual void run(const TracerConfig& tracer, const CollectorConfig& collector,
                   Repetition& repetition) = 0;
};

struct WorkloadEntry {
  std::string name;
  WorkloadInfo info;
  std::unique_ptr<AnyWorkload> (*make)(const WorkloadConfig&);
};

struct Definition {
  std::string compiler;
  std::string flags;
  PluginInfo tracer;
  TracerPromises tracer_promises;
  bool tracer_dumps = false;
  PluginInfo collector;
  CollectorPromises collector_promises;
  // Constructs and destroys both plug-ins. One that rejects its settings throws UsageError.
  void (*try_plugins)(const TracerConfig&, const CollectorConfig&) = nullptr;
  std::vector<SinkEntry> sinks;
  std::vector<WorkloadEntry> workloads;
  bool simulable = true;  // Whether Callgrind can count its timed region.
};

// A subject's main function, which follows the protocol of docs/formats.md. Returns the exit code.
int main(const Definition& definition, int argc, char** argv);

}  // namespace tare::subject
