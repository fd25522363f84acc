#include <gtest/gtest.h>
#include <unistd.h>

#include <memory>
#include <thread>

#include "runtime/base/errors.h"
#include "runtime/base/random.h"
#include "runtime/base/run_threads.h"
#include "tracers/sinks/count_sink.h"
#include "tracers/sinks/herd_sink.h"
#include "tracers/sinks/safepoint_sink.h"
#include "tracers/sinks/spawns_sink.h"
#include "tracers/sinks/testing.h"
#include "tracers/sinks/trace_sink.h"

namespace tare::sinks_testing {
namespace {

TEST(CountSink, CountsExactlyOverThreads) {
  CountSink sink({});
  {
    const ProbeAttachment attachment = attach(sink);
    run_threads(4, [](std::uint32_t) {
      for (int hit = 0; hit < 10'000; ++hit) TARE_PROBE(rt__run__task, 1);
      TARE_PROBE(gc__begin);
    });
  }
  EXPECT_EQ(sink.hits(Probe::rt__run__task), 40'000U);
  EXPECT_EQ(sink.hits(Probe::gc__begin), 4U);
  EXPECT_EQ(sink.hits(Probe::gc__end), 0U);
}

TEST(Probes, NoHitReachesASinkOnceItIsDetached) {
  const std::jthread hitter([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      TARE_PROBE(gc__end);
      std::this_thread::yield();
    }
  });
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    const auto sink = std::make_unique<CountSink>(Settings());
    {
      const ProbeAttachment attachment = attach(*sink);
      const std::uint32_t wanted = random.below(4);
      while (sink->hits(Probe::gc__end) < wanted) std::this_thread::yield();
    }
    const std::uint64_t at_detach = sink->hits(Probe::gc__end);
    std::this_thread::yield();
    ASSERT_EQ(sink->hits(Probe::gc__end), at_detach);
  }
}

// Its writers expect to stay on one thread, and to be given 1, 2, 3... as `first`.
struct StrictTracer final : SinkTracer {
  struct StrictWriter final : Writer {
    explicit StrictWriter(StrictTracer& owner) : tracer(owner) { ++tracer.writers; }
    ~StrictWriter() override {
      EXPECT_EQ(gettid(), thread);
      tracer.events += events;
      --tracer.writers;
    }
    void emit(const events::ProbeFired& event) noexcept override {
      EXPECT_EQ(gettid(), thread);
      EXPECT_EQ(event.thread, static_cast<std::uint32_t>(thread));
      EXPECT_EQ(kProbeNames[event.probe], "gc__assist__end");
      EXPECT_EQ(event.first, ++events);
      EXPECT_EQ(event.second, ~events);
    }

    StrictTracer& tracer;
    const pid_t thread = gettid();
    std::uint64_t events = 0;
  };

  std::unique_ptr<Writer> attach_thread() override {
    if (refuses) throw std::runtime_error("no room for a writer");
    return std::make_unique<StrictWriter>(*this);
  }

