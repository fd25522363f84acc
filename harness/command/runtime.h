// The table of the runtimes whose collector and heap tare can choose. Each is set up through the
// environment, which reaches it through any wrapper script, and each is then checked by its log.
//
// To add one, write a file such as go_runtime.cc, and list it in runtime.cc.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/command/invocation.h"
#include "runtime/base/paths.h"

namespace tare::command {

// The files in a repetition's scratch folder that receive the command's output.
inline constexpr const char* kOutputFile = "stdout";
inline constexpr const char* kErrorFile = "stderr";

struct Runtime {
  std::string_view name;  // As it stands in a sentence.
  Values collectors;      // Each with a summary.
  bool has_headroom = false;
  Strings out_of_memory;  // The command's output holds one of these if the heap ran out.

  // The environment variables to set. It may write files into `folder`.
  Values (*environment)(const RuntimeSettings&, const ScratchFolder& folder) = nullptr;
  // Whether this word of a command would override the settings.
  bool (*overrides)(const RuntimeSettings&, const std::string& word) = nullptr;
  // The files that hold its logs so far. Empty if no process of this runtime has started.
  Strings (*logs)(const ScratchFolder& folder) = nullptr;
  // Where its log starts in this line of the command's output, or npos. The command may have
  // written the start of a line of its own before it.
  std::size_t (*start_of_log)(std::string_view line) = nullptr;
  // Throws Failure if the logs show that the settings did not hold. It also runs after the command
  // has failed, when there may be no log.
  void (*check)(const RuntimeSettings&, const ScratchFolder& folder) = nullptr;
  std::string_view no_log_cause;
};

Runtime jvm_runtime();
Runtime go_runtime();
Runtime node_runtime();

// The text of node_preload.js.
std::string_view node_preload();

const std::vector<Runtime>& runtimes();

// The collector's runtime. With the default collector, any runtime that takes the other settings,
// as the command may be of any; and none if there are no other settings.
std::vector<const Runtime*> runtimes_for(const RuntimeSettings& settings);

// The value that this process has for the variable, with `more` after it.
std::string inherited_with(const char* variable, std::string_view separator, std::string_view more);

// Whether the command wrote `text` to its standard output or error.
bool has_printed(const ScratchFolder& folder, std::string_view text);

// The paths of the files in `folder` whose names start with `prefix`.
Strings files_starting_with(const ScratchFolder& folder, std::string_view prefix);

// The failure for a setting that did not take effect: "the heap was 64 MiB, not 1 GiB".
class Overridden : public Failure {
 public:
  Overridden(std::string_view what_happened, std::string_view likely_flag);
};

}  // namespace tare::command
