// The documents of the subject protocol (docs/formats.md), as plain data.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "reports/model/results.h"
#include "runtime/base/settings.h"
#include "runtime/base/strings.h"

namespace tare::launch {

// A document that breaks the protocol. The message gives the place and the cause.
class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct SubjectEntry {
  std::string tracer;
  std::string collector;
  std::string program;
  bool is_builder = false;  // Then `program` builds the subject, and prints its path.
  Strings sources;          // An outside project's files that went into it.
};

struct Unavailable {
  std::string kind;
  std::string name;
  std::string install;
  bool needs_rebuild = true;  // Of tare, after installing it.
};

// A program that runs the conformance suite on a plug-in.
struct ConformanceProgram {
  std::string kind;  // "tracer", "collector" or "probes".
  std::string name;
  std::string program;
  Strings sources;
};

struct PluginName {
  std::string kind;  // As above, or "workload".
  std::string name;

  bool operator==(const PluginName&) const = default;
};

// What a sentence calls a plug-in of that kind.
inline std::string noun_for(const std::string& kind) {
  return kind == "probes" ? "probe sink" : kind;
}

struct Manifest {
  std::string tare_version;    // Empty if it doesn't say.
  bool is_supplement = false;  // It holds only an outside project's part, and no baselines.
  Strings shapes;              // The events that tare_add_events added.
  std::vector<SubjectEntry> subjects;
  std::vector<ConformanceProgram> conformance;
  std::vector<Unavailable> unavailable;
  std::vector<PluginName> built_in;
  std::vector<PluginName> outside;
};

using Promise = results::Named<std::variant<bool, double, std::string>>;

// A tracer, a collector or a probe sink.
struct PluginDescription {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::string unavailable;  // Why a sink can't run here; empty if it can.
  std::vector<Promise> promises;
  bool dumps = false;        // A tracer that takes --trace.
  bool needs_trace = false;  // A sink that writes to the tracer.
  Strings traits;
};

struct WorkloadDescription {
  std::string name;
  std::string family;
  std::string summary;
  std::string input;
  std::string default_tracer;
  std::vector<Parameter> parameters;
  Strings work_parameters;  // Those that set how much work is timed.
  Strings traits;
};

struct Description {
  std::string compiler;
  std::string flags;
  PluginDescription tracer;
  PluginDescription collector;
  std::vector<PluginDescription> probes;
  std::vector<WorkloadDescription> workloads;
  bool simulable = true;  // Under Callgrind.
};

// One run of a subject. Only the status, reason, checks, metrics and series are filled in.
using Repetition = results::Cell;

// Each throws ProtocolError.
Manifest parse_manifest(std::string_view text);
Description parse_description(std::string_view text);
std::uint64_t parse_memory_bytes(std::string_view text);
std::string parse_skip(std::string_view text);
Repetition parse_result(std::string_view text);

}  // namespace tare::launch
