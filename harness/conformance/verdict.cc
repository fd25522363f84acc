#include "harness/conformance/verdict.h"

#include <algorithm>
#include <array>

namespace tare::conformance {
namespace {

// Indexed by CheckStatus.
constexpr std::array<std::string_view, 5> kOpenings{
    "tare-check pass", "tare-check fail", "tare-check skip", "tare-check stage", "tare-check saw"};

Strings texts_of(Saying saying, const Strings& lines) {
  const std::string_view opening = kOpenings.at(static_cast<std::size_t>(saying));
  Strings texts;
  for (const std::string& line : lines) {
    if (!line.starts_with(opening)) continue;
    std::string& text = texts.emplace_back(trim(std::string_view(line).substr(opening.size())));
    std::replace(text.begin(), text.end(), '\v', '\n');
  }
  return texts;
}

}  // namespace

std::string spell(Saying saying, std::string_view text) {
  std::string flat(text);
  std::replace(flat.begin(), flat.end(), '\n', '\v');
  // The plug-in may have left a line unfinished.
  return "\n" + std::string(kOpenings.at(static_cast<std::size_t>(saying))) + " " + flat + "\n";
}

Verdict judge(std::string_view output, const Fate& fate) {
  const Strings lines = split(output, '\n');
  // Reports the first failure. Later ones, on other threads or in a parent, often follow from it.
  if (const Strings failures = texts_of(Saying::kFail, lines); !failures.empty()) {
    return {Saying::kFail, failures.front()};
  }
  // A skip needs a clean exit too, since a forked child may skip and its parent then crash.
  if (const Strings skips = texts_of(Saying::kSkip, lines); !skips.empty() && fate.exited_well) {
    return {Saying::kSkip, skips.front()};
  }
  const bool ended = !texts_of(Saying::kPass, lines).empty();
  if (ended && fate.exited_well) {
    if (fate.leftovers.empty())
      return {Saying::kPass, join(texts_of(Saying::kObserve, lines), "\n")};
    return {Saying::kFail, "it left processes running: " + join(fate.leftovers)};
  }
  std::string detail = "the check's process " + fate.how;
  const Strings stages = texts_of(Saying::kStage, lines);
  if (ended) {
    detail += ", on its way out after the check had passed";
  } else {
    if (fate.exited_well) detail += " before the check had ended";
    if (!stages.empty()) detail += "\nits last stage: " + stages.back();
  }
  if (!fate.errors.empty()) detail += "\nit last wrote:\n" + fate.errors;
  return {Saying::kFail, detail};
}

Strings missing_promises(const Strings& followed, const Strings& made) {
  Strings missing = followed;
  std::erase_if(missing, [&](const std::string& promise) { return contains(made, promise); });
  return missing;
}

}  // namespace tare::conformance
