// Node. NODE_OPTIONS refuses --trace-gc, so it loads node_preload.js, which turns the log on.
#include <fmt/core.h>

#include <algorithm>

#include "harness/command/runtime.h"
#include "reports/formats/json.h"
#include "reports/import/scanner.h"
#include "runtime/base/files.h"
#include "runtime/base/integers.h"
#include "runtime/base/units.h"

namespace tare::command {
namespace {

constexpr const char* kV8Summary = "V8's collector: it is generational, and marks concurrently";

std::uint64_t old_space_mib(std::uint64_t heap_bytes) {
  return std::max<std::uint64_t>(heap_bytes / kMiB, 1);
}

Values node_environment(const RuntimeSettings& settings, const ScratchFolder& folder) {
  const std::string preload = folder / "preload.cjs";
  write_file_atomically(preload, node_preload());
  // NODE_OPTIONS quotes a word as JSON does.
  std::string options = "--require " + Json(preload).dump();
  if (settings.heap_bytes) {
    options += fmt::format(" --max-old-space-size={}", old_space_mib(*settings.heap_bytes));
  }
  return {{"NODE_OPTIONS", inherited_with("NODE_OPTIONS", " ", options)}};
}

bool node_overrides(const RuntimeSettings& settings, const std::string& word) {
  return settings.heap_bytes &&
         (word.starts_with("--max-old-space-size") || word.starts_with("--max_old_space_size"));
}

Strings node_logs(const ScratchFolder& folder) {
  if (files_starting_with(folder, "node-limit-").empty()) return {};
  Strings logs = files_starting_with(folder, "node-log-");
  logs.push_back(folder / kOutputFile);
  return logs;
}

// "[PID:0xISOLATE]   TIME ms: ..."
std::size_t start_of_node_log(std::string_view line) {
  const std::size_t isolate = line.rfind(":0x", line.find(" ms: "));
  const bool is_log = isolate != std::string_view::npos && import::has(line, ") MB, ");
  return is_log ? line.rfind('[', isolate) : std::string_view::npos;
}

void check_node(const RuntimeSettings& settings, const ScratchFolder& folder) {
  if (!settings.heap_bytes) return;
  for (const std::string& path : files_starting_with(folder, "node-limit-")) {
    const std::string limit_mib = read_file(path, kKiB);
    if (parse_integer(limit_mib) == old_space_mib(*settings.heap_bytes)) continue;
    throw Overridden(fmt::format("the old generation's limit was {}, not {} MiB",
                                 limit_mib.empty() ? "Node's own" : limit_mib + " MiB",
                                 old_space_mib(*settings.heap_bytes)),
                     "--max-old-space-size");
  }
}

}  // namespace

Runtime node_runtime() {
  return {.name = "Node",
          .collectors = {{"v8", kV8Summary}, {"node", kV8Summary}},
          .out_of_memory = {"JavaScript heap out of memory", "Fatal JavaScript out of memory",
                            "Fatal javascript OOM"},
          .environment = node_environment,
          .overrides = node_overrides,
          .logs = node_logs,
          .start_of_log = start_of_node_log,
          .check = check_node,
          .no_log_cause = "it starts no Node, or it clears NODE_OPTIONS"};
}

}  // namespace tare::command
