#include "harness/gate/sampling/paired_study.h"

#include <algorithm>

namespace tare::gate {
namespace {

std::size_t treatment_of(std::size_t trial, Side side) { return trial * kSides.size() + side; }

}  // namespace

measure::Block PairedStudy::block_of(std::size_t trial) const {
  measure::Block block{treatment_of(trial, kNew)};
  if (comparison_.benchmarks[comparison_.trials[trial].benchmark].has_old) {
    block.push_back(treatment_of(trial, kOld));
  }
  return block;
}

double PairedStudy::spent_s(std::size_t trial, const measure::Costs& costs) {
  return costs.spent_s(treatment_of(trial, kOld)) + costs.spent_s(treatment_of(trial, kNew));
}

bool PairedStudy::begin_block(const measure::Block& block) {
  trial_ = block.front() / kSides.size();
  const std::optional<std::size_t> number = begin_pair(trial_);
  if (!number) return false;
  number_ = *number;
  pair_ = {};
  if (const auto& before_pair = comparison_.trials[trial_].before_pair) before_pair();
  return true;
}

bool PairedStudy::run(std::size_t treatment) {
  const Side side = kSides[treatment % kSides.size()];
  pair_[side] = comparison_.trials[trial_].run(side, number_);
  return pair_[side].status == results::Status::kOk;
}

void PairedStudy::end_block() {
  const Trial& trial = comparison_.trials[trial_];
  const auto is_ok = [](const results::Cell& cell) { return cell.status == results::Status::kOk; };
  if (trial.after_pair && comparison_.benchmarks[trial.benchmark].has_old &&
      std::ranges::all_of(pair_, is_ok)) {
    trial.after_pair(pair_);
  }
  record(trial_, std::move(pair_));
}

}  // namespace tare::gate
