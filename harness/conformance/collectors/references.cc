// Interior pointers, finalizers and weak references.

#include <algorithm>
#include <deque>
#include <vector>

#include "harness/conformance/collectors/schedule.h"
#include "harness/conformance/wraparound.h"
#include "tare/finalizers.h"

namespace tare::conformance::collectors {
namespace {

constexpr std::size_t kWatched = 256;

// A conservative collector may keep a few objects that are unreachable.
void require_found_dead(const Tested& plugin, std::size_t found, std::size_t dropped,
                        std::string_view what) {
  require(found >= (plugin.promised.precise ? dropped : dropped * 9 / 10),
          "two collections after {} objects were dropped, {} {}", dropped, found, what);
}

// A weak reference to each of `canaries`.
AnyArray* make_weaks(AnyHeap& heap, const Root<Table>& canaries) {
  const Root weaks(heap, make_any_array(heap, canaries->size));
  for (std::size_t index = 0; index < canaries->size; ++index) {
    put(heap, weaks, index, make_weak(heap, get(heap, canaries.get(), index)));
  }
  return weaks.get();
}

Node* read_weak(AnyHeap& heap, const Root<AnyArray>& weaks, std::size_t index) {
  return load_weak(heap, static_cast<Weak<Node>*>(get(heap, weaks.get(), index)));
}

// `seen` is what the weak reference gave during the marking that has now ended.
void require_consistent_read(AnyHeap& heap, const Root<AnyArray>& weaks, std::size_t index,
                             Node* seen, std::size_t length) {
  if (seen != nullptr) require_canary(heap, seen, index, "since a weak read in a cycle", length);
  const Node* now = read_weak(heap, weaks, index);
  require(now == seen, "weak reference {} gave what is now {:#x} in a cycle, and {:#x} after it",
          index, address_of(seen), address_of(now));
}

void require_finalized_once(const Tested& plugin, std::size_t count) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  std::vector<int> runs(count);
  const Root canaries(heap, make_canaries(heap, count));
  for (std::size_t index = 0; index < count; ++index) {
    Node* canary = get(heap, canaries.get(), index);
    Node* second = heap.load(canary->next);
    if (index % 2 == 0) heap.store(second, second->next, canary);
    add_finalizer(heap, canary, [&runs, index](AnyHeap& on, const Root<Node>& dead) {
      require(++runs[index] == 1, "the finalizer of object {} ran twice", index);
      require_canary(on, dead.get(), index, "for its finalizer");
    });
  }
  heap.collect();
  clear_array(heap, canaries);
  fixture.settled_bytes(heap);
  require_found_dead(plugin, run_finalizers(heap), count, "finalizers were due");
  for (int round = 0; round < 2; ++round) {
    fixture.collect_and_overwrite(heap);
    run_finalizers(heap);
  }
}

void require_weaks_follow(const Tested& plugin, std::size_t count) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root canaries(heap, make_canaries(heap, count));
  const Root weaks(heap, make_weaks(heap, canaries));
  fixture.collect_and_overwrite(heap);
  // Half of the targets die, and then the rest.
  for (std::size_t half = 0; half < 2; ++half) {
    for (std::size_t index = half; index < count; index += 2) put(heap, canaries, index, nullptr);
    fixture.settled_bytes(heap);
    overwrite_freed(heap);
    std::size_t cleared = 0;
    for (std::size_t index = 0; index < count; ++index) {
      Node* target = read_weak(heap, weaks, index);
      const Node* kept = get(heap, canaries.get(), index);
      require(kept == nullptr || target == kept,
              "a weak reference to the live object at {:#x} gives {:#x}", address_of(kept),
              address_of(target));
      if (target != nullptr) require_canary(heap, target, index, "by a weak reference");
      cleared += target == nullptr ? 1 : 0;
    }
    require_found_dead(plugin, cleared, count / 2 * (half + 1),
                       "weak references to them were null");
  }
}

}  // namespace

