// What a sink does with the hits that it is given.
#include <pthread.h>

#include <algorithm>
#include <latch>

#include "harness/conformance/probes/checks.h"
#include "harness/conformance/probes/streams.h"
#include "harness/conformance/wraparound.h"
#include "runtime/base/random.h"
#include "runtime/base/run_threads.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"
#include "workloads/fibers/fiber_core.h"

namespace tare::conformance::probes {
namespace {

constexpr std::size_t kHitters = 4;

// The first argument is small, so that it is plausible as a task or a worker.
ProbeHit random_hit(Random& random) {
  return hit_of(random.below(kProbeNames.size()), 1 + random.below(8), random.next());
}

// Runs `work(index)` on threads that start together, and have exited when this returns.
void on_threads(FunctionRef<void(std::size_t)> work) {
  std::latch start(kHitters);
  run_threads(kHitters, [&](std::uint32_t index) {
    start.arrive_and_wait();
    work(index);
  });
}

Stream hits_of_real_programs(const SinkPlugin& plugin) {
  Stream all = record_tasks(plugin).stream;
  for (const Collections& recorded : record_collections(plugin)) {
    all.insert(all.end(), recorded.stream.begin(), recorded.stream.end());
  }
  std::erase_if(all, [](const RecordedHit& recorded) { return recorded.is_mark; });
  return all;
}

void replay(const SinkPlugin& plugin, std::span<const RecordedHit> hits) {
  SinkDriver driver(plugin);
  driver.start_timing();
  stage(fmt::format("hearing {} hits, from one of {}", hits.size(), name_of(hits.front().probe)));
  for (const RecordedHit& recorded : hits)
    fire({recorded.probe, {recorded.first, recorded.second}});
  driver.finish();
}

// Runs `work` on a thread whose stack is filled with a pattern, and returns how much stack it used.
std::size_t stack_bytes_of(FunctionRef<void()> work) {
  constexpr char kPaint = 0x5a;
  std::vector<char> stack(8 * kMiB, kPaint);
  struct Call {
    FunctionRef<void()> work;
    const char* lowest;
    std::size_t used_bytes = 0;
  } call{work, stack.data()};
  const auto start = [](void* argument) -> void* {
    auto& own = *static_cast<Call*>(argument);
    const auto* frame = static_cast<const char*>(__builtin_frame_address(0));
    own.work();
    const char* reached = own.lowest;
    while (*reached == kPaint) ++reached;
    own.used_bytes = static_cast<std::size_t>(frame - reached);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &call) != 0) skip("no thread would start");
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return call.used_bytes;
}

}  // namespace

void reports_without_hits(const Tested& plugin) {
  SinkDriver driver(plugin);
  driver.start_timing();
  driver.finish();
}

void counts_every_hit(const Tested& plugin) {
  constexpr std::uint64_t kHitsOfOneProbe = 70'000;  // More than 16 bits hold.
  constexpr std::uint64_t kHitsEach = 5000;
  Random random(seed());
  SinkDriver driver(plugin);
  fire(random_hit(random));
  driver.start_timing();
  for (std::uint64_t hit = 0; hit < kHitsOfOneProbe; ++hit) fire({Probe::gc__finalizer, {}});
  on_threads([](std::size_t index) {
    Random own(seed(), index + 1);
    for (std::uint64_t hit = 0; hit < kHitsEach; ++hit) fire(random_hit(own));
  });
  for (std::size_t threads = 0; threads < kPast8Bits; threads += kHitters) {
    on_threads([](std::size_t /*index*/) { fire({Probe::gc__finalizer, {}}); });
  }
  driver.stop_timing();
  fire(random_hit(random));
  const std::uint64_t expected =
      kHitsOfOneProbe + kHitters * kHitsEach + kPast8Bits + (driver.covers_whole_run() ? 2 : 0);
  for (const Metric& metric : driver.finish().metrics) {
    if (metric.name != metrics::kProbeHits) continue;
    require(metric.value == static_cast<double>(expected), "it counted {} hits of {}",
            metric.value.value_or(0), expected);
    return;
  }
  fail("it reports no metric probe_hits");
}

