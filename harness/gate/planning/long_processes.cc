#include "harness/gate/planning/long_processes.h"

#include <algorithm>
#include <memory>

#include "runtime/base/units.h"

namespace tare::gate {
namespace {

constexpr double kLeastShare = 1.0 / 16;
constexpr std::size_t kMostShortenedPairs = 25;
// A cost is obvious if it adds a quarter, and for memory also this many bytes.
constexpr double kObviousRatio = 1.25;
constexpr double kObviousBytes = 2 * kMiB;

// The metrics in which NEW is obviously worse.
Strings obvious_costs(const Pair& pair) {
  Strings names;
  for (const Metric& after : pair[kNew].metrics) {
    const Metric* before = results::find(pair[kOld].metrics, after.name);
    if (before == nullptr || !before->value || !after.value) continue;
    if (*after.value >
        kObviousRatio * *before->value + (after.unit == "bytes" ? kObviousBytes : 0)) {
      names.push_back(after.name);
    }
  }
  return names;
}

// Proving a regression takes over a dozen pairs, which is slow at full length. So if the first pair
// shows an obvious cost, later pairs use the shortest length that still shows it. They report only
// the metrics with that cost, since they are too short to reveal others. The full length is
// restored if a shortened pair misses the cost, or after kMostShortenedPairs. Both runs of a pair
// have the same length, so neither side is favoured.
class LengthChooser {
 public:
  LengthChooser(LongProcesses processes, RunContext& context)
      : processes_(std::move(processes)), context_(context) {}

  void before_pair() {
    context_.choose_start_cpu();
    if (pairs_ != 1 || costs_.empty()) return;
    for (share_ = kLeastShare; share_ < 1; share_ *= 2) {
      Pair pair{run(kOld), run(kNew)};
      if (pair[kOld].status != results::Status::kOk || pair[kNew].status != results::Status::kOk) {
        continue;
      }
      complete(pair, costs_);
      if (const Strings shown = obvious_costs(pair); !shown.empty()) {
        costs_ = shown;
        return;
      }
    }
  }

  results::Cell run(Side side) const { return processes_.run(side, share_); }

  void after_pair(Pair& pair) {
    complete(pair, share_ < 1 ? costs_ : processes_.metrics);
    if (pairs_++ == 0) costs_ = obvious_costs(pair);
    if (obvious_costs(pair) != costs_ || pairs_ > kMostShortenedPairs) share_ = 1;
  }

 private:
  void complete(Pair& pair, const Strings& metrics) const {
    if (processes_.complete) processes_.complete(pair);
    for (results::Cell& cell : pair) keep_metrics(cell, metrics, Keep::kOnly);
  }

  LongProcesses processes_;
  RunContext& context_;
  double share_ = 1;
  std::size_t pairs_ = 0;
  Strings costs_;  // Obvious both in the first pair and at the chosen length.
};

}  // namespace

void add_long_processes(Comparison& comparison, RunContext& context, LongProcesses processes) {
  const auto chooser = std::make_shared<LengthChooser>(std::move(processes), context);
  Benchmark benchmark = comparison.benchmarks.back();
  benchmark.lengthens = comparison.benchmarks.size() - 1;
  comparison.trials.push_back(
      {.benchmark = comparison.benchmarks.size(),
       .run = [chooser](Side side, std::size_t) { return chooser->run(side); },
       .before_pair = [chooser] { chooser->before_pair(); },
       .notes = {"in long processes, which meet rare costs and leaks"},
       .after_pair = [chooser](Pair& pair) { chooser->after_pair(pair); }});
  comparison.benchmarks.push_back(std::move(benchmark));
}

}  // namespace tare::gate
