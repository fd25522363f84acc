#include "harness/conformance/probes/sink_driver.h"

#include <unistd.h>

#include <cmath>

#include "harness/conformance/check.h"
#include "runtime/base/clock.h"
#include "runtime/base/errors.h"

namespace tare::conformance::probes {
namespace {

constexpr std::uint64_t kPatienceNs = 30 * kNsPerSecond;

class LentWriter final : public SinkTracer::Writer {
 public:
  explicit LentWriter(RecordingTracer& tracer) : tracer_(tracer) { ++tracer_.live_writers; }
  ~LentWriter() override { --tracer_.live_writers; }
  LentWriter(const LentWriter&) = delete;
  LentWriter& operator=(const LentWriter&) = delete;

  void emit(const events::ProbeFired& event) noexcept override {
    if (this_thread_id() != owner_) ++tracer_.emits_by_other_threads;
    const std::lock_guard lock(tracer_.mutex);
    tracer_.events.push_back(event);
  }

 private:
  RecordingTracer& tracer_;
  const std::uint32_t owner_ = this_thread_id();
};

void require_well_formed(const SinkReport& report) {
  Strings names;
  for (const Metric& metric : report.metrics) {
    require(!metric.name.empty() && !contains(names, metric.name),
            "it reports the metric '{}' twice, or one with no name", metric.name);
    names.push_back(metric.name);
    require(metric.value || !metric.reason.empty(), "the metric {} has no value and no reason",
            metric.name);
    require(std::isfinite(metric.value.value_or(0)), "the metric {} is {}", metric.name,
            metric.value.value_or(0));
  }
  for (const Series& series : report.series) {
    for (const auto& row : series.rows) {
      require(row.size() == series.columns.size(), "the series {} has {} columns, and a row of {}",
              series.name, series.columns.size(), row.size());
    }
  }
}

}  // namespace

std::string_view name_of(Probe probe) { return kProbeNames.at(static_cast<std::size_t>(probe)); }

std::uint32_t this_thread_id() { return static_cast<std::uint32_t>(gettid()); }

void fire(const ProbeHit& hit) {
#define TARE_PASS_0(name) TARE_PROBE(name)
#define TARE_PASS_1(name) TARE_PROBE(name, hit.arguments[0])
#define TARE_PASS_2(name) TARE_PROBE(name, hit.arguments[0], hit.arguments[1])
#define TARE_PASS_CASE(name, arity) \
  case Probe::name:                 \
    TARE_PASS_##arity(name);        \
    break;
  switch (hit.probe) { TARE_PROBE_LIST(TARE_PASS_CASE) }
}

ProbeHit hit_of(std::size_t probe, std::uint64_t first, std::uint64_t second) {
#define TARE_ARITY(name, arity) arity,
  constexpr std::array kArities{TARE_PROBE_LIST(TARE_ARITY)};
  const int arity = kArities.at(probe);
  return {static_cast<Probe>(probe), {arity > 0 ? first : 0, arity > 1 ? second : 0}};
}

void await(FunctionRef<bool()> has_happened, std::string_view what) {
  const std::uint64_t deadline_ns = monotonic_ns() + kPatienceNs;
  while (!has_happened()) {
    require(monotonic_ns() < deadline_ns, "waited {} s for {}", kPatienceNs / kNsPerSecond, what);
    usleep(100);
  }
}

void need(const SinkPlugin& plugin, std::string_view promise) {
  if (!contains(plugin.promises, promise)) {
    skip(promise == "listens" ? "it has no on_probe" : "it takes no tracer");
  }
}

std::unique_ptr<SinkTracer::Writer> RecordingTracer::attach_thread() {
  return std::make_unique<LentWriter>(*this);
}

SinkDriver::SinkDriver(const SinkPlugin& plugin, Tap tap) : plugin_(plugin), tap_(std::move(tap)) {
  try {
    require_probes();
  } catch (const UsageError& compiled_out) {
    skip(compiled_out.what());
  }
  if (tap_) need(plugin, "listens");
  stage("making the sink and preparing it");
  sink_ = plugin.make();
  sink_->prepare();
  if (covers_whole_run()) attach();
  sink_->use_tracer(&tracer_);
}

void SinkDriver::start_timing() {
  stage("the timed region");
  is_timing_ = true;
  sink_->start_timing();
  if (!covers_whole_run()) attach();
}

void SinkDriver::stop_timing() {
  if (!std::exchange(is_timing_, false)) return;
  if (!covers_whole_run()) detach();
  sink_->stop_timing();
}

SinkReport SinkDriver::finish() {
  stop_timing();
  stage("finishing, and reporting");
  detach();
  sink_->use_tracer(nullptr);
  SinkReport report = sink_->finish();
  require_well_formed(report);
  return report;
}

void SinkDriver::attach() {
  if (!contains(plugin_.promises, "listens")) return;
  const auto on_hit = [](void* listener, const ProbeHit& hit) noexcept {
    const auto& self = *static_cast<SinkDriver*>(listener);
    if (self.tap_) self.tap_(hit);
    self.sink_->on_probe(hit);
  };
  attachment_ = plugin_.attach(on_hit, this);
}

}  // namespace tare::conformance::probes
