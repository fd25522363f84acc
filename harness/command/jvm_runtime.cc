// HotSpot, from Java 9 on. It reads JAVA_TOOL_OPTIONS before its command line, which therefore
// wins.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "harness/command/jvm_collectors.h"
#include "harness/command/output.h"
#include "harness/command/runtime.h"
#include "reports/import/logs.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::command {
namespace {

// The JVM rounds its limit up to whole regions, and to a least size.
constexpr double kMostRoundingBytes = 8 * kMiB;
constexpr double kMostRoundingShare = 0.03;

Values jvm_environment(const RuntimeSettings& settings, const ScratchFolder& folder) {
  // Only gc+stats tells of Shenandoah's stalls. Without the exit, a server that has run out of
  // memory limps on.
  std::string options = fmt::format(
      R"('-Xlog:gc,gc+init,gc+heap+coops,gc+phases{}:file="{}":uptime,level,tags:filecount=0')"
      " -XX:+ExitOnOutOfMemoryError",
      contains({"shenandoah", kDefaultCollector}, settings.collector) ? ",gc+stats" : "",
      folder / "jvm-%p.log");
  for (const JvmCollector& collector : kJvmCollectors) {
    if (settings.collector == collector.name) options += fmt::format(" {}", collector.flag);
  }
  if (settings.heap_bytes) options += fmt::format(" -Xmx{}", *settings.heap_bytes);
  return {{"JAVA_TOOL_OPTIONS", inherited_with("JAVA_TOOL_OPTIONS", " ", options)}};
}

bool jvm_overrides(const RuntimeSettings& settings, const std::string& word) {
  if (word.starts_with("-Xmx") || word.starts_with("-XX:MaxHeapSize=")) {
    return settings.heap_bytes.has_value();
  }
  return settings.collector != kDefaultCollector &&
         std::ranges::any_of(kJvmCollectors, [&](const JvmCollector& collector) {
           return word == collector.flag && settings.collector != collector.name;
         });
}

Strings jvm_logs(const ScratchFolder& folder) {
  Strings logs = files_starting_with(folder, "jvm-");
  std::erase_if(logs, [](const std::string& log) { return !file_has(log, "Using "); });
  return logs;
}

void check_jvm(const RuntimeSettings& settings, const ScratchFolder& folder) {
  if (has_printed(folder, "Multiple garbage collectors selected") ||
      has_printed(folder, "Conflicting collector combinations")) {
    throw Overridden("it chooses another collector", "-XX:+Use...GC");
  }
  if (settings.heap_bytes && (has_printed(folder, "larger value than the maximum heap size") ||
                              has_printed(folder, "Incompatible minimum and maximum heap sizes"))) {
    throw Overridden("it starts with a larger heap than the limit", "-Xms");
  }
  if (has_printed(folder, "Unrecognized option: -Xlog"))
    throw Failure("tare needs Java 9 or later");
  // A script may start small JVMs with settings of their own. The busiest is the program.
  const Strings logs = jvm_logs(folder);
  if (logs.empty()) return;
  import::LineReader lines(std::ranges::max(logs, {}, [](const std::string& log) {
    return std::pair(count_lines_with(log, "GC("), std::filesystem::last_write_time(log));
  }));
  const results::Cell log = import::read_log(lines, {}, [] {}).cell;
  if (settings.collector != kDefaultCollector && log.collector != "jvm-" + settings.collector) {
    throw Overridden(fmt::format("the collector was {}, not {}", log.collector, settings.collector),
                     "-XX:+Use...GC");
  }
  const std::optional<double> limit = reports::value_of(log, metrics::kHeapLimitBytes);
  if (!settings.heap_bytes || !limit) return;
  const auto asked = static_cast<double>(*settings.heap_bytes);
  if (*limit < asked - kMiB ||
      *limit > asked + std::max(kMostRoundingBytes, kMostRoundingShare * asked)) {
    throw Overridden(fmt::format("the heap's limit was {}, not {}",
                                 format_bytes(static_cast<std::uint64_t>(*limit)),
                                 format_bytes(*settings.heap_bytes)),
                     "-Xmx");
  }
}

}  // namespace

Runtime jvm_runtime() {
  Runtime runtime{
      .name = "the JVM",
      .out_of_memory = {"java.lang.OutOfMemoryError", "Too small maximum heap",
                        "Too small initial heap", "GC triggered before VM initialization",
                        "Java heap too small"},
      .environment = jvm_environment,
      .overrides = jvm_overrides,
      .logs = jvm_logs,
      .start_of_log =
          [](std::string_view line) { return line.find("Picked up JAVA_TOOL_OPTIONS"); },
      .check = check_jvm,
      .no_log_cause = "it starts no JVM, or it clears JAVA_TOOL_OPTIONS or passes -Xlog:disable"};
  for (const JvmCollector& collector : kJvmCollectors) {
    runtime.collectors.push_back({collector.name, collector.summary});
  }
  return runtime;
}

}  // namespace tare::command
