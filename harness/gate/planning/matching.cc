#include "harness/gate/planning/matching.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/gate/merge/identity.h"
#include "harness/gate/policy/names.h"
#include "harness/gate/sampling/slopes.h"
#include "harness/measure/planning/shard.h"

namespace tare::gate {
namespace {

// Without --max-time, a large suite gets this much for each benchmark.
constexpr double kDefaultTimeForEachS = 10;

// A key for each benchmark. Those that must run in the same shard get equal keys.
Strings shard_keys(const std::vector<BenchmarkMatch>& matches,
                   const std::vector<results::Cell>& cells, const Policy& policy) {
  Strings names;
  Strings keys;
  for (const BenchmarkMatch& match : matches) {
    const results::Cell& cell = cells[match.new_index];
    names.push_back(cell.name);
    keys.push_back(cell.workload.empty() ? cell.name : work_apart_from_live(cell));
  }
  for (const Budget& budget : policy.budgets) {
    for (std::size_t at = 0; at < names.size(); ++at) {
      const auto peer_name = renamed(budget.benchmark, budget.peer, names[at]);
      const auto peer =
          static_cast<std::size_t>(std::ranges::find(names, peer_name) - names.begin());
      if (peer == names.size()) continue;
      std::ranges::replace(keys, std::string(keys[at]), std::string(keys[peer]));
    }
  }
  return keys;
}

std::vector<BenchmarkMatch> matches_of_shard(const std::vector<BenchmarkMatch>& matches,
                                             const Strings& keys, measure::ShardChoice shard) {
  std::map<std::string, std::size_t> places;
  std::vector<std::uint64_t> weights;
  for (const std::string& key : keys) {
    const auto [place, is_new] = places.try_emplace(key, weights.size());
    if (is_new) weights.push_back(0);
    ++weights[place->second];
  }
  const std::vector<unsigned> dealt = measure::deal_shards(weights, shard.count);
  std::vector<BenchmarkMatch> kept;
  for (std::size_t at = 0; at < matches.size(); ++at) {
    if (dealt[places.at(keys[at])] == shard.index) kept.push_back(matches[at]);
  }
  return kept;
}

}  // namespace

std::vector<BenchmarkMatch> match_benchmarks(const BothSides<std::vector<results::Cell>>& cells,
                                             const Options& options, RunContext& context,
                                             Comparison& comparison) {
  BothSides<Strings> names;
  for (const Side side : kSides) {
    for (const results::Cell& cell : cells[side]) names[side].push_back(cell.name);
  }
  // A policy's pattern may also name a sweep, to gate its slope.
  Strings patterns_may_match = names[kNew];
  for (const HeapSweep& sweep : sweeps_of(cells[kNew])) patterns_may_match.push_back(sweep.name);
  if (!names[kNew].empty()) check_benchmark_patterns(options.policy, patterns_may_match);

  const Matching matching = match_names(options.policy, names[kOld], names[kNew], options.filter);
  comparison.rows.insert(comparison.rows.end(), matching.rows.begin(), matching.rows.end());
  std::vector<BenchmarkMatch> matches;
  matches.reserve(names[kNew].size());
  for (const auto& pair : matching.pairs) matches.push_back({pair.old_index, pair.new_index});
  // A new benchmark is run too, so that if it is broken, the change that adds it fails.
  for (const std::size_t added : matching.added) matches.push_back({std::nullopt, added});

  if (context.shard && !matches.empty()) {
    comparison.dealt = digest_of_words(names[kNew]);
    const auto compares_any = [&] {
      return std::ranges::any_of(
          matches, [](const BenchmarkMatch& one) { return one.old_index.has_value(); });
    };
    const bool whole_compares_any = compares_any();
    matches =
        matches_of_shard(matches, shard_keys(matches, cells[kNew], options.policy), *context.shard);
    if (matches.empty() || (whole_compares_any && !compares_any())) {
      comparison.rows.push_back(
          {.name = fmt::format("shard {}/{}", context.shard->index, context.shard->count),
           .metric = std::string(to_string(Kind::kPresence)),
           .kind = Kind::kPresence,
           .notes = {"the other shards have every benchmark that OLD has"}});
    }
  }
  if (matches.size() < names[kNew].size()) comparison.extent = Extent::kPart;
  if (!options.request.max_time_s) {
    context.deadline.move_to(std::max(context.deadline.max_time_s(),
                                      kDefaultTimeForEachS * static_cast<double>(matches.size())));
  }
  return matches;
}

}  // namespace tare::gate
