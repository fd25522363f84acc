// The real pacer, driven by a simulation of 64 CPUs. Time passes in steps, in which each mutator
// allocates runs and assists as the collector's own do, and each background thread marks.

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <vector>

#include "collectors/concurrent/pacer.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"

namespace tare::gc {
namespace {

constexpr std::size_t kCpus = 64;
constexpr std::uint64_t kStepNs = 500'000;
constexpr std::size_t kStepsPerWindow = 20;  // 10 ms.
constexpr std::uint64_t kRunBytes = 128 * kKiB;
constexpr double kNsPerWork = 1.0 / 3;

struct Outcome {
  int stalls = 0;
  double most_of_goal = 0;       // The heap's peak, over its goal.
  double least_utilisation = 1;  // Of the mutators together, in any window.
  double assisted_share = 0;     // Of the marking.
};

// A thread allocates a gigabyte a second, and marks three. A live byte is a unit of work.
class Machine {
 public:
  // Runs a few cycles, for the pacer to settle.
  explicit Machine(std::size_t mutators) : busy_until_ns_(mutators) { run(6); }

  void grow_live_data(double factor) {
    live_bytes_ = static_cast<std::uint64_t>(factor * static_cast<double>(live_bytes_));
    used_bytes_ = std::max(used_bytes_, live_bytes_);
  }
  void speed_up_allocation(double factor) { ns_per_byte_ /= factor; }

  Outcome run(int cycles) {
    outcome_ = {};
    for (int left = cycles; left > 0; now_ns_ += kStepNs) {
      if (!marking_ && used_bytes_ >= pacer_.trigger_bytes()) begin_marking();
      const std::uint64_t assisted_before = assist_work_;
      for (double& busy_until_ns : busy_until_ns_) run_mutator(busy_until_ns);
      note_step(assist_work_ - assisted_before);
      if (!marking_) continue;
      const std::size_t markers = std::min(kCpus / 4, kCpus - busy_until_ns_.size());
      done_ += static_cast<std::uint64_t>(static_cast<double>(markers * kStepNs) / kNsPerWork);
      if (done_ < live_bytes_) continue;
      outcome_.assisted_share += ratio(assist_work_, done_) / cycles;
      end_marking();
      --left;
    }
    return outcome_;
  }

 private:
  static double ratio(std::uint64_t part, std::uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  }

  void run_mutator(double& busy_until_ns) {
    while (busy_until_ns < static_cast<double>(now_ns_ + kStepNs)) {
      used_bytes_ += kRunBytes;
      busy_until_ns += ns_per_byte_ * kRunBytes * (50 + random_.below(101)) / 100;
      if (!marking_ || done_ >= live_bytes_) continue;
      if (pacer_.must_stall(used_bytes_)) ++outcome_.stalls;
      const std::uint64_t due = pacer_.work_due(used_bytes_);
      const std::uint64_t work =
          std::min(due - std::min(due, done_), pacer_.most_work_for(kRunBytes, used_bytes_));
      done_ += work;
      assist_work_ += work;
      busy_until_ns += kNsPerWork * static_cast<double>(work);
    }
  }

  void note_step(std::uint64_t assist_work) {
    outcome_.most_of_goal =
        std::max(outcome_.most_of_goal, ratio(used_bytes_, pacer_.goal_bytes()));
    window_.push_back(assist_work);
    if (window_.size() > kStepsPerWindow) window_.pop_front();
    const double lost = kNsPerWork * ratio(std::reduce(window_.begin(), window_.end()),
                                           busy_until_ns_.size() * kStepsPerWindow * kStepNs);
    outcome_.least_utilisation = std::min(outcome_.least_utilisation, 1 - lost);
  }

  void begin_marking() {
    pacer_.begin_marking(used_bytes_, now_ns_);
    marking_ = true;
    start_bytes_ = used_bytes_;
    done_ = assist_work_ = 0;
  }

  void end_marking() {
    pacer_.end_marking(
        {.live_bytes = live_bytes_,
         .headroom_bytes = 2 * live_bytes_,
         .used_bytes = used_bytes_,
         .work = done_,
         .assist_work = assist_work_,
         .now_ns = now_ns_ + kStepNs,
         .cpu_ns = static_cast<std::uint64_t>(kNsPerWork * static_cast<double>(done_)),
         .mutators = busy_until_ns_.size()});
    used_bytes_ = live_bytes_ + used_bytes_ - start_bytes_;
    marking_ = false;
  }

  double ns_per_byte_ = 1;
  std::vector<double> busy_until_ns_;  // Of each mutator.
  Random random_{1};
  std::uint64_t live_bytes_ = 8 * kGiB;
  std::uint64_t used_bytes_ = live_bytes_;
  Pacer pacer_{1024 * kGiB, 2 * live_bytes_};
  std::uint64_t now_ns_ = 0;
  bool marking_ = false;
  std::uint64_t start_bytes_ = 0;
  std::uint64_t done_ = 0;
  std::uint64_t assist_work_ = 0;
  std::deque<std::uint64_t> window_;  // The assists' work in the last steps.
  Outcome outcome_;
};

TEST(PacerOn64Cpus, LeavesTheMarkingToIdleCpusIfTheyCanDoIt) {
  for (const std::size_t mutators : {1U, 16U, 32U}) {
    const Outcome outcome = Machine(mutators).run(3);
    EXPECT_LT(outcome.assisted_share, 0.02) << mutators;
    EXPECT_LE(outcome.most_of_goal, 1.0) << mutators;
  }
}

TEST(PacerOn64Cpus, LeavesBusyMutatorsAboutHalfOfTheirTime) {
  for (const std::size_t mutators : {48U, 60U, 64U}) {
    const Outcome outcome = Machine(mutators).run(3);
    EXPECT_GT(outcome.least_utilisation, 0.45) << mutators;
    EXPECT_LE(outcome.most_of_goal, 1.0) << mutators;
    EXPECT_EQ(outcome.stalls, 0) << mutators;
  }
}

TEST(PacerOn64Cpus, NeverStallsWhenTheLiveDataOrTheRateJumps) {
  for (const std::size_t mutators : {16U, 64U}) {
    Machine machine(mutators);
    machine.grow_live_data(1.5);
    EXPECT_EQ(machine.run(2).stalls, 0) << mutators;
    machine.speed_up_allocation(3);
    const Outcome outcome = machine.run(2);
    EXPECT_EQ(outcome.stalls, 0) << mutators;
    EXPECT_LE(outcome.most_of_goal, 1.05) << mutators;
  }
}

}  // namespace
}  // namespace tare::gc
