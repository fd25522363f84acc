// When probes are live, and when they are idle.
#include <unistd.h>

#include <thread>

#include "harness/conformance/probes/checks.h"
#include "harness/conformance/probes/sink_driver.h"
#include "runtime/base/clock.h"
#include "runtime/base/random.h"

namespace tare::conformance::probes {
namespace {

void require_idle(std::string_view when) {
  const auto argument = [when](const char* probe) -> std::uint64_t {
    fail("{} computed an argument {}", probe, when);
  };
#define TARE_TRY_0(name)
#define TARE_TRY_1(name) TARE_PROBE(name, argument(#name));
#define TARE_TRY_2(name) TARE_PROBE(name, argument(#name), 0);
#define TARE_TRY(name, arity) TARE_TRY_##arity(name)
  TARE_PROBE_LIST(TARE_TRY)
}

// One thread's numbered hits.
struct Hitter {
  void hit(std::uint64_t own_number) {
    const std::uint64_t number = ++begun;
    fire({Probe::gc__mark_end, {number, own_number}});
    ended = number;
  }

  std::atomic<std::uint64_t> begun{0};
  std::atomic<std::uint64_t> ended{0};
};

using Hitters = std::array<Hitter, 3>;  // The first is the thread that attaches.

void attach_among(const SinkPlugin& plugin, Hitters& hitters, std::uint64_t least_hits) {
  std::array<std::vector<std::uint64_t>, std::tuple_size_v<Hitters>> recorded;
  SinkDriver driver(plugin, [&](const ProbeHit& hit) {
    recorded.at(hit.arguments[1]).push_back(hit.arguments[0]);
  });
  driver.start_timing();
  std::array<std::pair<std::uint64_t, std::uint64_t>, std::tuple_size_v<Hitters>> owed;
  for (std::size_t index = 0; index < hitters.size(); ++index) {
    const std::uint64_t first = hitters[index].begun.fetch_add(0) + 1;
    const auto has_hit_enough = [&] { return hitters[index].ended >= first + least_hits; };
    while (index == 0 && !has_hit_enough()) hitters[0].hit(0);
    await(has_hit_enough, "a thread to hit probes");
    owed[index] = {first, hitters[index].ended};
  }
  driver.finish();
  for (std::size_t index = 0; index < hitters.size(); ++index) {
    const auto [first, last] = owed[index];
    std::erase_if(recorded[index],
                  [&](std::uint64_t number) { return number < owed[index].first; });
    for (std::uint64_t at = 0; at <= last - first; ++at) {
      require(
          at < recorded[index].size() && recorded[index][at] == first + at,
          "thread {} made hits {} to {} while it was attached, and it missed or repeated one at {}",
          index, first, last, first + at);
    }
  }
}

}  // namespace

void idle_computes_nothing(const Tested& plugin) {
  {
    const std::unique_ptr<ErasedSink> unprepared = plugin.make();
    require_idle("before the sink was prepared");
  }
  SinkDriver driver(plugin);
  driver.start_timing();
  driver.finish();
  require_idle("after the sink had finished");
}

void attaches_in_mid_run(const Tested& plugin) {
  constexpr int kAttachments = 10;
  Hitters hitters;
  std::vector<std::jthread> threads;
  threads.reserve(hitters.size());
  for (std::size_t index = 1; index < hitters.size(); ++index) {
    threads.emplace_back([&, index](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        hitters[index].hit(index);
        if (hitters[index].ended % 256 == 0) usleep(20);
      }
    });
  }
  Random random(seed());
  for (int round = 0; round < kAttachments; ++round)
    attach_among(plugin, hitters, 1 + random.below(500));
}

void detaching_awaits_calls(const Tested& plugin) {
  // The call of on_probe is held until the detaching thread has clearly been waiting for it. If
  // that thread spins, its CPU clock shows so however busy the machine is. If it sleeps, two
  // seconds will do.
  constexpr std::uint64_t kSpinNs = 2'000'000;
  constexpr std::uint64_t kSleepNs = 2 * kNsPerSecond;
  clockid_t detacher{};
  pthread_getcpuclockid(pthread_self(), &detacher);
  std::atomic<bool> in_call = false;
  std::atomic<bool> detaching = false;
  SinkDriver driver(plugin, [&](const ProbeHit& /*hit*/) {
    in_call = true;
    await([&] { return detaching.load(); }, "the sink to be detached");
    const std::uint64_t spun_ns = read_clock_ns(detacher) + kSpinNs;
    const std::uint64_t slept_ns = monotonic_ns() + kSleepNs;
    await([&] { return read_clock_ns(detacher) > spun_ns || monotonic_ns() > slept_ns; },
          "time to pass");
    in_call = false;
  });
  driver.start_timing();
  const std::jthread caller([] { fire({Probe::gc__begin, {}}); });
  await([&] { return in_call.load(); }, "a hit to reach the sink");
  detaching = true;
  driver.detach();
  require(!in_call, "detaching returned while a call was in progress");
  driver.finish();
}

}  // namespace tare::conformance::probes
