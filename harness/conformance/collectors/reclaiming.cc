// Checks that garbage is freed. The garbage is many separate pieces, and a tenth of it may stay,
// since a stale word can make a conservative collector keep any one piece.

#include <algorithm>
#include <deque>

#include "harness/conformance/collectors/meters.h"
#include "harness/conformance/collectors/objects.h"
#include "workloads/fibers/wait_group.h"

namespace tare::conformance::collectors {
namespace {

// Large enough for a collector that counts its memory in regions of a MiB.
constexpr std::size_t kDroppedBytes = 12 * kMiB;

// `hold` makes at least `bytes` reachable, and `drop` makes them unreachable. Collections run in
// between, so that a generational collector has promoted the objects.
void require_freed(Fixture& fixture, AnyHeap& heap, std::uint64_t bytes, std::string_view what,
                   FunctionRef<void()> hold, FunctionRef<void()> drop) {
  const std::uint64_t before = fixture.settled_bytes(heap);
  hold();
  const std::uint64_t holding = fixture.settled_bytes(heap);
  require(holding >= bytes, "with {} of {} reachable, usage() says that {} are in use",
          format_bytes(bytes), what, format_bytes(holding));
  drop();
  const std::uint64_t after = fixture.settled_bytes(heap);
  require(after <= before + (holding - std::min(before, holding)) / 10,
          "{} took the heap from {} to {}, and two collections after they were dropped it is {}",
          what, format_bytes(before), format_bytes(holding), format_bytes(after));
}

Vertex* make_ring(AnyHeap& heap, std::size_t length, std::size_t degree) {
  const Root first(heap, make<Vertex>(heap, degree));
  Root last(heap, first.get());
  while (--length != 0) {
    Vertex* vertex = make<Vertex>(heap, degree);
    heap.store(vertex, elements(vertex)[0], last.get());
    last.set(vertex);
  }
  heap.store(first.get(), elements(first.get())[0], last.get());
  return first.get();
}

}  // namespace

void frees_garbage(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  for (const std::size_t size : {120, 2000, 200'000}) {
    const std::size_t count = kDroppedBytes / size;
    const Root array(heap, make_any_array(heap, count));
    const auto hold = [&] {
      for (std::size_t index = 0; index < count; ++index) {
        put(heap, array, index, make_array<char>(heap, size));
      }
    };
    require_freed(fixture, heap, count * size, fmt::format("arrays of {} bytes", size), hold,
                  [&] { clear_array(heap, array); });
  }
}

void frees_cycles(const Tested& plugin) {
  constexpr std::size_t kDegree = 126;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  for (const std::size_t length : {1, 7}) {
    const std::size_t ring_bytes = length * kDegree * kWordBytes;
    const Root array(heap, make_any_array(heap, kDroppedBytes / ring_bytes));
    const auto hold = [&] {
      for (std::size_t index = 0; index < array->size; ++index) {
        put(heap, array, index, make_ring(heap, length, kDegree));
      }
    };
    require_freed(fixture, heap, array->size * ring_bytes,
                  fmt::format("cycles of length {}", length), hold,
                  [&] { clear_array(heap, array); });
  }
}

void frees_dropped_roots(const Tested& plugin) {
  constexpr std::size_t kCount = 200;
  constexpr std::size_t kSize = kDroppedBytes / kCount;
  Fixture fixture(plugin);
  fixture.run_fibers([&](AnyFiber& first) {
    std::deque<Global<Bytes>> globals;
    const auto make_globals = [&] {
      while (globals.size() < kCount) globals.emplace_back(first, make_array<char>(first, kSize));
    };
    require_freed(fixture, first, kCount * kSize, "objects in globals", make_globals,
                  [&] { globals.clear(); });

    const Root array(first, make_any_array(first, kCount));
    const auto pin_all = [&] {
      for (std::size_t index = 0; index < kCount; ++index) {
        put(first, array, index, make_array<char>(first, kSize));
        first.mutator().pin(get(first, array.get(), index));
      }
    };
    require_freed(fixture, first, kCount * kSize, "pinned objects", pin_all, [&] {
      for (std::size_t index = 0; index < kCount; ++index) {
        first.mutator().unpin(get(first, array.get(), index));
      }
      clear_array(first, array);
    });

    fibers::WaitGroup holding(1);
    fibers::WaitGroup finishing(kCount);
    const auto spawn_all = [&] {
      for (std::size_t count = 0; count < kCount; ++count) {
        first.spawn(make_array<char>(first, kSize), [&](AnyFiber& self, Root<Bytes>& /*held*/) {
          holding.wait(self);
          finishing.done(self);
        });
      }
      first.yield();
    };
    require_freed(fixture, first, kCount * kSize, "the arguments of fibers", spawn_all, [&] {
      holding.done(first);
      finishing.wait(first);
    });
  });
}

// The collector's own figures play no part in this check or the next.
void reuses_memory(const Tested& plugin) {
  constexpr std::uint64_t kGarbageBytes = 192 * kMiB;
  skip_without_memory(2 * kGarbageBytes);
  AttachedFixture fixture(plugin);
  // Before the baseline, since a collector may touch a fixed arena, or each half of one.
  fixture.settled_bytes(fixture.heap);
  const Footprint footprint;
  for (const std::size_t size : {2000, 500'000}) {
    for (std::uint64_t made = 0; made < kGarbageBytes; fixture.heap.collect()) {
      for (const std::uint64_t until = made + 4 * kMiB; made < until; made += size) {
        make_junk(fixture.heap, size);
      }
      const std::uint64_t growth = footprint.growth_bytes();
      require(growth < kGarbageBytes / 2,
              "the process has grown by {} after {} of garbage in arrays of {} bytes, with a "
              "collection every 4 MiB",
              format_bytes(growth), format_bytes(made), size);
    }
  }
}

// One size after another fills 6 MiB, of which one object in each MiB survives.
void sparse_survivors(const Tested& plugin) {
  constexpr std::uint64_t kPhaseBytes = 6 * kMiB;
  constexpr std::size_t kPhases = 24;
  constexpr std::size_t kSurvivors = kPhaseBytes / kMiB;
  skip_without_memory(2 * kPhases * kPhaseBytes);
  AttachedFixture fixture(plugin);
  // Before the baseline, since a collector may touch a fixed arena, or each half of one.
  fixture.settled_bytes(fixture.heap);
  const Footprint footprint;
  AnyHeap& heap = fixture.heap;
  std::array<std::size_t, kPhases> sizes{100};
  for (std::size_t phase = 1; phase < kPhases; ++phase) sizes[phase] = sizes[phase - 1] * 5 / 4;
  const Root survivors(heap, make_any_array(heap, kPhases * kSurvivors));
  const Root all(heap, make_any_array(heap, kPhaseBytes / sizes[0]));
  for (std::size_t phase = 0; phase < kPhases; ++phase) {
    const std::size_t count = kPhaseBytes / sizes[phase];
    for (std::size_t index = 0; index < count; ++index) {
      put(heap, all, index, make_filled(heap, sizes[phase], phase));
    }
    for (std::size_t index = 0; index < kSurvivors; ++index) {
      put(heap, survivors, phase * kSurvivors + index,
          get(heap, all.get(), index * count / kSurvivors));
    }
    const std::uint64_t growth = footprint.growth_bytes();
    require(growth < kPhases * kPhaseBytes / 2,
            "the process has grown by {} after {} sizes, though under 7 MiB was ever reachable",
            format_bytes(growth), phase + 1);
    clear_array(heap, all);
    fixture.settled_bytes(heap);
  }
  for (std::size_t index = 0; index < survivors->size; ++index) {
    require_filled(static_cast<Bytes*>(get(heap, survivors.get(), index)),
                   sizes[index / kSurvivors], index / kSurvivors, "while its neighbours died");
  }
}

void integers_keep_nothing(const Tested& plugin) {
  constexpr std::size_t kSize = 4 * kMiB;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root wide(heap, make<Wide>(heap));
  const Root records(heap, make_array<Record>(heap, 1));
  const Root integers(heap, make_array<std::uint64_t>(heap, 1));
  volatile std::uint64_t local = 0;
  const std::uint64_t before = fixture.settled_bytes(heap);
  const auto try_place = [&](const char* place, FunctionRef<void(std::uint64_t)> write) {
    write(address_of(make_array<char>(heap, kSize)));
    const std::uint64_t after = fixture.settled_bytes(heap);
    require(
        after < before + kSize / 2,
        "an object of 4 MiB whose address is an integer in {} stays: the heap is {}, up from {}",
        place, format_bytes(after), format_bytes(before));
  };
  try_place("a struct with pointers", [&](std::uint64_t word) { wide->low[0] = word; });
  try_place("a struct's 65th word", [&](std::uint64_t word) { wide->beyond[0] = word; });
  try_place("an array of structs", [&](std::uint64_t word) { (*records)[0].after = word; });
  try_place("an array of integers", [&](std::uint64_t word) { (*integers)[0] = word; });
  try_place("a local variable", [&](std::uint64_t word) { local = word; });
}

}  // namespace tare::conformance::collectors
