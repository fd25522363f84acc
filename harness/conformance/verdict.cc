#include "harness/conformance/verdict.h"

#include <algorithm>
#include <array>

namespace tare::conformance {
namespace {

// Indexed by CheckStatus.
constexpr std::array<std::string_view, 5> kOpenings{
    "tare-check pass", "tare-check fail", "tare-check skip", "tare-check stage", "tare-check saw"};

Strings texts_of(CheckStatus status, const Strings& lines) {
  const std::string_view opening = kOpenings.at(static_cast<std::size_t>(status));
  Strings texts;
  for (const std::string& line : lines) {
    if (!line.starts_with(opening)) continue;
    std::string& text = texts.emplace_back(trim(std::string_view(line).substr(opening.size())));
    std::replace(text.begin(), text.end(), '\v', '\n');
  }
  return texts;
}

}  // namespace

std::string status_line(CheckStatus status, std::string_view text) {
  std::string flat(text);
  std::replace(flat.begin(), flat.end(), '\n', '\v');
  // The plug-in may have left a line unfinished.
  return "\n" + std::string(kOpenings.at(static_cast<std::size_t>(status))) + " " + flat + "\n";
}

Verdict judge(std::string_view output, const ProcessEnd& ending) {
  const Strings lines = split(output, '\n');
  // Reports the first failure. Later ones, on other threads or in a parent, often follow from it.
  if (const Strings failures = texts_of(CheckStatus::kFail, lines); !failures.empty()) {
    return {CheckStatus::kFail, failures.front()};
  }
  // A skip needs a clean exit too, since a forked child may skip and its parent then crash.
  if (const Strings skips = texts_of(CheckStatus::kSkip, lines);
      !skips.empty() && ending.exited_well) {
    return {CheckStatus::kSkip, skips.front()};
  }
  const bool ended = !texts_of(CheckStatus::kPass, lines).empty();
  if (ended && ending.exited_well) {
    if (ending.leftovers.empty()) {
      return {CheckStatus::kPass, join(texts_of(CheckStatus::kObserve, lines), "\n")};
    }
    return {CheckStatus::kFail, "it left processes running: " + join(ending.leftovers)};
  }
  std::string detail = "the check's process " + ending.how;
  const Strings stages = texts_of(CheckStatus::kStage, lines);
  if (ended) {
    detail += ", on its way out after the check had passed";
  } else {
    if (ending.exited_well) detail += " before the check had ended";
    if (!stages.empty()) detail += "\nits last stage: " + stages.back();
  }
  if (!ending.errors.empty()) detail += "\nit last wrote:\n" + ending.errors;
  return {CheckStatus::kFail, detail};
}

Strings missing_promises(const Strings& followed, const Strings& made) {
  Strings missing = followed;
  std::erase_if(missing, [&](const std::string& promise) { return contains(made, promise); });
  return missing;
}

}  // namespace tare::conformance
