#include "harness/command/runtime.h"

#include <fmt/core.h>

#include <cstdlib>

#include "harness/command/output.h"
#include "reports/formats/text.h"

namespace tare::command {

const std::vector<Runtime>& runtimes() {
  static const std::vector<Runtime> kAll{jvm_runtime(), go_runtime(), node_runtime()};
  return kAll;
}

std::vector<const Runtime*> runtimes_for(const RuntimeSettings& settings) {
  std::vector<const Runtime*> found;
  for (const Runtime& runtime : runtimes()) {
    const bool takes_limits =
        settings.headroom_percent ? runtime.has_headroom : settings.heap_bytes.has_value();
    if (settings.collector == kDefaultCollector
            ? takes_limits
            : results::find(runtime.collectors, settings.collector) != nullptr) {
      found.push_back(&runtime);
    }
  }
  return found;
}

std::string inherited_with(const char* variable, std::string_view separator,
                           std::string_view more) {
  const char* value = std::getenv(variable);
  return reports::join_nonempty({value != nullptr ? value : "", std::string(more)}, separator);
}

bool has_printed(const ScratchFolder& folder, std::string_view text) {
  return file_has(folder / kOutputFile, text) || file_has(folder / kErrorFile, text);
}

Strings files_starting_with(const ScratchFolder& folder, std::string_view prefix) {
  Strings paths;
  for (const std::string& name : folder_entries(folder.path())) {
    if (name.starts_with(prefix)) paths.push_back(folder / name);
  }
  return paths;
}

Overridden::Overridden(std::string_view what_happened, std::string_view likely_flag)
    : Failure(fmt::format("the command overrides tare's setting: {}. Remove {} from the command, "
                          "its scripts or its environment",
                          what_happened, likely_flag)) {}

}  // namespace tare::command
