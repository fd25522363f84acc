// The probes' mutants: sinks that each have one bug, and then those of runtimes.cc.
#include <unistd.h>

#include <cstdio>
#include <map>
#include <mutex>

#include "harness/conformance/mutants/probes/runtimes.h"

namespace tare::conformance::probes {
namespace {

constexpr Mutant kSinkMutants[] = {
    {"mean-of-nothing", "reports_without_hits", "a mean divides by no pauses"},
    {"narrow-counter", "counts_every_hit", "a count wraps at 16 bits"},
    {"narrow-thread-number", "counts_every_hit",
     "the 257th thread clears the count of an earlier one"},
    {"thread-sequence-wraps", "traces_every_hit",
     "a hit is dropped when its thread's 16-bit sequence number wraps"},
    {"sequence-wraps", "traces_every_hit",
     "a hit is dropped when the sink's 16-bit sequence number wraps"},
    {"forgets-exited-threads", "counts_every_hit", "the total leaves out threads that have exited"},
    {"assumes-a-beginning", "joins_in_mid_stream",
     "a pause's end looks up a beginning that was never heard"},
    {"large-frame", "fits_a_fiber_stack", "each hit is formatted in a large local buffer"},
    {"narrow-arguments", "traces_every_hit", "arguments are traced as 32 bits"},
    {"shared-writer", "returns_the_tracer", "all threads share the first one's writer"},
    {"keeps-writers", "returns_the_tracer", "writers outlive the tracer"},
};

bool has(FlawIn<kSinkMutants> flaw) noexcept { return flaw.is_active(); }

// Counts and traces every hit, and finds the mean number of hits in a pause.
class BusySink {
 public:
  static constexpr std::string_view kSummary = "does a little of everything";
  static constexpr bool kNeedsTrace = true;
  static constexpr bool kCountsHits = true;

  explicit BusySink(const Settings& /*settings*/) {}

  void use_tracer(SinkTracer* tracer) {
    if (!has("keeps-writers")) writers_.clear();
    tracer_ = tracer;
  }

  void on_probe(const ProbeHit& hit) noexcept {
    if (has("large-frame")) format_on_the_stack(hit);
    const auto thread = static_cast<std::uint32_t>(gettid());
    const std::lock_guard lock(mutex_);
    thread_local const auto kLife = std::make_shared<char>();
    const bool is_new = lives_.insert_or_assign(thread, kLife).second;
    if (is_new && lives_.size() > 256 && has("narrow-thread-number")) {
      hits_.begin()->second = 0;
    }
    ++traced_;
    if (++hits_[thread] == 1U << 16 && has("narrow-counter")) hits_[thread] = 0;
    follow_pauses(hit.probe);
    if (hits_[thread] == 1U << 16 && has("thread-sequence-wraps")) return;
    if (traced_ % (1U << 16) == 0 && has("sequence-wraps")) return;
    auto& writer = writers_[has("shared-writer") ? 0 : thread];
    if (writer == nullptr) writer = tracer_->attach_thread();
    const std::uint64_t mask = has("narrow-arguments") ? UINT32_MAX : UINT64_MAX;
    writer->emit({static_cast<std::uint8_t>(hit.probe), thread, hit.arguments[0] & mask,
                  hit.arguments[1] & mask});
  }

  std::uint64_t traced_events() const { return traced_; }

  void report(std::vector<Metric>& metrics) const {
    double hits = 0;
    for (const auto& [thread, count] : hits_) {
      const bool is_gone = lives_.at(thread).expired();
      if (!is_gone || !has("forgets-exited-threads")) hits += static_cast<double>(count);
    }
    metrics.push_back({"probe_hits", hits, "count"});
    Metric mean{.name = "hits_per_pause", .unit = "ratio", .reason = "there was no pause"};
    if (pauses_ > 0 || has("mean-of-nothing")) mean.value = hits_in_pauses_ / pauses_;
    metrics.push_back(mean);
  }

 private:
  [[gnu::noinline]] static void format_on_the_stack(const ProbeHit& hit) {
    std::array<char, 1 << 15> line{};
    std::snprintf(line.data(), line.size(), "%d", static_cast<int>(hit.probe));
  }

  void follow_pauses(Probe probe) {
    if (probe == Probe::gc__pause__begin) pause_began_at_ = traced_;
    if (probe != Probe::gc__pause__end) return;
    if (!pause_began_at_ && !has("assumes-a-beginning")) return;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the bug.
    hits_in_pauses_ += static_cast<double>(traced_ - pause_began_at_.value());
    ++pauses_;
    pause_began_at_.reset();
  }

  std::mutex mutex_;
  SinkTracer* tracer_ = nullptr;
  std::map<std::uint32_t, std::unique_ptr<SinkTracer::Writer>> writers_;
  std::map<std::uint32_t, std::uint64_t> hits_;
  std::map<std::uint32_t, std::weak_ptr<char>> lives_;
  std::uint64_t traced_ = 0;
  std::optional<std::uint64_t> pause_began_at_;
  double hits_in_pauses_ = 0;
  double pauses_ = 0;
};

}  // namespace
}  // namespace tare::conformance::probes

int main(int argc, char** argv) {
  using namespace tare::conformance;
  Program program;
  program.add(probe_sink_plugin<probes::BusySink>("control"));
  add_mutants(program, probe_sink_plugin<probes::BusySink>, probes::kSinkMutants);
  probes::add_runtime_mutants(program);
  return program.main(argc, argv);
}
