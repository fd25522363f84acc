// What a check's process says on standard output, for whoever started it. Each saying is a line,
// "tare-check WORD TEXT", with a vertical tab for each newline of the text. Other lines are the
// plug-in's own, and mean nothing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/strings.h"

namespace tare::conformance {

enum class Saying : std::uint8_t { kPass, kFail, kSkip, kStage, kObserve };

std::string spell(Saying saying, std::string_view text);

// How a check's process ended.
struct Fate {
  bool exited_well = false;
  std::string how;     // "exited with code 3", "timed out after 20 s"...
  std::string errors;  // The end of its standard error.
  Strings leftovers;   // The names of the processes that outlived it.
};

struct Verdict {
  Saying result = Saying::kFail;  // kPass, kFail or kSkip.
  std::string detail;
};

// A pass takes the check's word, a good exit and no leftovers. A skip takes the first two. Any word
// of failure prevails.
Verdict judge(std::string_view output, const Fate& fate);

// Those of a check's promises, as its suite lists them, that aren't among `made`.
Strings missing_promises(const Strings& followed, const Strings& made);

}  // namespace tare::conformance
