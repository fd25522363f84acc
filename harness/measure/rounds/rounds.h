// The one loop in which `run`, `figures`, `gate` and `calibrate` measure.
//
// A study numbers the things that it can run, each a fresh process: its treatments. Treatments that
// are compared form a block. They run back to back in random order, so that a change in the
// machine's speed is as likely to favour one as another. A round is some blocks, also in random
// order. After each round the study offers the rounds that would help with its open questions, and
// the one that is most due is played. The loop ends when none is offered, or time runs out.
//
// The study looks at its figures after every round, so any interval that decides when to stop must
// be a confidence sequence: see reports/stats/median_sequence.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace tare::measure {

using Block = std::vector<std::size_t>;

struct Round {
  std::vector<Block> blocks;
  // The round with the least `rank` is played. Within a rank, it is the one with the least `had`,
  // which is usually the time that its questions have had. Among equals it is the first.
  unsigned rank = 0;
  double had = 0;
};

// The time that each treatment has taken so far.
class Costs {
 public:
  void add(std::size_t treatment, double seconds);

  double spent_s(std::size_t treatment) const { return of(treatment).spent_s; }
  // Of one process. 0 if the treatment has not run.
  double mean_s(std::size_t treatment) const { return of(treatment).mean_s(); }
  double mean_s() const { return all_.mean_s(); }

 private:
  struct Cost {
    double spent_s = 0;
    double runs = 0;

    double mean_s() const { return runs > 0 ? spent_s / runs : 0; }
  };

  Cost of(std::size_t treatment) const {
    return treatment < costs_.size() ? costs_[treatment] : Cost{};
  }

  std::vector<Cost> costs_;
  Cost all_;
};

// Any member may throw OutOfTime.
class Study {
 public:
  virtual ~Study() = default;

  // Judges what has been measured. Rounds with no block are ignored.
  virtual std::vector<Round> useful_rounds(const Costs& costs) = 0;
  // Returns false to leave the block out.
  virtual bool begin_block(const Block& block) = 0;
  // Runs one process. Returns false to leave out the rest of the block.
  virtual bool run(std::size_t treatment) = 0;
  virtual void end_block() = 0;
};

struct Played {
  Costs costs;
  bool ran_out_of_time = false;
};

Played play_rounds(Study& study, std::uint64_t seed, const std::function<double()>& elapsed_s);

}  // namespace tare::measure
