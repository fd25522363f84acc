// Runs that are long enough for a small counter to wrap. Those for weak references and finalizers
// are in references.cc.

#include <algorithm>
#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include "harness/conformance/collectors/objects.h"
#include "harness/conformance/wraparound.h"
#include "workloads/fibers/wait_group.h"

namespace tare::conformance::collectors {
namespace {

// Old lists that only new objects hold. When a mark epoch wraps onto the value that new objects
// carry, new objects look marked. They survive but are not scanned, so only an old object behind
// one is lost. The wrap may fall in any cycle, so the holders are replaced before each.
class NewHolders {
 public:
  NewHolders(AnyHeap& heap, std::size_t array_size)
      : heap_(heap),
        array_size_(array_size),
        root_(heap),
        global_(heap),
        old_(heap, make_table(heap, 1)),
        array_(heap, make_table(heap, array_size)) {
    for (std::size_t place = 0; place < kPlaces.size(); ++place) {
      const Root canary(heap, make_canary(heap, place));
      Node* holder = make<Node>(heap);
      heap.store(holder, holder->next, canary.get());
      hold(place, holder);
    }
    put(heap, array_, 0, make_canary(heap, kPlaces.size()));
    renew();
  }

  void renew() {
    ++renewals_;
    for (std::size_t place = 0; place < kPlaces.size(); ++place) {
      Node* holder = make<Node>(heap_);
      Node* last = holder_at(place);
      holder->value = renewals_;
      heap_.store(holder, holder->next, heap_.load(last->next));
      heap_.store(last, last->next, static_cast<Node*>(nullptr));
      hold(place, holder);
    }
    Table* array = make_table(heap_, array_size_);
    put(heap_, array, 0, take(heap_, array_.get(), 0));
    array_.set(array);
  }

  // Overwrites freed memory with `garbage_bytes` of garbage, and then reads everything back.
  void require_whole(std::uint64_t garbage_bytes) {
    overwrite_freed(heap_, garbage_bytes);
    for (std::size_t place = 0; place < kPlaces.size(); ++place) {
      Node* holder = holder_at(place);
      require(holder->value == renewals_, "an object made in round {} is lost, though held {}",
              renewals_, kPlaces[place]);
      require_canary(heap_, heap_.load(holder->next), place, "by a new object");
    }
    require_canary(heap_, get(heap_, array_.get(), 0), kPlaces.size(), "by a new array");
  }

 private:
  static constexpr std::array kPlaces{"by a root", "by a global", "by an old object"};

  Node* holder_at(std::size_t place) const {
    return std::array{root_.get(), global_.get(heap_), get(heap_, old_.get(), 0)}[place];
  }
  void hold(std::size_t place, Node* holder) {
    if (place == 0) root_.set(holder);
    if (place == 1) global_.set(heap_, holder);
    if (place == 2) put(heap_, old_, 0, holder);
  }

