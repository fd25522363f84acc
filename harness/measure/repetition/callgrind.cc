#include "harness/measure/repetition/callgrind.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "harness/launch/protocol.h"
#include "harness/measure/repetition/callgrind_gaps.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

constexpr const char* kGeometry =
    "simulated by Callgrind: 32 KiB 8-way L1 caches, an 8 MiB 16-way last level, 64-byte lines, "
    "empty at the start and shared by all threads";
// KCachegrind's estimate.
constexpr double kCyclesPerL1Miss = 10;
constexpr double kCyclesPerLastLevelMiss = 100;

// The words after "KEY" on the last line that starts with it.
Strings last_line_of(std::string_view profile, std::string_view key) {
  std::size_t start = profile.rfind(fmt::format("\n{}", key));
  if (start == std::string_view::npos && !profile.starts_with(key)) return {};
  start = (start == std::string_view::npos ? 0 : start + 1) + key.size();
  return split_words(profile.substr(start, profile.find('\n', start) - start));
}

Metric simulated_counter(const MetricInfo& row, double value, std::string note = kGeometry) {
  Metric metric = row.of(value);
  metric.source = Source::kSimulated;
  metric.note = std::move(note);
  metric.samples = {value};
  return metric;
}

}  // namespace

Strings callgrind_command(const std::string& valgrind, const std::string& profile_path) {
  std::string pattern;  // Valgrind expands "%p" and the like.
  for (const char letter : profile_path) pattern.append(letter == '%' ? 2 : 1, letter);
  // The user's own tunables stay. Ours come last, because glibc takes a name's last setting.
  const char* inherited = std::getenv("GLIBC_TUNABLES");
  const std::string tunables = inherited != nullptr ? std::string(inherited) + ":" : "";
  return {"/usr/bin/env",
          "GLIBC_TUNABLES=" + tunables + TARE_SIMULATOR_TUNABLES,
          valgrind,
          "--command-line-only=yes",  // No .valgrindrc.
          "--tool=callgrind",
          "--quiet",
          "--vgdb=no",
          "--fair-sched=yes",
          "--instr-atstart=no",
          "--cache-sim=yes",
          "--I1=32768,8,64",
          "--D1=32768,8,64",
          "--LL=8388608,16,64",
          "--callgrind-out-file=" + pattern};
}

std::vector<Metric> parse_callgrind(std::string_view profile) {
  const Strings events = last_line_of(profile, "events:");
  const Strings totals = last_line_of(profile, "totals:");
  if (totals.empty()) throw launch::ProtocolError("Callgrind's profile has no totals");
  const auto sum = [&](const Strings& names) {
    double total = 0;
    for (const std::string& name : names) {
      const auto at =
          static_cast<std::size_t>(std::find(events.begin(), events.end(), name) - events.begin());
      if (at == events.size())
        throw launch::ProtocolError("Callgrind's profile has no event " + name);
      // Callgrind leaves out the zeros at the end of the line.
      const auto count = parse_count(at < totals.size() ? totals[at] : "0");
      if (!count) throw launch::ProtocolError("Callgrind's profile has a bad total for " + name);
      total += static_cast<double>(*count);
    }
    return total;
  };
  const double instructions = sum({"Ir"});
  if (instructions == 0) {
    throw launch::ProtocolError(
        "Callgrind counted nothing: the subject never started its instrumentation");
  }
  const double last_level = sum({"ILmr", "DLmr", "DLmw"});
  const double cycles = instructions + kCyclesPerL1Miss * sum({"I1mr", "D1mr", "D1mw"}) +
                        kCyclesPerLastLevelMiss * last_level;
  std::vector<Metric> metrics{
      simulated_counter(metrics::kCacheMisses, last_level),
      simulated_counter(metrics::kL1dMisses, sum({"D1mr", "D1mw"})),
      simulated_counter(metrics::kInstructions, instructions),
      simulated_counter(
          metrics::kCycles, cycles,
          fmt::format("estimated as instructions + {} × L1 misses + {} × last-level misses, {}",
                      kCyclesPerL1Miss, kCyclesPerLastLevelMiss, kGeometry))};
  add_note(metrics, system_call_note(profile, instructions));
  return metrics;
}

Strings callgrind_command_for_tree(const std::string& valgrind, const ScratchFolder& folder) {
  Strings words = callgrind_command(valgrind, folder / "callgrind.");
  words.back() += "%p";
  words.insert(words.end(), {"--instr-atstart=yes", "--trace-children=yes"});
  return words;
}

std::vector<Metric> parse_callgrind_of_tree(const ScratchFolder& folder) {
  std::vector<Metric> sums;
  for (const std::string& name : folder_entries(folder.path())) {
    const std::string profile = read_file(folder / name, kGiB);
    if (profile.empty()) continue;  // That process was killed.
    std::vector<Metric> own = parse_callgrind(profile);
    for (std::size_t at = 0; at < sums.size(); ++at) {
      own[at].value = own[at].value.value_or(0) + sums[at].value.value_or(0);
      own[at].samples = {own[at].value.value_or(0)};
    }
    sums = std::move(own);
  }
  if (sums.empty()) throw launch::ProtocolError("no profile was written");
  return sums;
}

void add_note(std::vector<Metric>& simulated, const std::string& note) {
  if (note.empty()) return;
  for (Metric& metric : simulated) metric.note += "; " + note;
}

std::vector<Metric> unsimulated_counters(const std::string& reason) {
  std::vector<Metric> metrics;
  metrics.reserve(kSimulableCounters.size());
  for (const MetricInfo& row : kSimulableCounters) {
    metrics.emplace_back(row.missing(reason)).source = OpenEnum<Source>("");
  }
  return metrics;
}

void withhold_unmodelled(const PlannedCell& planned, std::vector<Metric>& simulated) {
  const launch::Description* subject =
      planned.subject != nullptr ? planned.subject->description() : nullptr;
  if (subject == nullptr) return;
  const launch::Promise declared{"non_temporal_stores", true};
  for (const launch::PluginDescription* plugin :
       {&subject->tracer, &subject->collector,
        results::find(subject->probes, planned.cell.probes)}) {
    if (plugin == nullptr ||
        std::count(plugin->promises.begin(), plugin->promises.end(), declared) == 0)
      continue;
    for (Metric& metric : simulated) {
      if (metric.name == metrics::kInstructions || !metric.value) continue;
      metric.value.reset();
      metric.samples.clear();
      metric.note.clear();
      metric.reason = fmt::format(
          "{} uses non-temporal stores, which Callgrind models as ordinary ones: it needs a PMU",
          plugin->name);
    }
  }
}

}  // namespace tare::measure
