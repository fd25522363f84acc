// A study whose blocks are the pairs of a comparison's trials.
#pragma once

#include "harness/gate/sampling/comparison.h"
#include "harness/measure/rounds/rounds.h"

namespace tare::gate {

class PairedStudy : public measure::Study {
 public:
  bool begin_block(const measure::Block& block) final;
  bool run(std::size_t treatment) final;
  void end_block() final;

 protected:
  explicit PairedStudy(const Comparison& comparison) : comparison_(comparison) {}

  const Comparison& comparison() const { return comparison_; }
  // The trial's two sides, or only NEW if OLD lacks the benchmark.
  measure::Block block_of(std::size_t trial) const;
  static double spent_s(std::size_t trial, const measure::Costs& costs);

  // The number of the trial's next pair. Empty to leave that pair out.
  virtual std::optional<std::size_t> begin_pair(std::size_t trial) = 0;
  virtual void record(std::size_t trial, Pair pair) = 0;

 private:
  const Comparison& comparison_;
  // The pair that is being run.
  std::size_t trial_ = 0;
  std::size_t number_ = 0;
  Pair pair_;
};

}  // namespace tare::gate
