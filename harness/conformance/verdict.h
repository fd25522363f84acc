// How a check's process reports to the process that started it. It writes status lines to standard
// output, as "tare-check WORD TEXT", with a vertical tab for each newline of the text. Other lines
// are the plug-in's own, and are ignored.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/strings.h"

namespace tare::conformance {

enum class CheckStatus : std::uint8_t { kPass, kFail, kSkip, kStage, kObserve };

std::string status_line(CheckStatus status, std::string_view text);

// How a check's process ended.
struct ProcessEnd {
  bool exited_well = false;
  std::string how;     // "exited with code 3", "timed out after 20 s"...
  std::string errors;  // The end of its standard error.
  Strings leftovers;   // The names of the processes that outlived it.
};

struct Verdict {
  CheckStatus result = CheckStatus::kFail;  // kPass, kFail or kSkip.
  std::string detail;
};

// Any failure line makes the verdict a failure. A skip needs a skip line and a clean exit. A pass
// needs a pass line, a clean exit and no leftover processes.
Verdict judge(std::string_view output, const ProcessEnd& ending);

// The promises that a check needs, as its suite lists them, that aren't among `made`.
Strings missing_promises(const Strings& followed, const Strings& made);

}  // namespace tare::conformance