void joins_in_mid_stream(const Tested& plugin) {
  constexpr std::uint32_t kLongestStretch = 200;
  const Stream all = hits_of_real_programs(plugin);
  Random random(seed());
  // Replays a stretch that starts at each probe in turn.
  for (std::size_t probe = 0; probe < kProbeNames.size(); ++probe) {
    const auto first = std::ranges::find(all, static_cast<Probe>(probe), &RecordedHit::probe);
    if (first == all.end()) continue;
    replay(plugin,
           {first, std::min<std::size_t>(all.end() - first, 1 + random.below(kLongestStretch))});
  }
}

void fits_a_fiber_stack(const Tested& plugin) {
  const std::size_t limit_bytes = fibers::RunOptions{}.stack_bytes / 2;
  const Stream all = hits_of_real_programs(plugin);
  SinkDriver driver(plugin);
  driver.start_timing();
  const std::size_t used_bytes = stack_bytes_of([&] {
    for (const RecordedHit& recorded : all)
      fire({recorded.probe, {recorded.first, recorded.second}});
  });
  driver.finish();
  require(used_bytes <= limit_bytes, "a hit took {} bytes of stack, and the limit is {}",
          used_bytes, limit_bytes);
  observe(fmt::format("a hit took at most {} bytes of stack", used_bytes));
}

void traces_every_hit(const Tested& plugin) {
  constexpr std::size_t kHitsEach = kPast16Bits;
  need(plugin, "traces");
  SinkDriver driver(plugin);
  driver.start_timing();
  std::array<std::uint32_t, kHitters> threads{};
  on_threads([&](std::size_t index) {
    threads.at(index) = this_thread_id();
    Random own(seed(), index);
    for (std::size_t hit = 0; hit < kHitsEach; ++hit) fire(random_hit(own));
  });
  driver.stop_timing();
  const std::uint64_t claimed = driver.sink().traced_events();
  driver.finish();
  const std::vector<events::ProbeFired>& traced = driver.tracer().events;
  require(traced.size() == kHitters * kHitsEach && claimed == traced.size(),
          "of {} hits it traced {}, and traced_events() is {}", kHitters * kHitsEach, traced.size(),
          claimed);
  for (std::size_t index = 0; index < kHitters; ++index) {
    Random own(seed(), index);
    std::size_t found = 0;
    for (const events::ProbeFired& event : traced) {
      if (event.thread != threads.at(index)) continue;
      const auto [probe, arguments] = random_hit(own);
      require(
          Probe{event.probe} == probe && std::array{event.first, event.second} == arguments,
          "hit {} of a thread was probe {} with ({}, {}), and its event is probe {} with ({}, {})",
          found, static_cast<int>(probe), arguments[0], arguments[1], event.probe, event.first,
          event.second);
      ++found;
    }
    require(found == kHitsEach, "a thread made {} hits, and {} events name it", kHitsEach, found);
  }
}

void returns_the_tracer(const Tested& plugin) {
  need(plugin, "traces");
  SinkDriver driver(plugin);
  driver.start_timing();
  // The other threads have exited by the time the tracer is taken back, and this one has not.
  fire({Probe::gc__begin, {}});
  on_threads([](std::size_t /*index*/) { fire({Probe::gc__end, {}}); });
  driver.stop_timing();
  driver.sink().use_tracer(nullptr);
  const RecordingTracer& tracer = driver.tracer();
  require(tracer.emits_by_other_threads == 0, "{} events went to another thread's writer",
          tracer.emits_by_other_threads.load());
  require(tracer.live_writers == 0, "it still has {} writers after use_tracer(nullptr)",
          tracer.live_writers.load());
}

}  // namespace tare::conformance::probes