  bool refuses = false;
  std::atomic<int> writers{0};
  std::atomic<std::uint64_t> events{0};
};

void hit_in_order(std::uint64_t hits) {
  for (std::uint64_t hit = 1; hit <= hits; ++hit) TARE_PROBE(gc__assist__end, hit, ~hit);
}

TEST(TraceSink, GivesEachThreadAWriterOfItsOwnAndLosesNothing) {
  Random random(2);
  for (int round = 0; round < 20; ++round) {  // The main thread meets a new sink each time.
    StrictTracer tracer;
    TraceSink sink({});
    sink.use_tracer(&tracer);
    std::uint64_t hits = 5;
    {
      const ProbeAttachment attachment = attach(sink);
      std::array<std::jthread, 4> threads;
      for (std::jthread& thread : threads) {
        const std::uint64_t own = random.below(200);
        hits += own;
        thread = std::jthread(hit_in_order, own);
      }
      hit_in_order(5);
    }
    EXPECT_EQ(tracer.writers, 1);
    sink.use_tracer(nullptr);
    sink.finish();
    EXPECT_EQ(tracer.writers, 0);
    EXPECT_EQ(tracer.events, hits);
    EXPECT_EQ(sink.traced_events(), hits);
  }
}

TEST(TraceSink, FailsIfTheTracerWillNotAttachAThread) {
  StrictTracer tracer;
  tracer.refuses = true;
  TraceSink sink({});
  sink.use_tracer(&tracer);
  {
    const ProbeAttachment attachment = attach(sink);
    hit_in_order(2);
  }
  sink.use_tracer(nullptr);
  EXPECT_THROW(sink.finish(), std::runtime_error);
}

TEST(SafepointSink, BucketsThePausesAndPutsTheLatestTaskFirst) {
  SafepointSink sink({});
  EXPECT_EQ(figure(sink, "safepoint_max_ns"), std::nullopt);
  EXPECT_EQ(rows(sink, "safepoint_histogram"), Rows());
  const ProbeAttachment attachment = attach(sink);
  TARE_PROBE(gc__pause__stopped, 999, 0);
  TARE_PROBE(gc__pause__stopped, 1000, 7);
  TARE_PROBE(gc__pause__stopped, 7999, 7);
  TARE_PROBE(gc__pause__stopped, 8000, 9);
  TARE_PROBE(gc__pause__end, 5, 5);
  EXPECT_EQ(
      rows(sink, "safepoint_histogram"),
      (Rows{{0, 1000, 1}, {1000, 2000, 1}, {2000, 4000, 0}, {4000, 8000, 1}, {8000, 16000, 1}}));
  EXPECT_EQ(rows(sink, "late_tasks"),
            (Rows{{9, 1, 8000, 8000}, {7, 2, 8999, 7999}, {0, 1, 999, 999}}));
  EXPECT_EQ(figure(sink, "safepoint_p50_ns"), 1000);
}

TEST(SpawnsSink, ListsChildrenButNotGrandchildrenOfAParent) {
  SpawnsSink all(with_parent("any"));
  SpawnsSink filtered(with_parent("1"));
  for (SpawnsSink* sink : {&all, &filtered}) {
    const ProbeAttachment attachment = attach(*sink);
    TARE_PROBE(rt__new__task, 1, 2);
    TARE_PROBE(rt__taskq__insert, 1, 2);
    TARE_PROBE(rt__new__task, 2, 3);
    TARE_PROBE(rt__new__task, 2, 4);
  }
  EXPECT_EQ(rows(all, "spawns"), (Rows{{1, 2}, {2, 3}, {2, 4}}));
  EXPECT_EQ(rows(all, "parents"), (Rows{{2, 2}, {1, 1}}));
  EXPECT_EQ(rows(filtered, "spawns"), (Rows{{1, 2}}));
  EXPECT_THROW(SpawnsSink(with_parent("first")), UsageError);
}

TEST(SpawnsSink, CountsWhatItHasNoRoomToList) {
  SpawnsSink sink(with_parent("any"));
  for (std::uint64_t child = 0; child < SpawnsSink::kMostListed + 3; ++child) {
    sink.on_probe({Probe::rt__new__task, {1, child}});
  }
  EXPECT_EQ(figure(sink, "spawn_count"), SpawnsSink::kMostListed + 3);
  EXPECT_EQ(figure(sink, "spawns_unlisted"), 3);
}

TEST(HerdSink, TellsWorkersWhoFoundWorkFromThoseWhoFoundNothing) {
  const auto sink = std::make_unique<HerdSink>(Settings());
  EXPECT_EQ(figure(*sink, "woken_per_task"), std::nullopt);
  const ProbeAttachment attachment = attach(*sink);
  TARE_PROBE(rt__taskq__insert, 0, 10);
  TARE_PROBE(rt__sleep__check__wake, 1, 1);
  TARE_PROBE(rt__sleep__check__wake, 2, 1);
  std::jthread([] {
    TARE_PROBE(rt__taskq__get, 1, 10);  // Another thread's hits don't end this one's waking.
    TARE_PROBE(rt__sleep__check__sleep, 1);
    TARE_PROBE(rt__sleep__check__sleep, 2);
  }).join();
  TARE_PROBE(rt__sleep__check__wake, 3, 1);
  TARE_PROBE(rt__taskq__insert, 0, 11);
  TARE_PROBE(rt__sleep__check__wake, 1, 1);
  TARE_PROBE(rt__sleep__check__sleep, 3);
  EXPECT_EQ(rows(*sink, "wakings"), (Rows{{1, 1}, {2, 0}, {3, 1}}));
  EXPECT_EQ(figure(*sink, "woken_per_task"), 2);
  EXPECT_EQ(figure(*sink, "found_work"), 1);
  EXPECT_EQ(figure(*sink, "found_nothing"), 2);
}

TEST(Probes, ComputeTheirArgumentsOnlyWhileAttached) {
  std::uint64_t computed = 0;
  ProbeHit last{};
  TARE_PROBE(rt__new__task, ++computed, 7);
  {
    const ProbeAttachment attachment(
        [](void* into, const ProbeHit& hit) noexcept { *static_cast<ProbeHit*>(into) = hit; },
        &last);
    TARE_PROBE(rt__new__task, ++computed, 8);
  }
  TARE_PROBE(rt__new__task, ++computed, 9);
  EXPECT_EQ(computed, 1U);
  EXPECT_EQ(last.probe, Probe::rt__new__task);
  EXPECT_EQ(last.arguments, (std::array<std::uint64_t, 2>{1, 8}));
}

}  // namespace
}  // namespace tare::sinks_testing
