#include "harness/measure/rounds/rounds.h"

#include <algorithm>
#include <utility>

#include "harness/measure/rounds/context.h"
#include "runtime/base/random.h"

namespace tare::measure {
namespace {

// Fisher and Yates: std::shuffle's order differs between libraries.
template <class T>
void shuffle(std::vector<T>& list, Random& random) {
  for (auto left = static_cast<std::uint32_t>(list.size()); left > 1; --left) {
    std::swap(list[left - 1], list[random.below(left)]);
  }
}

}  // namespace

void Costs::add(std::size_t treatment, double seconds) {
  if (treatment >= costs_.size()) costs_.resize(treatment + 1);
  for (Cost* cost : {&costs_[treatment], &all_}) *cost = {cost->spent_s + seconds, cost->runs + 1};
}

Played play_rounds(Study& study, std::uint64_t seed, const std::function<double()>& elapsed_s) {
  Played played;
  Random random(seed);
  try {
    for (;;) {
      std::vector<Round> rounds = study.useful_rounds(played.costs);
      std::erase_if(rounds, [](const Round& round) { return round.blocks.empty(); });
      if (rounds.empty()) return played;
      std::vector<Block>& blocks = std::ranges::min_element(rounds, {}, [](const Round& round) {
                                     return std::pair(round.rank, round.had);
                                   })->blocks;
      shuffle(blocks, random);
      for (Block& block : blocks) {
        double start_s = elapsed_s();
        if (!study.begin_block(block)) continue;
        shuffle(block, random);
        for (const std::size_t treatment : block) {
          const bool goes_on = study.run(treatment);
          const double end_s = elapsed_s();
          played.costs.add(treatment, end_s - std::exchange(start_s, end_s));
          if (!goes_on) break;
        }
        study.end_block();
      }
    }
  } catch (const OutOfTime&) {
    played.ran_out_of_time = true;
  }
  return played;
}

}  // namespace tare::measure
