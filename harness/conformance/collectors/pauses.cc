// Checks of how much work is done while a mutator waits. Noise only adds to a pause or a stall, so
// the best of several cycles counts. A collector that does the work in one piece fails in all of
// them.

#include <algorithm>
#include <atomic>
#include <limits>
#include <thread>

#include "harness/conformance/collectors/meters.h"
#include "harness/conformance/collectors/objects.h"
#include "runtime/base/clock.h"
#include "workloads/fibers/wait_group.h"

namespace tare::conformance::collectors {
namespace {

constexpr int kAttempts = 5;
constexpr std::size_t kShortListLength = 32;

std::uint64_t least_of(int attempts, FunctionRef<std::uint64_t()> measure) {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  while (attempts-- != 0) least = std::min(least, measure());
  return least;
}

// The least result of up to kAttempts calls of `measure`. It stops at the first within `bound`.
std::uint64_t best_attempt(std::uint64_t bound, FunctionRef<std::uint64_t()> measure) {
  std::uint64_t least = measure();
  for (int attempt = 1; attempt < kAttempts && least > bound; ++attempt) {
    least = std::min(least, measure());
  }
  return least;
}

// Fills the array with short lists, which any number of markers can share. Returns the most CPU
// time that this thread spent on eight consecutive lists.
std::uint64_t grow_lists(AnyHeap& heap, const Root<AnyArray>& array) {
  std::uint64_t longest_ns = 0;
  std::uint64_t then_ns = thread_cpu_ns();
  for (std::size_t index = 0; index < array->size; ++index) {
    put(heap, array, index, make_canary(heap, index, kShortListLength));
    if (index % 8 != 7) continue;
    const std::uint64_t now_ns = thread_cpu_ns();
    longest_ns = std::max(longest_ns, now_ns - std::exchange(then_ns, now_ns));
  }
  return longest_ns;
}

// The most work that the process did between two allocations of this thread, while another ran a
// cycle. On one CPU the scheduler keeps that to a few time slices, unless this thread has to wait.
std::uint64_t longest_stall_in_cycle(Fixture& fixture, AnyHeap& heap) {
  std::atomic<bool> done{false};
  std::uint64_t longest_ns = 0;
  std::uint64_t then_ns = process_cpu_ns();
  std::thread collecting([&] {
    AnyThread(fixture.world, fixture.collector).collect();
    done = true;
  });
  for (bool last = false; !last;) {
    last = done;
    make<Node>(heap);
    heap.safepoint();
    const std::uint64_t now_ns = process_cpu_ns();
    longest_ns = std::max(longest_ns, now_ns - std::exchange(then_ns, now_ns));
  }
  const BlockingRegion waiting(heap.thread());
  collecting.join();
  return longest_ns;
}

}  // namespace

void marks_concurrently(const Tested& plugin) {
  if (!plugin.promised.reclaims) skip("it reclaims nothing, so it needn't mark at all");
  AttachedFixture fixture(plugin);
  const Root lists(fixture.heap,
                   make_any_array(fixture.heap, 8 * kMiB / sizeof(Node) / kShortListLength));
  grow_lists(fixture.heap, lists);
  fixture.heap.collect();
  const std::uint64_t paused_percent = best_attempt(49, [&] {
    const CycleWork work = measure_cycle(fixture, fixture.heap);
    return 100 * work.paused_ns / std::max<std::uint64_t>(work.total_ns, 1);
  });
  require(paused_percent < 50, "in the best of {} cycles over 8 MiB, pauses held {}% of the work",
          kAttempts, paused_percent);
}

void idle_fibers(const Tested& plugin) {
  constexpr std::size_t kFibers = 100'000;
  skip_without_memory(2 * kFibers * fibers::kResidentBytesPerFiber);
  Fixture fixture(plugin);
  fibers::WaitGroup parking(kFibers);
  fibers::WaitGroup measuring(1);
  fixture.run_fibers([&](AnyFiber& first) {
    const auto longest_pause = [&] { return measure_cycle(fixture, first).longest_pause_ns; };
    const std::uint64_t alone_ns = least_of(kAttempts, longest_pause);
    stage("starting 100,000 fibers");
    for (std::size_t index = 0; index < kFibers; ++index) {
      first.spawn([&, index](AnyFiber& self) {
        const Root kept(self, make_canary(self, index, 1));
        parking.done(self);
        measuring.wait(self);
        require_canary(self, kept.get(), index, "by one of 100,000 idle fibers", 1);
      });
    }
    parking.wait(first);
    stage("collecting beside 100,000 idle fibers");
    first.collect();
    const std::uint64_t visit_ns = least_of(3, [&] {
      const std::uint64_t began_ns = thread_cpu_ns();
      std::size_t slots = 0;
      for (std::size_t index = 0; index < fixture.world.stacks().size(); ++index) {
        fixture.world.stacks()[index].for_each_slot([&](void** /*slot*/) { ++slots; });
      }
      require(slots >= kFibers, "the fibers' stacks hold only {} roots", slots);
      return thread_cpu_ns() - began_ns;
    });
    const std::uint64_t bound_ns = alone_ns + visit_ns / 4;
    const std::uint64_t crowded_ns = best_attempt(bound_ns, longest_pause);
    const std::string figures = fmt::format(
        "a cycle's longest pause is {:.3f} ms of work alone and {:.3f} ms with the fibers, whose "
        "roots take {:.3f} ms to visit",
        in_ms(alone_ns), in_ms(crowded_ns), in_ms(visit_ns));
    require(crowded_ns <= bound_ns, "{}", figures);
    observe(figures);
    overwrite_freed(first);
    measuring.done(first);
  });
}

// Most of the array is null and never written. That saves memory, and the collector must still scan
// it.
void huge_array(const Tested& plugin) {
  constexpr std::size_t kSlots = kGiB / kWordBytes;
  constexpr std::size_t kCanaries = 16;
  const auto slot_of = [](std::size_t canary) { return canary * (kSlots - 1) / (kCanaries - 1); };
  skip_without_memory((plugin.promised.moving ? 5 : 3) * kGiB / 2);
  confine_to_one_cpu();
  AttachedFixture fixture(plugin, {.cpus = 1});
  AnyHeap& heap = fixture.heap;
  stage("making an array of 1 GiB");
  const Root array(heap, make_table(heap, kSlots));
  for (std::size_t canary = 0; canary < kCanaries; ++canary) {
    put(heap, array, slot_of(canary), make_canary(heap, canary));
  }
  stage("collecting an array of 1 GiB");
  heap.collect();
  const std::uint64_t cycle_ns = measure_cycle(fixture, heap).total_ns;
  // The bound is at least 10 ms, or the scheduler's time slices would count as stalls.
  const std::uint64_t bound_ns = std::max<std::uint64_t>(cycle_ns / 3, 10'000'000);
  const std::uint64_t stall_ns =
      best_attempt(bound_ns, [&] { return longest_stall_in_cycle(fixture, heap); });
  const std::string figures =
      fmt::format("a cycle is {:.1f} ms of work, and a thread was stalled for {:.1f} ms of it",
                  in_ms(cycle_ns), in_ms(stall_ns));
  require(stall_ns <= bound_ns, "{}", figures);
  observe(figures);
  overwrite_freed(heap);
  for (std::size_t canary = 0; canary < kCanaries; ++canary) {
    require_canary(heap, get(heap, array.get(), slot_of(canary)), canary, "by an array of 1 GiB");
  }
}

// With this headroom, the last cycle while the heap grows has to mark at least two thirds of it.
void fully_live_heap(const Tested& plugin) {
  constexpr std::uint64_t kBytes = 32 * kMiB;
  skip_without_memory(16 * kBytes);
  AttachedFixture fixture(plugin, {.headroom_percent = 50, .cpus = 1});
  AnyHeap& heap = fixture.heap;
  const Root lists(heap, make_any_array(heap, kBytes / sizeof(Node) / kShortListLength));
  std::uint64_t cycle_ns = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t stall_ns = cycle_ns;
  const std::uint64_t stalled_percent = best_attempt(24, [&] {
    clear_array(heap, lists);
    fixture.settled_bytes(heap);
    stall_ns = std::min(stall_ns, grow_lists(heap, lists));
    cycle_ns =
        std::min(cycle_ns, least_of(2, [&] { return measure_cycle(fixture, heap).total_ns; }));
    // A collector that never pauses has no work to spread, and its page faults don't count as
    // stalls.
    return fixture.world.pauses().empty() ? 0
                                          : 100 * stall_ns / std::max<std::uint64_t>(cycle_ns, 1);
  });
  const std::string figures = fmt::format(
      "a cycle over 32 MiB is {:.1f} ms of work, and 4 KiB of allocation took {:.1f} ms",
      in_ms(cycle_ns), in_ms(stall_ns));
  require(stalled_percent < 25, "{}", figures);
  observe(figures);
  for (std::size_t index = 0; index < lists->size; ++index) {
    require_canary(heap, static_cast<Node*>(get(heap, lists.get(), index)), index,
                   "in a heap with no garbage", kShortListLength);
  }
}

}  // namespace tare::conformance::collectors
