#include "harness/gate/policy/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/gate/policy/renames.h"
#include "runtime/base/regex.h"

namespace tare::gate {
namespace {

// The shortest text that each `*` of the pattern matches. Empty if the name doesn't match.
std::optional<std::vector<std::string_view>> starred_parts(std::string_view pattern,
                                                           std::string_view name) {
  std::vector<std::string_view> parts;
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name ? std::optional(parts) : std::nullopt;
  if (!name.starts_with(pattern.substr(0, star))) return std::nullopt;
  name.remove_prefix(star);
  while (true) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) break;
    const std::size_t found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return std::nullopt;
    parts.push_back(name.substr(0, found));
    name.remove_prefix(found + star);
  }
  if (!name.ends_with(pattern)) return std::nullopt;
  parts.push_back(name.substr(0, name.size() - pattern.size()));
  return parts;
}

bool any_pattern_matches(const Strings& patterns, std::string_view name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches(pattern, name); });
}

// For each of NEW's names, its index in OLD. Equal names are paired first, so a stale rename in the
// policy does no harm.
std::vector<std::optional<std::size_t>> old_places(const Policy& policy, const Strings& old_names,
                                                   const Strings& new_names) {
  std::map<std::string, std::size_t> unpaired;
  for (std::size_t at = 0; at < new_names.size(); ++at) unpaired.emplace(new_names[at], at);
  std::vector<std::optional<std::size_t>> places(new_names.size());
  const auto pair = [&](std::size_t old_place, const std::optional<std::string>& name) {
    const auto taken = name ? unpaired.extract(*name) : decltype(unpaired)::node_type();
    if (taken) places[taken.mapped()] = old_place;
    return !taken.empty();
  };
  std::vector<std::size_t> left;
  for (std::size_t at = 0; at < old_names.size(); ++at) {
    if (!pair(at, old_names[at])) left.push_back(at);
  }
  for (const std::size_t at : left) {
    for (const auto& rename : policy.renamed) {
      if (pair(at, renamed(rename.name, rename.value, old_names[at]))) break;
    }
  }
  return places;
}

Row added_row(const std::string& name) {
  return {.name = name,
          .metric = "presence",
          .kind = Kind::kShown,
          .notes = {"OLD lacks it, so there is nothing to compare it with"},
          .presence = Presence::kAdded};
}

Row removed_row(const std::string& name, const Policy& policy) {
  if (any_pattern_matches(policy.removed, name)) {
    return {.name = name,
            .metric = "presence",
            .kind = Kind::kShown,
            .notes = {"removed, as the policy declares"}};
  }
  Row row = invalid_row(name,
                        "NEW lacks it; if that is meant, list it under `removed` or `renamed` in "
                        "the file of --policy");
  row.presence = Presence::kVanished;
  return row;
}

}  // namespace

bool matches(std::string_view pattern, std::string_view name) {
  return pattern == "*" || starred_parts(pattern, name).has_value();
}

std::optional<std::string> renamed(std::string_view pattern, std::string_view replacement,
                                   std::string_view name) {
  const auto parts = starred_parts(pattern, name);
  if (!parts) return std::nullopt;
  std::string result;
  std::size_t used = 0;
  for (const char& letter : replacement) {
    const bool is_star = letter == '*' && used < parts->size();
    result += is_star ? (*parts)[used++] : std::string_view(&letter, 1);
  }
  return result;
}

Matching match_names(const Policy& policy, const Strings& old_names, const Strings& new_names,
                     const std::optional<std::string>& filter) {
  const std::string text = filter.value_or("");
  const bool is_negated = text.starts_with('-');
  const Regex regex(text == "all" ? "" : text.substr(is_negated ? 1 : 0),
                    fmt::format("--filter '{}'", text),
                    "give an extended regular expression, such as 'Sort|Copy.*/64$'");
  const auto wanted = [&](const std::string& name, const std::string& other_name) {
    return (regex.is_found_in(name) != is_negated || regex.is_found_in(other_name) != is_negated) &&
           !any_pattern_matches(policy.ignored, name) &&
           !any_pattern_matches(policy.ignored, other_name);
  };
  Matching matching;
  std::vector<bool> paired(old_names.size());
  std::size_t at = 0;
  for (const std::optional<std::size_t> place : old_places(policy, old_names, new_names)) {
    const std::string& name = new_names[at];
    if (place) {
      paired[*place] = true;
      if (wanted(name, old_names[*place])) matching.pairs.push_back({*place, at});
    } else if (wanted(name, name)) {
      matching.added.push_back(at);
      matching.rows.push_back(added_row(name));
    }
    ++at;
  }
  for (at = 0; at < old_names.size(); ++at) {
    if (paired[at] || !wanted(old_names[at], old_names[at])) continue;
    matching.rows.push_back(removed_row(old_names[at], policy));
  }
  guess_renames(matching.rows);
  if (matching.pairs.empty() && matching.rows.empty()) {
    const bool none = old_names.empty() && new_names.empty();
    matching.rows.push_back(
        invalid_row(filter.value_or("(all)"), none     ? "neither side has a benchmark"
                                              : filter ? "the filter matches no benchmark"
                                                       : "the policy ignores every benchmark"));
  }
  return matching;
}

}  // namespace tare::gate
