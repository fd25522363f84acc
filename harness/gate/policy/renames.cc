#include "harness/gate/policy/renames.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <sstream>

#include "harness/gate/policy/policy.h"
#include "runtime/base/edit_distance.h"

namespace tare::gate {
namespace {

// These limit the cost: each guess scans every name, and edit distance is quadratic in length.
constexpr int kMostGuesses = 40;
constexpr std::size_t kMostLettersCompared = 48;

// The share of letters that must differ, above which two names have little in common.
constexpr double kMostRenameDistance = 0.5;
constexpr double kNoRename = kUnbounded;

bool is_name_separator(char letter) { return letter == '/' || letter == ':' || letter == '='; }

// Two names, cut at separators into what they share at each end and what differs between.
struct NameChange {
  std::string_view prefix;
  std::string_view from;
  std::string_view to;
  std::string_view suffix;
};

NameChange change_between(std::string_view from, std::string_view to) {
  const auto ends_part = [](std::string_view name, std::size_t at) {
    return at == name.size() || is_name_separator(name[at]);
  };
  auto head = static_cast<std::size_t>(std::ranges::mismatch(from, to).in1 - from.begin());
  if (!ends_part(from, head) || !ends_part(to, head)) {
    while (head > 0 && !is_name_separator(from[head - 1])) --head;
  }
  const std::string_view prefix = from.substr(0, head);
  from.remove_prefix(head);
  to.remove_prefix(head);
  const auto shared = std::mismatch(from.rbegin(), from.rend(), to.rbegin(), to.rend()).first;
  auto tail = static_cast<std::size_t>(shared - from.rbegin());
  while (!ends_part(from, from.size() - tail)) --tail;
  return {prefix, from.substr(0, from.size() - tail), to.substr(0, to.size() - tail),
          from.substr(from.size() - tail)};
}

// For similar names, the fraction of letters that differ. For others, the number of parts that
// differ, which is 1 or more. kNoRename if a numeric argument changed, since the work then differs.
double name_distance(std::string_view old_name, std::string_view new_name) {
  auto [prefix, from, to, suffix] = change_between(old_name, new_name);
  const auto arguments_in = [](std::string_view part) {
    std::string digits;
    bool is_argument = true;
    for (const char letter : part) {
      const bool is_digit = std::isdigit(static_cast<unsigned char>(letter)) != 0;
      if (is_argument && is_digit) digits += letter;
      is_argument = is_name_separator(letter) || (is_argument && is_digit);
    }
    return digits;
  };
  if (arguments_in(from) != arguments_in(to)) return kNoRename;
  for (std::string_view* part : {&from, &to}) {
    if (part->starts_with("BM_")) part->remove_prefix(3);
    *part = part->substr(0, kMostLettersCompared);
  }
  if (from.size() > to.size()) std::swap(from, to);
  const double share = static_cast<double>(edit_distance(from, to)) /
                       static_cast<double>(std::max<std::size_t>(to.size(), 1));
  if (to.find(from) != std::string_view::npos) return share * kMostRenameDistance;
  if (share <= kMostRenameDistance) return share;
  return 1 + static_cast<double>(std::ranges::count_if(to, is_name_separator));
}

using RowsByName = std::map<std::string, Row*>;
using RenamedRows = std::vector<std::pair<Row*, std::string>>;  // Each with its new name.

// A likely rename: the new name nearest to the first vanished name, and the vanished name nearest
// to that new one.
Rename nearest_names(const RowsByName& vanished, const RowsByName& added) {
  const auto nearest = [](const RowsByName& rows, const std::string& name) {
    std::pair<double, const std::string*> best{kUnbounded, &rows.begin()->first};
    for (const auto& [other, row] : rows) {
      const double distance = name_distance(name, other);
      if (distance < best.first) best = {distance, &other};
    }
    return *best.second;
  };
  const std::string& first = vanished.begin()->first;
  const std::string to = nearest(added, first);
  return {name_distance(first, to) == kNoRename ? first : nearest(vanished, to), to};
}

// The vanished benchmarks that the example's change turns into new ones.
RenamedRows renamed_alike(const Rename& example, const RowsByName& vanished,
                          const RowsByName& added) {
  const NameChange change = change_between(example.from, example.to);
  RenamedRows found;
  std::set<std::string> taken;
  for (const auto& [name, row] : vanished) {
    for (std::size_t at = name.find(change.from); at != std::string::npos;
         at = name.find(change.from, at + 1)) {
      const std::string to = std::string(name).replace(at, change.from.size(), change.to);
      if (!added.contains(to) || change_between(name, to).from != change.from) continue;
      if (taken.insert(to).second) found.emplace_back(row, to);
      break;
    }
  }
  return found;
}

// Generalises the example to the group, with a `*` for a prefix or suffix that varies.
Rename pattern_for(const Rename& example, const RenamedRows& group) {
  const NameChange model = change_between(example.from, example.to);
  std::string prefix(model.prefix);
  std::string suffix(model.suffix);
  const auto shared_separator = [](std::string_view one, std::string_view other) {
    return std::string(one == other && !one.empty() && is_name_separator(one[0]) ? one : "");
  };
  for (const auto& [row, to] : group) {
    const NameChange change = change_between(row->name, to);
    if (change.prefix != model.prefix && prefix != "*") {
      const auto last = [](std::string_view text) {
        return text.substr(text.size() - !text.empty());
      };
      prefix = "*" + shared_separator(last(model.prefix), last(change.prefix));
    }
    if (change.suffix != model.suffix && suffix != "*") {
      suffix = shared_separator(model.suffix.substr(0, 1), change.suffix.substr(0, 1)) + "*";
    }
  }
  return {prefix + std::string(model.from) + suffix, prefix + std::string(model.to) + suffix};
}

// A name may hold stars of its own, which a policy reads as patterns.
bool would_declare(const Rename& line, const std::string& from, const std::string& to) {
  return std::ranges::count(line.from, '*') == std::ranges::count(line.to, '*') &&
         renamed(line.from, line.to, from) == to;
}

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace

void guess_renames(Rows& rows) {
  RowsByName vanished;
  RowsByName added;
  for (Row& row : rows) {
    if (row.presence == Presence::kVanished) vanished.emplace(row.name, &row);
    if (row.presence == Presence::kAdded) added.emplace(row.name, &row);
  }
  const std::size_t all_vanished = vanished.size();
  const std::size_t all_added = added.size();
  for (int guess = 0; guess < kMostGuesses && !vanished.empty() && !added.empty(); ++guess) {
    const Rename example = nearest_names(vanished, added);
    const double distance = name_distance(example.from, example.to);
    const RenamedRows group = renamed_alike(example, vanished, added);
    // Dissimilar names count as a rename too, if that explains every vanished and new benchmark.
    const bool is_swap = group.size() == all_vanished && group.size() == all_added;
    vanished.erase(example.from);
    if (distance == kNoRename || (distance > kMostRenameDistance && !is_swap)) continue;
    const Rename pattern = pattern_for(example, group);
    for (const auto& [row, to] : group) {
      for (const Rename& line : {pattern, Rename{row->name, to}}) {
        if (!row->rename && would_declare(line, row->name, to)) row->rename = line;
      }
      vanished.erase(row->name);
      added.erase(to);
    }
  }
}

Strings policy_lines_for(const Rows& rows) {
  Strings removed;
  Strings renames;
  std::set<std::string> seen;
  for (const Row& row : rows) {
    if (row.presence != Presence::kVanished) continue;
    if (!row.rename) {
      removed.push_back(toml_string(row.name));
    } else if (seen.insert(row.rename->from).second) {
      renames.push_back(toml_string(row.rename->from) + " = " + toml_string(row.rename->to));
    }
  }
  Strings lines;
  if (!removed.empty()) lines.push_back("removed = [" + join(removed) + "]");
  if (!renames.empty()) lines.emplace_back("[renamed]");
  lines.insert(lines.end(), renames.begin(), renames.end());
  return lines;
}

}  // namespace tare::gate
