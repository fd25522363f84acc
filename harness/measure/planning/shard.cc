#include "harness/measure/planning/shard.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "harness/launch/loaded_files.h"
#include "reports/stats/median.h"
#include "runtime/base/paths.h"

namespace tare::measure {
namespace {

// A digest of what is to be measured. It leaves out what may differ between machines, so it covers
// an input's contents and not its path.
std::string portable_fingerprint(const Plan& plan) {
  std::string facts;
  std::map<std::string, std::uint64_t> input_digests;
  for (const PlannedCell& planned : plan.cells) {
    const std::string& input = planned.cell.input;
    if (!input_digests.contains(input)) {
      // Preflight explains what is wrong with any other input.
      const bool is_file = path_exists(input) && !is_folder(input) && !is_stream(input);
      input_digests[input] = is_file ? digest_of_file(input) : 0;
    }
    facts += fmt::format("{} {} {} {} {}", planned.cell.name, planned.repetitions, planned.seed,
                         input_digests[input], join(planned.counters));
    if (planned.precision) facts += fmt::format(" precision={}", *planned.precision);
    if (planned.warmups > 0) facts += fmt::format(" warmup={}", planned.warmups);
    if (planned.users_command) facts += join(planned.users_command->invocation.own_arguments());
    // Only the parameters that were set count, as a default may depend on the machine.
    facts += fmt::format(" {} {}\n", static_cast<int>(planned.simulate), join(planned.settings));
  }
  return fmt::format("{:016x}", launch::digest_of_text(facts));
}

std::vector<std::uint64_t> repetitions_by_group(const Plan& plan) {
  std::vector<std::uint64_t> weights(plan.groups.size());
  for (std::size_t group = 0; group < weights.size(); ++group) {
    for (const std::size_t cell : plan.groups[group]) {
      const PlannedCell& planned = plan.cells[cell];
      weights[group] += std::max<std::size_t>(
          planned.repetitions, planned.cell.is_sequential ? stats::kLeastSequentialSamples : 0);
    }
  }
  return weights;
}

}  // namespace

std::vector<unsigned> deal_shards(const std::vector<std::uint64_t>& weights, unsigned count) {
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t left, std::size_t right) {
    return weights[left] != weights[right] ? weights[left] > weights[right] : left < right;
  });
  std::vector<std::uint64_t> loads(count);
  std::vector<unsigned> shards(weights.size());
  for (const std::size_t item : order) {
    const auto lightest = std::min_element(loads.begin(), loads.end());
    *lightest += weights[item];
    shards[item] = static_cast<unsigned>(lightest - loads.begin()) + 1;
  }
  return shards;
}

results::Shard keep_shard(Plan& plan, ShardChoice choice) {
  results::Shard shard{choice.index, choice.count, portable_fingerprint(plan)};
  const std::vector<unsigned> dealt = deal_shards(repetitions_by_group(plan), choice.count);
  Plan kept{.notices = plan.notices};
  std::vector<std::size_t> new_index(plan.cells.size());
  std::uint64_t place = 0;  // The cell's index in an unsplit run's results.
  for (std::size_t group = 0; group < plan.groups.size(); ++group) {
    if (dealt[group] != choice.index) {
      place += plan.groups[group].size();
      continue;
    }
    std::vector<std::size_t>& members = kept.groups.emplace_back();
    for (const std::size_t cell : plan.groups[group]) {
      members.push_back(new_index[cell] = kept.cells.size());
      kept.cells.push_back(plan.cells[cell]);
      shard.cells.push_back({plan.cells[cell].cell.name, place++});
    }
  }
  for (PlannedCell& planned : kept.cells) {
    if (planned.baseline) planned.baseline = new_index[*planned.baseline];
    if (planned.with_idle_probes) planned.with_idle_probes = new_index[*planned.with_idle_probes];
  }
  if (!plan.notices.empty()) {
    kept.notices.emplace_back("these results merge only with shards that left out the same");
  }
  kept.notices.push_back(fmt::format("shard {} of {} has {} of the {} cells", choice.index,
                                     choice.count, kept.cells.size(), plan.cells.size()));
  plan = std::move(kept);
  return shard;
}

}  // namespace tare::measure
