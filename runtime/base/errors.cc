#include "runtime/base/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runtime/base/edit_distance.h"
#include "runtime/base/strings.h"

namespace tare {

std::string located(std::string_view origin, std::string_view cause) {
  return origin.empty() ? std::string(cause) : fmt::format("{}: {}", origin, cause);
}

Strings nearest_names(std::string_view name, const Strings& valid) {
  const std::string wanted = in_lower_case(name);
  std::set<std::pair<std::size_t, std::string_view>> ranked;
  for (const std::string& candidate : valid) {
    const std::string lower = in_lower_case(candidate);
    const std::size_t edits = edit_distance(wanted, lower);
    // A part of a name, as "energy-pkg" is of "power/energy-pkg/", ranks as a small slip.
    const bool is_part = wanted.size() > 3 && lower.find(wanted) != std::string::npos;
    ranked.emplace(is_part ? std::min<std::size_t>(edits, 2) : edits, candidate);
  }
  Strings names;
  names.reserve(ranked.size());
  for (const auto& [edits, candidate] : ranked) names.emplace_back(candidate);
  return names;
}

UsageError unknown_name(std::string_view origin, std::string_view kind, std::string_view name,
                        const Strings& valid, Suggest suggest) {
  constexpr std::size_t kFew = 5;
  const std::string cause = located(origin, fmt::format("there is no {} '{}'", kind, name));
  Strings names = nearest_names(name, valid);
  if (names.empty()) return UsageError(cause, "there are none to choose from");
  if (suggest == Suggest::kAll) return UsageError(cause, "choose from: " + join(names));
  names.resize(std::min(names.size(), kFew));
  return UsageError(cause, "the nearest are: " + join(names));
}

}  // namespace tare
