#include <gtest/gtest.h>

#include <memory>
#include <thread>

#include "runtime/base/random.h"
#include "tracers/sinks/count_sink.h"

namespace tare {
namespace {

void count_hit(void* sink, const ProbeHit& hit) noexcept {
  static_cast<CountSink*>(sink)->on_probe(hit);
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

TEST(CountSink, CountsExactlyOverThreads) {
  CountSink sink({});
  {
    const ProbeAttachment attachment(count_hit, &sink);
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        for (int hit = 0; hit < 10'000; ++hit) TARE_PROBE(rt__run__task, 1);
        TARE_PROBE(gc__begin);
      });
    }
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
      const ProbeAttachment attachment(count_hit, sink.get());
      const std::uint32_t wanted = random.below(4);
      while (sink->hits(Probe::gc__end) < wanted) std::this_thread::yield();
    }
    const std::uint64_t at_detach = sink->hits(Probe::gc__end);
    std::this_thread::yield();
    ASSERT_EQ(sink->hits(Probe::gc__end), at_detach);
  }
}

}  // namespace
}  // namespace tare