void interior_pointers(const Tested& plugin) {
  enum Place : std::uint8_t { kRoot, kGlobal, kField, kPlaces };
  constexpr std::array<std::size_t, 5> kSizes{1, 5, 300, 8191, 40'001};
  constexpr std::size_t kCases = kSizes.size() * 3 * kPlaces;
  const auto size_of = [&](std::size_t index) { return kSizes[index / kPlaces / 3]; };
  const auto offset_of = [&](std::size_t index) {
    const std::size_t bytes = sizeof(Table) + size_of(index) * kWordBytes;
    return std::array{std::size_t{1}, bytes / 2, bytes - 1}[index / kPlaces % 3];
  };
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  Roots<kCases, char> roots(heap);
  std::deque<Global<char>> globals;
  const Root fields(heap, make_any_array(heap, kCases));
  for (std::size_t index = 0; index < kCases; ++index) {
    const Root table(heap, make_table(heap, size_of(index)));
    put(heap, table, 0, make_canary(heap, index));
    put(heap, table, table->size - 1, make_canary(heap, index));
    char* inside = reinterpret_cast<char*>(table.get()) + offset_of(index);
    require(start_of<Table>(heap, inside) == table.get(),
            "start_of misses the object at {:#x}, given its byte {}", address_of(table.get()),
            offset_of(index));
    if (index % kPlaces == kRoot) roots[index].set(inside);
    globals.emplace_back(heap, index % kPlaces == kGlobal ? inside : nullptr);
    if (index % kPlaces == kField) put(heap, fields, index, inside);
  }
  stage("collecting and reading objects that only interior pointers keep");
  fixture.collect_and_overwrite(heap);
  for (std::size_t index = 0; index < kCases; ++index) {
    void* inside = std::array<void*, kPlaces>{roots[index].get(), globals[index].get(heap),
                                              get(heap, fields.get(), index)}[index % kPlaces];
    const std::string held = fmt::format("by an array of {} that only a pointer to byte {} keeps",
                                         size_of(index), offset_of(index));
    auto* table = reinterpret_cast<Table*>(static_cast<char*>(inside) - offset_of(index));
    require_canary(heap, get(heap, table, 0), index, held);
    require_canary(heap, get(heap, table, size_of(index) - 1), index, held);
    require(start_of<Table>(heap, inside) == table,
            "after a collection, start_of misses the object at {:#x}, given its byte {}",
            address_of(table), offset_of(index));
  }
}

void finalizer_runs_once(const Tested& plugin) { require_finalized_once(plugin, kWatched); }

void finalizers_past_wrap(const Tested& plugin) { require_finalized_once(plugin, kPast16Bits); }

void finalizer_spares_live(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const auto watch = [&](Node* object, const char* held) {
    add_finalizer(heap, object, [held](AnyHeap& /*on*/, const Root<Node>& dead) {
      fail("the object at {:#x} was finalized while it was held {}", address_of(dead.get()), held);
    });
  };
  const Root local(heap, make_canary(heap, 0));
  watch(local.get(), "by a root that is not used again");
  const Global global(heap, make_canary(heap, 0));
  watch(global.get(heap), "by a global");
  const Pin pinned(heap, make_canary(heap, 0));
  watch(pinned.get(), "by a pin");
  const NearAndFar arrays(heap, kWatched);
  arrays.fill(heap);
  for (std::size_t index = 0; index < kWatched / 2; ++index) {
    watch(get(heap, arrays.source(heap, index), index), "by an object");
  }
  Roots<kWatched> roots(heap);
  during_marking(fixture, heap, kWatched, [&](std::size_t index) {
    roots[index].set(take(heap, arrays.source(heap, index), index));
    if (index >= kWatched / 2) watch(roots[index].get(), "by a root, since a marking");
  });
  run_finalizers(heap);
  fixture.on_other_thread(heap, [&](AnyHeap& other) { fixture.collect_and_overwrite(other); });
  run_finalizers(heap);
}

void finalizer_keeps_referents(const Tested& plugin) {
  constexpr std::size_t kLength = 10;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root resurrected(heap, make_table(heap, kWatched));
  for (std::size_t index = 0; index < kWatched; ++index) {
    add_finalizer(heap, make_canary(heap, index, kLength),
                  [&resurrected, index](AnyHeap& on, const Root<Node>& dead) {
                    // Collects while the other finalizers are still due.
                    if (index % 64 == 0) on.collect();
                    require_canary(on, dead.get(), index, "for its finalizer", kLength);
                    put(on, resurrected, index, dead.get());
                  });
  }
  for (int round = 0; round < 2; ++round) fixture.collect_and_overwrite(heap);
  require_found_dead(plugin, run_finalizers(heap), kWatched, "finalizers were due");
  fixture.collect_and_overwrite(heap);
  for (std::size_t index = 0; index < kWatched; ++index) {
    Node* canary = get(heap, resurrected.get(), index);
    if (canary != nullptr) require_canary(heap, canary, index, "since it was resurrected", kLength);
  }
}

void weak_follows_and_clears(const Tested& plugin) { require_weaks_follow(plugin, kWatched); }

void weak_references_past_wrap(const Tested& plugin) { require_weaks_follow(plugin, kPast16Bits); }

void weak_reference_may_die(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root canaries(heap, make_canaries(heap, kWatched));
  clear_array(heap, Root(heap, make_weaks(heap, canaries)));
  fixture.settled_bytes(heap);
  // These objects have a weak reference's size and no pointers, so they reuse the dead weak
  // references' memory. Each holds its predecessor's target address, as an integer.
  const Root successors(heap, make_any_array(heap, 32 * kWatched));
  std::vector<std::uint64_t> words(successors->size);
  for (std::size_t index = 0; index < words.size(); ++index) {
    Integers* successor = make<Integers>(heap, 0);
    successor->size = words[index] = address_of(get(heap, canaries.get(), index % kWatched));
    put(heap, successors, index, successor);
  }
  clear_array(heap, canaries);
  fixture.settled_bytes(heap);
  for (std::size_t index = 0; index < words.size(); ++index) {
    const auto* successor = static_cast<Integers*>(get(heap, successors.get(), index));
    require(successor->size == words[index],
            "the integer at {:#x} changed from {:#x} to {:#x} when the targets of dead weak "
            "references died",
            address_of(successor), words[index], successor->size);
  }
}

void weak_read_during_marking(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const NearAndFar ballast(heap, 1);
  const Root canaries(heap, make_canaries(heap, kWatched));
  const Root weaks(heap, make_weaks(heap, canaries));
  Roots<kWatched> seen(heap);
  during_marking(
      fixture, heap, kWatched,
      [&](std::size_t index) { seen[index].set(read_weak(heap, weaks, index)); },
      [&] { clear_array(heap, canaries); });
  for (std::size_t index = 0; index < kWatched; ++index) {
    require_consistent_read(heap, weaks, index, seen[index].get(), 2);
  }
}

void weak_read_at_termination(const Tested& plugin) {
  constexpr std::size_t kLength = 1000;  // Too long for a pause to mark along the way.
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root canaries(heap, make_table(heap, kMostLaterPauses));
  for (std::size_t index = 0; index < kMostLaterPauses; ++index) {
    put(heap, canaries, index, make_canary(heap, index, kLength));
  }
  const Root weaks(heap, make_weaks(heap, canaries));
  heap.collect();
  clear_array(heap, canaries);
  Roots<kMostLaterPauses> seen(heap);
  std::size_t reads = 0;
  at_moments_of_marking(fixture, heap, [&](Moment moment) {
    if (moment != Moment::kBeforeLaterPause) return;
    seen[reads].set(read_weak(heap, weaks, reads));
    ++reads;
  });
  for (std::size_t index = 0; index < reads; ++index) {
    require_consistent_read(heap, weaks, index, seen[index].get(), kLength);
  }
}

void weak_cleared_before_finalizer(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root canaries(heap, make_canaries(heap, kWatched));
  const Root to_objects(heap, make_weaks(heap, canaries));
  const Root to_referents(heap, make_any_array(heap, kWatched));
  for (std::size_t index = 0; index < kWatched; ++index) {
    put(heap, to_referents, index,
        make_weak(heap, heap.load(get(heap, canaries.get(), index)->next)));
    add_finalizer(heap, get(heap, canaries.get(), index),
                  [&canaries, index](AnyHeap& on, const Root<Node>& dead) {
                    put(on, canaries, index, dead.get());
                  });
  }
  clear_array(heap, canaries);
  fixture.settled_bytes(heap);
  require_found_dead(plugin, run_finalizers(heap), kWatched, "finalizers were due");
  for (int round = 0; round < 2; ++round, heap.collect()) {
    std::size_t referents_cleared = 0;
    for (std::size_t index = 0; index < kWatched; ++index) {
      if (get(heap, canaries.get(), index) == nullptr) continue;
      require(read_weak(heap, to_objects, index) == nullptr,
              "a weak reference still gives object {}, which its finalizer has resurrected", index);
      referents_cleared += read_weak(heap, to_referents, index) == nullptr ? 1 : 0;
    }
    require_found_dead(plugin, referents_cleared, kWatched,
                       "weak references to what only they held were null");
  }
}

}  // namespace tare::conformance::collectors