  AnyHeap& heap_;
  const std::size_t array_size_;
  Root<Node> root_;
  Global<Node> global_;
  const Root<Table> old_;
  Root<Table> array_;
  std::uint64_t renewals_ = 0;
};

// Enough garbage to reach any freed slot of a small heap.
constexpr std::uint64_t kAmpleGarbageBytes = 64 * kKiB;
constexpr std::size_t kLargeObjectBytes = 70'000;

}  // namespace

void collections_past_wrap(const Tested& plugin) {
  const WrapLimit limit;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  std::uint64_t cycles = 0;
  stage("collecting, with new objects of every size in each cycle");
  for (NewHolders holders(heap, kLargeObjectBytes / kWordBytes); cycles < kPast8Bits; ++cycles) {
    heap.collect();
    holders.require_whole(kAmpleGarbageBytes);
    holders.renew();
  }

  NewHolders holders(heap, 1);
  if (plugin.has_step) {
    stage("marking in steps, with new objects made during each marking");
    const Root ballast(heap, make_canary(heap, 0, 300));  // So that a marking takes several steps.
    for (const std::uint64_t end = cycles + kPast8Bits; cycles < end; ++cycles) {
      for (int steps = 0; heap.mutator().step(); ++steps) {
        if (steps < 2) holders.renew();
      }
      holders.require_whole(kAmpleGarbageBytes);
      holders.renew();
    }
  }

  stage("collecting a tiny heap");
  for (; cycles < kPast16Bits && (cycles % 64 != 0 || limit.lasts()); ++cycles) {
    heap.collect();
    holders.require_whole(256);
    holders.renew();
  }
  holders.require_whole(kMiB);
  WrapLimit::observe_progress(cycles, kPast16Bits, "collections");
}

// A cycle may begin at any moment, and a barrier saves whatever is moved during it. So there are
// many sets of holders, and each round renews only one. A set is read after 16 MiB more of
// allocation, by which time a nursery will have been reused.
void unrequested_collections_past_wrap(const Tested& plugin) {
  constexpr std::size_t kSets = 512;
  const WrapLimit limit;
  AttachedFixture fixture(plugin, {.headroom_percent = 10, .cpus = 2});
  std::array<std::optional<NewHolders>, kSets> sets;
  for (std::optional<NewHolders>& set : sets) set.emplace(fixture.heap, 1);
  const std::size_t goal = kPast8Bits * (plugin.promised.concurrent ? 3 : 1);
  std::size_t pauses = 0;
  for (std::size_t round = 0; pauses < goal && limit.lasts();) {
    for (int turn = 0; turn < 8; ++turn) {
      for (int count = 0; count < 14; ++count) make_junk(fixture.heap, 2 * kKiB);
      NewHolders& set = *sets[round++ % kSets];
      set.require_whole(4 * kKiB);
      set.renew();
    }
    pauses = fixture.world.pauses().size();
  }
  if (pauses == 0) skip("allocation brought on no pause");
  overwrite_freed(fixture.heap);
  for (std::optional<NewHolders>& set : sets) set->require_whole(0);
  WrapLimit::observe_progress(pauses, goal, "pauses");
}

// A stack starts with a collector_word of 0. Each fiber stays parked, so the next gets a new stack.
void new_stacks_past_wrap(const Tested& plugin) {
  Fixture fixture(plugin);
  fibers::WaitGroup parking;
  fibers::WaitGroup ending(1);
  fixture.run_fibers([&](AnyFiber& first) {
    const Root canaries(first, make_canaries(first, kPast8Bits));
    for (std::size_t index = 0; index < kPast8Bits; ++index) {
      parking.add(1);
      first.spawn(
          take(first, canaries.get(), index), [&, index](AnyFiber& self, Root<Node>& canary) {
            parking.done(self);
            ending.wait(self);
            require_canary(self, canary.get(), index, "by a fiber that was new in its cycle");
          });
      parking.wait(first);
      first.collect();
      overwrite_freed(first, kAmpleGarbageBytes);
    }
    ending.done(first);
  });
}

void allocations_past_wrap(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root list(heap, make_canary(heap, 0, kPast16Bits));
  const Root large(heap, make_any_array(heap, kPast8Bits));
  for (std::size_t index = 0; index < kPast8Bits; ++index) {
    put(heap, large, index, make_filled(heap, kLargeObjectBytes, index));
  }
  heap.collect();
  for (int count = 0; count < 32; ++count) make_junk(heap, kLargeObjectBytes);
  overwrite_freed(heap);
  require_canary(heap, list.get(), 0, "by a root", kPast16Bits);
  for (std::size_t index = 0; index < kPast8Bits; ++index) {
    require_filled(static_cast<Bytes*>(get(heap, large.get(), index)), kLargeObjectBytes, index,
                   "among many large ones");
  }
}

void roots_past_wrap(const Tested& plugin) {
  // With this many pointers to one object, a reference count of 8 or 16 bits wraps to 0.
  constexpr std::array<std::size_t, 2> kPointers{256, 65'536};
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const auto locals = std::make_unique<Roots<kPast16Bits>>(heap);
  std::deque<Global<Node>> globals;
  for (std::size_t index = 0; index < kPast16Bits; ++index) {
    (*locals)[index].set(make_canary(heap, index, 1));
    globals.emplace_back(heap, make_canary(heap, kPast16Bits + index, 1));
  }
  Roots<kPointers.size(), Table> tables(heap);
  for (std::size_t index = 0; index < kPointers.size(); ++index) {
    tables[index].set(make_table(heap, kPointers[index]));
    Node* shared = make_canary(heap, index);
    for (std::size_t at = 0; at < kPointers[index]; ++at) put(heap, tables[index], at, shared);
  }
  fixture.collect_and_overwrite(heap);
  for (std::size_t index = 0; index < kPast16Bits; ++index) {
    require_canary(heap, (*locals)[index].get(), index, "by one of a task's many roots", 1);
    require_canary(heap, globals[index].get(heap), kPast16Bits + index, "by one of many globals",
                   1);
  }
  for (std::size_t index = 0; index < kPointers.size(); ++index) {
    require_canary(heap, get(heap, tables[index].get(), 0), index,
                   fmt::format("by {} pointers", kPointers[index]));
  }
}

void pins_past_wrap(const Tested& plugin) {
  struct Pinned {
    std::size_t pins = 1;
    std::size_t unpins = 0;
    Node* object = nullptr;
  };
  std::vector<Pinned> all{{256}, {65'536}, {kPast8Bits, kPast8Bits - 1}, {65'537, 65'536}};
  all.resize(kPast16Bits);
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const Root table(heap, make_table(heap, all.size()));
  for (std::size_t index = 0; index < all.size(); ++index) {
    Pinned& each = all[index];
    put(heap, table, index, each.object = make_canary(heap, index, 1));
    for (std::size_t count = 0; count < each.pins; ++count) heap.mutator().pin(each.object);
    for (std::size_t count = 0; count < each.unpins; ++count) heap.mutator().unpin(each.object);
  }
  fixture.collect_and_overwrite(heap);
  for (std::size_t index = all.size(); index-- != 0;) {
    const Pinned& each = all[index];
    require(get(heap, table.get(), index) == each.object,
            "object {} moved, though it was pinned {} times and unpinned {}", index, each.pins,
            each.unpins);
    require_canary(heap, each.object, index, "by a pin", 1);
    for (auto left = each.pins - each.unpins; left != 0; --left) heap.mutator().unpin(each.object);
  }
}

// Starting 66,000 threads would take too long, so after 300 one thread attaches again and again.
void mutators_past_wrap(const Tested& plugin) {
  constexpr std::size_t kKept = 512;
  const WrapLimit limit;
  AttachedFixture fixture(plugin);
  const Global kept(fixture.heap, make_canaries(fixture.heap, kKept));
  std::size_t mutators = 0;
  const auto replace_one = [&](AnyHeap& heap) {
    const std::size_t index = mutators++ % kKept;
    require_canary(heap, get(heap, kept.get(heap), index), index, "since its maker detached");
    Node* canary = make_canary(heap, index);
    put(heap, kept.get(heap), index, canary);
  };
  while (mutators < kPast8Bits) {
    fixture.on_other_thread(fixture.heap, [&](AnyHeap& heap) {
      const Root own(heap, make_canary(heap, mutators));
      heap.collect();
      overwrite_freed(heap, 4 * kKiB);
      require_canary(heap, own.get(), mutators, "by a root of a new thread");
      replace_one(heap);
    });
  }
  {
    const BlockingRegion waiting(fixture.heap.thread());
    std::thread([&] {
      while (mutators < kPast16Bits && (mutators % 64 != 0 || limit.lasts())) {
        AnyThread heap(fixture.world, fixture.collector);
        replace_one(heap);
      }
    }).join();
  }
  fixture.collect_and_overwrite(fixture.heap);
  require_canaries(fixture.heap, kept.get(fixture.heap), "since its maker detached");
  WrapLimit::observe_progress(mutators, kPast16Bits, "mutators");
}

}  // namespace tare::conformance::collectors
