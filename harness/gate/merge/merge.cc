#include "harness/gate/merge/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/gate/merge/identity.h"
#include "harness/gate/policy/policy.h"
#include "runtime/base/errors.h"

namespace tare::gate {
namespace {

using GateShards = std::vector<GateShard>;

constexpr std::string_view kNotApplied = " is not applied: ";

void require_one_gate(const GateShards& shards) {
  Strings faults;
  const GateShard& first = shards.front();
  std::map<std::string, const GateShard*> measured_by;
  for (std::size_t at = 0; at < shards.size(); ++at) {
    const GateShard& shard = shards[at];
    std::string difference =
        shard.count == first.count
            ? gate_difference(first.result, shard.result)
            : fmt::format("one has {} shards and the other {}", shard.count, first.count);
    if (difference.empty() && at > 0 && shards[at - 1].index == shard.index) {
      faults.push_back(fmt::format("shard {}/{} is repeated: {} and {}", shard.index, shard.count,
                                   shards[at - 1].path, shard.path));
      continue;
    }
    const GateShard* other = &first;
    for (const Row& row : shard.result.rows) {
      if (!difference.empty() || !row.new_value) continue;
      const GateShard* owner = measured_by.try_emplace(row.name, &shard).first->second;
      if (owner == &shard) continue;
      other = owner;
      difference = "both measured " + row.name;
    }
    if (difference.empty()) continue;
    faults.push_back(
        fmt::format("{} is from another gate than {}: {}", shard.path, other->path, difference));
  }
  if (faults.empty()) return;
  throw UsageError("cannot merge: " + join(faults, "\n  "), "name each shard of one gate once");
}

// Each missing shard, in the form "2/4".
Strings missing_shards(const GateShards& shards) {
  Strings missing;
  auto next = shards.begin();
  for (unsigned index = 1; index <= shards.front().count; ++index) {
    if (next != shards.end() && next->index == index) {
      ++next;
    } else {
      missing.push_back(fmt::format("{}/{}", index, shards.front().count));
    }
  }
  return missing;
}

// Whether the row only says that the shard got no benchmark, or none that is gated.
bool is_about_the_shard(const Row& row, const GateShard& shard) {
  return says_nothing_was_gated(row) ||
         (row.kind == Kind::kPresence && row.verdict == Verdict::kPass &&
          row.name == fmt::format("shard {}/{}", shard.index, shard.count));
}

bool is_unapplied_budget(const Row& row) {
  return row.kind == Kind::kShown && row.notes.size() == 1 &&
         row.notes[0].find(kNotApplied) != std::string::npos;
}

// Shards may have the policy at different paths, so a budget is known by its line.
std::string policy_line_of(const Row& row) {
  const std::string origin = is_unapplied_budget(row)
                                 ? row.notes[0].substr(0, row.notes[0].rfind(kNotApplied))
                                 : row.origin;
  return origin.substr(origin.rfind(':') + 1);
}

// A key that is equal for copies of one row in several shards. Empty for a row with measurements,
// which only one shard can have.
std::string repeat_key(const Row& row) {
  if (row.old_value || row.new_value) return "";
  if (is_unapplied_budget(row)) return join({policy_line_of(row), row.metric}, "\n");
  if (row.metric == to_string(Kind::kConformance)) return join({row.name, row.metric, ""}, "\n");
  return join({row.name, row.metric, row.origin, join(row.notes)}, "\n");
}

// Joins the shards' rows. A repeated row gets the worst of its verdicts, and is gated if any copy
// is.
Rows joined_rows(const GateShards& shards) {
  Rows rows;
  std::map<std::string, std::size_t> places;
  for (const GateShard& shard : shards) {
    for (const Row& row : shard.result.rows) {
      if (is_about_the_shard(row, shard)) continue;
      const std::string key = repeat_key(row);
      const std::size_t place =
          key.empty() ? rows.size() : places.try_emplace(key, rows.size()).first->second;
      if (place == rows.size()) rows.push_back(row);
      Row& kept = rows[place];
      kept.verdict = std::max(kept.verdict, row.verdict);
      if (row.kind != Kind::kShown) kept.kind = row.kind;
      if (is_unapplied_budget(row)) continue;
      for (const std::string& note : row.notes) add_once(kept.notes, note);
    }
  }
  return rows;
}

// A shard reports a budget as not applied if none of its own benchmarks has the metric. This drops
// those rows if another shard applied the budget. If none did, the policy has a mistake.
void settle_budgets(GateResult& whole) {
  std::set<std::pair<std::string, std::string>> applied;  // Line and metric.
  bool all_measured = true;
  for (const Row& row : whole.rows) {
    if (row.scale == Scale::kValue) applied.emplace(policy_line_of(row), row.metric);
    if (row.kind == Kind::kPresence && row.verdict == Verdict::kInconclusive) all_measured = false;
  }
  const auto applied_at = [&](const std::string& line, const Row& row) {
    return std::ranges::any_of(applied, [&](const auto& budget) {
      return budget.first == line && matches(row.metric, budget.second);
    });
  };
  std::erase_if(whole.rows, [&](const Row& row) {
    return is_unapplied_budget(row) && applied_at(policy_line_of(row), row);
  });
  const bool is_filtered = results::find(whole.details, "filter") != nullptr;
  for (Row& row : whole.rows) {
    if (!is_unapplied_budget(row)) continue;
    // The first release's rows don't say which budget they are of.
    const bool may_be_applied = applied_at("", row);
    if (is_filtered || may_be_applied) {
      whole.notices.push_back(fmt::format(
          "The budget on {} at line {} of the policy {}.", row.metric, policy_line_of(row),
          is_filtered ? "was applied by no shard, as nothing that the filter left has that metric"
                      : "was not applied by some shards, and they are too old to say whether "
                        "another shard's row for that metric is this budget's"));
      continue;
    }
    row.kind = Kind::kPresence;
    row.verdict = all_measured ? Verdict::kInvalid : Verdict::kInconclusive;
    row.notes.emplace_back("no shard applied it: correct it, or take it out of the policy");
  }
}

// Shards run in parallel, so where their numbers differ, the merged gate takes the largest.
void add_details(const GateResult& part, GateResult& whole) {
  for (const auto& detail : part.details) {
    if (detail.name == "shard") continue;
    const auto known =
        std::ranges::find(whole.details, detail.name, &results::Named<results::Value>::name);
    if (known == whole.details.end()) {
      whole.details.push_back(detail);
    } else if (std::holds_alternative<double>(detail.value)) {
      known->value = std::max(known->value, detail.value);
    }
  }
  for (const auto& detail : part.other_details) {
    if (results::find(whole.other_details, detail.name) == nullptr) {
      whole.other_details.push_back(detail);
    }
  }
}

}  // namespace

GateResult merge_gate_shards(GateShards shards, bool allow_gaps) {
  if (shards.empty()) throw UsageError("no shard is named", "tare merge FOLDER...");
  std::ranges::sort(shards, [](const GateShard& left, const GateShard& right) {
    return std::tie(left.index, left.path) < std::tie(right.index, right.path);
  });
  require_one_gate(shards);
  const Strings missing = missing_shards(shards);
  if (!missing.empty() && !allow_gaps) {
    throw UsageError(
        fmt::format("cannot merge: shard {} is missing{}", missing.front(),
                    missing.size() > 1 ? fmt::format(", and {} more", missing.size() - 1) : ""),
        "run those shards, or add --partial for an invalid verdict that shows the rest");
  }
  const GateResult& first = shards.front().result;
  GateResult whole{.command = first.command,
                   .old_label = first.old_label,
                   .new_label = first.new_label,
                   .rows = joined_rows(shards),
                   .on_inconclusive = first.on_inconclusive};
  for (const GateShard& shard : shards) {
    for (const std::string& notice : shard.result.notices) add_once(whole.notices, notice);
    add_details(shard.result, whole);
  }
  whole.details.push_back({"shards", static_cast<double>(shards.front().count)});
  if (missing.empty()) settle_budgets(whole);
  for (const std::string& shard : missing) {
    whole.rows.push_back(
        invalid_row("shard " + shard, "its verdict is missing, so its benchmarks were not judged"));
  }
  return whole;
}

}  // namespace tare::gate
