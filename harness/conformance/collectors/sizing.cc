// The heap's goal and its limit.

#include <algorithm>

#include "harness/conformance/collectors/meters.h"
#include "harness/conformance/collectors/objects.h"
#include "runtime/base/clock.h"

namespace tare::conformance::collectors {
namespace {

bool runs_out_of_memory(FunctionRef<void()> action) {
  try {
    action();
    return false;
  } catch (const OutOfMemory&) {
    return true;
  }
}

}  // namespace

// Objects are replaced oldest first, so that a generational collector has to promote them all.
void heap_goal(const Tested& plugin) {
  constexpr unsigned kHeadroom = 20;
  constexpr std::size_t kSize = 4 * kKiB - sizeof(Bytes);
  constexpr std::size_t kCount = 16 * kKiB;
  skip_without_memory(512 * kMiB);
  AttachedFixture fixture(plugin, {.headroom_percent = kHeadroom, .cpus = 2});
  AnyHeap& heap = fixture.heap;
  const Root array(heap, make_any_array(heap, kCount));
  for (std::size_t index = 0; index < kCount; ++index) {
    put(heap, array, index, make_array<char>(heap, kSize));
  }
  const std::uint64_t live = fixture.settled_bytes(heap);
  const std::uint64_t goal = live + live * kHeadroom / 100;
  std::uint64_t most_used = 0;
  for (std::size_t index = 0; index < 2 * kCount; ++index) {
    put(heap, array, index % kCount, make_array<char>(heap, kSize));
    if (index % 32 == 0) most_used = std::max(most_used, fixture.collector.usage().used_bytes);
  }
  const std::string figures =
      fmt::format("with {} live and a headroom of {}%, the goal is {}, and up to {} were in use",
                  format_bytes(live), kHeadroom, format_bytes(goal), format_bytes(most_used));
  // A concurrent marker may lose its CPU, and a nursery has a least size.
  require(most_used <= goal + goal / 4 + 8 * kMiB, "{}", figures);
  observe(figures);
}

void heap_limit(const Tested& plugin) {
  constexpr std::uint64_t kLimit = 48 * kMiB;
  // For the collector's code, threads and mark stacks, and the rounding of huge pages.
  constexpr std::uint64_t kAllowance = kLimit / 4;
  constexpr std::array<std::size_t, 4> kSizes{40, 300, 3000, 100'000};
  skip_without_memory(4 * kLimit);
  const Footprint footprint;
  AttachedFixture fixture(plugin, {.heap_limit_bytes = kLimit, .cpus = 2});
  AnyHeap& heap = fixture.heap;
  require(runs_out_of_memory([&] { make<Bytes>(heap, kLimit); }),
          "an object larger than the limit of {} was allocated", format_bytes(kLimit));

  std::uint64_t held = 0;
  const auto require_within_limit = [&] {
    const std::uint64_t committed = fixture.collector.usage().committed_bytes;
    const std::uint64_t growth = footprint.growth_bytes();
    require(held <= kLimit && committed <= kLimit && growth <= kLimit + kAllowance,
            "under a limit of {}, {} are reachable, usage() says that {} are committed, and the "
            "process has grown by {}",
            format_bytes(kLimit), format_bytes(held), format_bytes(committed),
            format_bytes(growth));
  };
  Root<AnyArray> arrays(heap);  // Each holds the one before, and 256 KiB in arrays of one size.
  runs_out_of_memory([&] {
    for (std::size_t round = 0;; ++round) {
      const std::size_t size = kSizes[round % kSizes.size()];
      AnyArray* array = make_any_array(heap, 1 + 256 * kKiB / size);
      put(heap, array, 0, arrays.get());
      arrays.set(array);
      for (std::size_t index = 1; index < arrays->size; ++index, held += size) {
        put(heap, arrays, index, make_filled(heap, size, index));
      }
      require_within_limit();
    }
  });
  require_within_limit();
  require(held >= kLimit / 4, "OutOfMemory came with only {} reachable, under a limit of {}",
          format_bytes(held), format_bytes(kLimit));
  observe(fmt::format("{}% of the limit was usable", held * 100 / kLimit));
}

void near_heap_limit(const Tested& plugin) {
  constexpr std::uint64_t kLimit = 8 * kMiB;
  constexpr std::size_t kLength = 256;
  constexpr std::uint64_t kListBytes = kLength * sizeof(Node);
  constexpr std::uint64_t kMostCollections = 100;
  AttachedFixture fixture(plugin, {.heap_limit_bytes = kLimit, .cpus = 2});
  AnyHeap& heap = fixture.heap;
  const Root lists(heap, make_any_array(heap, 2 * kLimit / kListBytes));
  std::size_t count = 0;
  const auto fill = [&](std::size_t until) {
    for (; count < until; ++count) put(heap, lists, count, make_canary(heap, count, kLength));
  };
  const auto require_lists = [&](std::string_view held) {
    for (std::size_t index = 0; index < count; ++index) {
      require_canary(heap, static_cast<Node*>(get(heap, lists.get(), index)), index, held, kLength);
    }
  };
  require(runs_out_of_memory([&] { fill(lists->size); }),
          "twice the limit of {} was allocated and kept", format_bytes(kLimit));
  require(count >= 16, "OutOfMemory came with only {} reachable, under a limit of {}",
          format_bytes(count * kListBytes), format_bytes(kLimit));

  // Each collection can now make room for about a thousandth of the limit.
  const std::size_t most_lists = count;
  for (int dropped = 0; dropped < 2; ++dropped) put(heap, lists, --count, nullptr);
  const std::uint64_t cycle_ns = measure_cycle(fixture, heap).total_ns;
  const std::uint64_t began_ns = process_cpu_ns();
  const bool refused = runs_out_of_memory([&] {
    for (std::uint64_t made = 0; made < most_lists * kListBytes; made += kListBytes) {
      overwrite_freed(heap, kListBytes);
      const std::uint64_t spent_ns = process_cpu_ns() - began_ns;
      if (spent_ns <= kMostCollections * cycle_ns) continue;
      fail(
          "in a nearly full heap, {} of garbage took the work of {} collections ({:.1f} ms "
          "each), with no OutOfMemory",
          format_bytes(made), spent_ns / cycle_ns, in_ms(cycle_ns));
    }
  });
  observe(refused ? "it threw OutOfMemory" : "it made progress");
  require_lists("while the heap was full");

  clear_array(heap, lists);
  count = 0;
  const bool stays_full = runs_out_of_memory([&] {
    fill(most_lists / 2);
    overwrite_freed(heap, kLimit);
  });
  require(!stays_full, "OutOfMemory came again with {} reachable, though {} had fitted before",
          format_bytes(count * kListBytes), format_bytes(most_lists * kListBytes));
  require_lists("after the heap had been full");
}

}  // namespace tare::conformance::collectors
