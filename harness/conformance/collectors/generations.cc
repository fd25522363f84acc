// A young cycle doesn't scan old objects, so a young object that only they hold lives only if the
// barrier has remembered it.

#include "harness/conformance/collectors/schedule.h"

namespace tare::conformance::collectors {
namespace {

constexpr std::size_t kYoungCanaries = 600;

// Returns how many steps it took.
std::size_t run_young_cycle(AnyHeap& heap) {
  std::size_t steps = 1;
  while (heap.mutator().step_young()) ++steps;
  return steps;
}

// Afterwards, all that exists is old, and new objects are young.
void make_all_old(AnyHeap& heap) {
  run_young_cycle(heap);
  run_young_cycle(heap);
}

// What a young cycle frees among survivors may not be reused until after a full one.
void overwrite_what_was_freed(AttachedFixture& fixture) {
  overwrite_freed(fixture.heap);
  fixture.collect_and_overwrite(fixture.heap);
  stage("reading what a young cycle should have kept");
}

}  // namespace

void young_held_by_old(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root stored(heap, make_table(heap, kYoungCanaries));
  const Root copied(heap, make_table(heap, kYoungCanaries));
  const Global of_other(heap, make_table(heap, 3));  // Too few to fill a barrier's buffer.
  make_all_old(heap);
  for (std::size_t index = 0; index < kYoungCanaries; ++index) {
    put(heap, stored, index, make_canary(heap, index));
  }
  Table* young = make_canaries(heap, kYoungCanaries);
  heap.copy(copied.get(), &(*copied)[0], &(*young)[0], kYoungCanaries);
  fixture.on_other_thread(heap, [&](AnyHeap& other) {
    const Root table(other, of_other.get(other));
    for (std::size_t index = 0; index < table->size; ++index) {
      put(other, table, index, make_canary(other, index));
    }
  });
  run_young_cycle(heap);
  overwrite_what_was_freed(fixture);
  require_canaries(heap, stored.get(), "by an old object");
  require_canaries(heap, copied.get(), "by an old object that it was copied to");
  require_canaries(heap, of_other.get(heap),
                   "by an old object, since a thread that has exited stored it");
}

void young_stored_during_marking(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  make_all_old(heap);
  // One array is marked before the stores, and the other after them.
  const NearAndFar arrays(heap, kYoungCanaries);
  require(heap.mutator().step_young(), "one step marked a thousand young objects");
  for (std::size_t index = 0; index < kYoungCanaries; ++index) {
    Node* canary = make_canary(heap, index);
    put(heap, arrays.destination(heap, index), index, canary);
    if (index == kYoungCanaries / 2) heap.mutator().step_young();
  }
  run_young_cycle(heap);  // Ends the one under way.
  run_young_cycle(heap);
  overwrite_what_was_freed(fixture);
  arrays.require_all_moved(heap, "by an object that was being made old when it was stored");
}

void young_held_by_newest(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  Global<Table> handed(heap);
  const Root newest(heap, make_table(heap, kYoungCanaries));
  make_all_old(heap);
  fixture.on_other_thread(
      heap, [&](AnyHeap& other) { handed.set(other, make_canaries(other, kYoungCanaries)); });
  for (std::size_t index = 0; index < kYoungCanaries; ++index) {
    put(heap, newest, index, take(heap, handed.get(heap), index));
  }
  run_young_cycle(heap);
  overwrite_what_was_freed(fixture);
  require_canaries(heap, newest.get(),
                   "by the last object that a thread had made, two cycles before");
}

void hide_in_young_marking(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  make_all_old(heap);
  const NearAndFar arrays(heap, kYoungCanaries);
  arrays.fill(heap);
  std::size_t moved = 0;
  const auto move_to = [&](std::size_t total) {
    for (; moved < total; ++moved) {
      Node* canary = take(heap, arrays.source(heap, moved), moved);
      put(heap, arrays.destination(heap, moved), moved, canary);
    }
  };
  while (heap.mutator().step_young()) move_to(std::min(moved + 4, kYoungCanaries));
  move_to(kYoungCanaries);
  overwrite_what_was_freed(fixture);
  arrays.require_all_moved(heap, "by an object that it was moved to during a young marking");
}

void young_cycle_frees_young(const Tested& plugin) {
  constexpr std::size_t kOldNodes = 100'000;
  constexpr std::uint64_t kGarbageBytes = kMiB / 2;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root old(heap, make_canary(heap, 0, kOldNodes));
  heap.collect();
  std::size_t full_steps = 1;
  while (heap.mutator().step()) ++full_steps;
  make_all_old(heap);
  const std::uint64_t before = fixture.collector.usage().used_bytes;
  overwrite_freed(heap, kGarbageBytes);
  const std::size_t young_steps = run_young_cycle(heap);
  const std::uint64_t after = fixture.collector.usage().used_bytes;
  require(after <= before + kGarbageBytes / 10,
          "a young cycle left {} in use of {} of young garbage",
          format_bytes(after - std::min(after, before)), format_bytes(kGarbageBytes));
  require(2 * young_steps < full_steps, "a young cycle took {} steps, and a full one {}",
          young_steps, full_steps);
  require_canary(heap, old.get(), 0, "by a root, and was old", kOldNodes);
}

}  // namespace tare::conformance::collectors
