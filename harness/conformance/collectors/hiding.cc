// Each check moves the only pointer to an object from a place that the marker has not scanned yet
// to one that it has. Only a barrier or a rescan keeps the object alive.

#include <deque>
#include <vector>

#include "harness/conformance/collectors/schedule.h"
#include "workloads/fibers/channel.h"
#include "workloads/fibers/wait_group.h"

namespace tare::conformance::collectors {
namespace {

constexpr std::size_t kHidden = 512;

// Moves the canary from its root into a new object, which a collector may treat as already scanned.
Node* wrap_and_drop(AnyHeap& heap, Root<Node>& canary) {
  Node* wrapper = make<Node>(heap);
  heap.store(wrapper, wrapper->next, canary.get());
  canary.set(nullptr);
  return wrapper;
}

}  // namespace

void hide_in_objects(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const NearAndFar arrays(heap, kHidden);
  arrays.fill(heap);
  during_marking(fixture, heap, kHidden, [&](std::size_t index) {
    Node* canary = take(heap, arrays.source(heap, index), index);
    put(heap, arrays.destination(heap, index), index, canary);
  });
  arrays.require_all_moved(heap, "by an object that it was moved to during marking");
}

void hide_by_copy(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const NearAndFar arrays(heap, kHidden);
  arrays.fill(heap);
  const Root nulls(heap, make_table(heap, 1));
  during_marking(fixture, heap, kHidden, [&](std::size_t index) {
    Table* from = arrays.source(heap, index);
    Table* to = arrays.destination(heap, index);
    heap.copy(to, &(*to)[index], &(*from)[index], 1);
    heap.copy(from, &(*from)[index], &(*nulls)[0], 1);
  });
  arrays.require_all_moved(heap, "by an object that it was copied to during marking");
}

void hide_on_stack(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const NearAndFar arrays(heap, kHidden);
  arrays.fill(heap);
  Roots<kHidden> roots(heap);
  during_marking(fixture, heap, kHidden, [&](std::size_t index) {
    roots[index].set(take(heap, arrays.source(heap, index), index));
  });
  for (std::size_t index = 0; index < kHidden; ++index) {
    require_canary(heap, roots[index].get(), index,
                   "by a root that it was moved to during marking");
  }
  during_marking(fixture, heap, kHidden, [&](std::size_t index) {
    put(heap, arrays.destination(heap, index), index, roots[index].get());
    roots[index].set(nullptr);
  });
  arrays.require_all_moved(heap, "by an object that it was moved to from a root during marking");
}

void hide_in_globals(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const NearAndFar arrays(heap, kHidden);
  arrays.fill(heap);
  // Globals are cheap to scan, so it takes many to make their scan last for several steps.
  constexpr std::size_t kSpacing = 16;
  std::vector<std::optional<Global<Node>>> globals(kHidden * kSpacing);
  for (std::size_t index = 0; index < globals.size(); ++index) {
    if (index % (2 * kSpacing) != 0) globals[index].emplace(heap);
  }
  during_marking(fixture, heap, kHidden, [&](std::size_t index) {
    std::optional<Global<Node>>& global = globals[index * kSpacing];
    if (!global) global.emplace(heap);
    global->set(heap, take(heap, arrays.source(heap, index), index));
  });
  for (std::size_t index = 0; index < kHidden; ++index) {
    require_canary(heap, globals[index * kSpacing]->get(heap), index,
                   "by a global that it was moved to during marking");
  }
  Roots<kHidden> roots(heap);
  during_marking(fixture, heap, kHidden, [&](std::size_t index) {
    std::optional<Global<Node>>& global = globals[index * kSpacing];
    roots[index].set(global->get(heap));
    if (index % 3 != 0) global->set(heap, nullptr);
    if (index % 3 != 1) global.reset();
  });
  for (std::size_t index = 0; index < kHidden; ++index) {
    require_canary(heap, roots[index].get(), index,
                   "by a root that it was moved to from a global during marking");
  }
}

// A fiber that is handed a value stays parked until the marking has ended.
void hide_in_channels(const Tested& plugin) {
  using Channel = fibers::ObjectChannel<Node, AnyFiber>;
  enum Route : std::uint8_t { kToParked, kFromParked, kBuffered, kRoutes };
  Fixture fixture(plugin);
  std::deque<Channel> channels;
  fibers::WaitGroup parking;
  fixture.run_fibers([&](AnyFiber& first) {
    const NearAndFar arrays(first, kHidden);
    arrays.fill(first);
    for (std::size_t index = 0; index < kHidden; ++index) {
      Channel& channel = channels.emplace_back(first, index % kRoutes == kBuffered ? 1 : 0);
      if (index % kRoutes == kBuffered) continue;
      parking.add(1);
      first.spawn([&, index](AnyFiber& self) {
        parking.done(self);
        if (index % kRoutes == kFromParked) {
          return channel.send(self, take(self, arrays.source(self, index), index));
        }
        Root<Node> received(self);
        channel.receive(self, received);
        require_canary(self, received.get(), index, "by a parked fiber that it was sent to");
      });
    }
    parking.wait(first);
    Roots<kHidden> received(first);
    during_marking(fixture, first, kHidden, [&](std::size_t index) {
      if (index % kRoutes == kFromParked) {
        channels[index].receive(first, received[index]);
      } else {
        channels[index].send(first, take(first, arrays.source(first, index), index));
      }
    });
    for (std::size_t index = 0; index < kHidden; ++index) {
      if (index % kRoutes == kToParked) continue;
      if (index % kRoutes == kBuffered) channels[index].receive(first, received[index]);
      require_canary(first, received[index].get(), index,
                     index % kRoutes == kBuffered ? "by a channel's buffer"
                                                  : "by a fiber that took it from a parked sender");
    }
  });
}

void hide_in_new_fiber(const Tested& plugin) {
  Fixture fixture(plugin);
  fixture.run_fibers([&](AnyFiber& first) {
    const NearAndFar arrays(first, kHidden);
    arrays.fill(first);
    // Fibers that finish first, so that some of the new fibers reuse their stacks.
    fibers::WaitGroup finishing(kHidden / 2);
    for (std::size_t count = 0; count < kHidden / 2; ++count) {
      first.spawn([&](AnyFiber& self) { finishing.done(self); });
    }
    finishing.wait(first);
    during_marking(fixture, first, kHidden, [&](std::size_t index) {
      first.spawn(take(first, arrays.source(first, index), index), [index](AnyFiber& self,
                                                                           Root<Node>& argument) {
        require_canary(self, argument.get(), index, "by a fiber that was spawned during marking");
      });
    });
  });
}

void hide_by_resumed_fiber(const Tested& plugin) {
  Fixture fixture(plugin);
  std::deque<fibers::Channel<bool>> turns(kHidden);
  fibers::WaitGroup parking(kHidden);
  fixture.run_fibers([&](AnyFiber& first) {
    const Global wrappers(first, make_table(first, kHidden));
    for (std::size_t index = 0; index < kHidden; ++index) {
      first.spawn([&, index](AnyFiber& self) {
        Root canary(self, make_canary(self, index));
        parking.done(self);
        turns[index].receive(self);
        Node* wrapper = wrap_and_drop(self, canary);
        put(self, wrappers.get(self), index, wrapper);
        turns[index].send(self, true);
      });
    }
    parking.wait(first);
    during_marking(fixture, first, kHidden, [&](std::size_t index) {
      turns[index].send(first, true);
      turns[index].receive(first);
    });
    for (std::size_t index = 0; index < kHidden; ++index) {
      require_canary(first, first.load(get(first, wrappers.get(first), index)->next), index,
                     "by a new object, since a fiber resumed during marking and stored it there");
    }
  });
}

void hide_by_exiting_thread(const Tested& plugin) {
  constexpr std::size_t kThreads = 12;
  constexpr std::size_t kEach = 6;  // Too few to fill a barrier's buffer.
  AttachedFixture fixture(plugin);
  const NearAndFar arrays(fixture.heap, kThreads * kEach);
  arrays.fill(fixture.heap);
  during_marking(fixture, fixture.heap, kThreads, [&](std::size_t thread) {
    fixture.on_other_thread(fixture.heap, [&](AnyHeap& heap) {
      for (std::size_t index = thread * kEach; index < (thread + 1) * kEach; ++index) {
        Node* canary = take(heap, arrays.source(heap, index), index);
        put(heap, arrays.destination(heap, index), index, canary);
      }
    });
  });
  arrays.require_all_moved(fixture.heap, "by an object that an exiting thread moved it to");
}

void hide_before_stack_scan(const Tested& plugin) {
  constexpr std::size_t kCount = 16;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  Roots<kCount> roots(heap);
  for (std::size_t index = 0; index < kCount; ++index) roots[index].set(make_canary(heap, index));
  at_moments_of_marking(fixture, heap, [&](Moment moment) {
    if (moment != Moment::kAfterFirstPause) return;
    for (std::size_t index = 0; index < kCount; ++index) {
      roots[index].set(wrap_and_drop(heap, roots[index]));
    }
  });
  for (std::size_t index = 0; index < kCount; ++index) {
    require_canary(heap, heap.load(roots[index]->next), index,
                   "by a new object that it was moved to from a root just after the first pause");
  }
}

// The canaries are long lists, so that finding one at the last moment leaves real work to do.
void hide_at_termination(const Tested& plugin) {
  constexpr std::size_t kCount = 2 * kMostLaterPauses + 2;
  constexpr std::size_t kLength = 1000;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const NearAndFar arrays(heap, kCount);
  for (std::size_t index = 0; index < kCount; ++index) {
    Node* canary = make_canary(heap, index, kLength);
    put(heap, arrays.source(heap, index), index, canary);
  }
  Roots<kCount> roots(heap);
  std::size_t stored = 0;
  const auto store_next = [&] {
    put(heap, arrays.destination(heap, stored), stored, roots[stored].get());
    roots[stored++].set(nullptr);
  };
  at_moments_of_marking(fixture, heap, [&](Moment moment) {
    if (moment == Moment::kEarly) {
      for (std::size_t index = 0; index < kCount; ++index) {
        roots[index].set(take(heap, arrays.source(heap, index), index));
      }
    } else if (moment == Moment::kBeforeLaterPause) {
      store_next();
      store_next();
    }
  });
  while (stored < kCount) store_next();
  for (std::size_t index = 0; index < kCount; ++index) {
    require_canary(heap, get(heap, arrays.destination(heap, index), index), index,
                   "through barriers of a thread other than the one that ended the marking",
                   kLength);
  }
}

void allocation_during_marking(const Tested& plugin) {
  constexpr std::size_t kLargeEvery = 64;
  constexpr std::size_t kLargeBytes = 70'000;
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const NearAndFar arrays(heap, kHidden);
  Roots<kHidden> roots(heap);
  Roots<kHidden / kLargeEvery, Bytes> large(heap);
  during_marking(fixture, heap, kHidden, [&](std::size_t index) {
    roots[index].set(make_canary(heap, index));
    Node* canary = make_canary(heap, index);
    put(heap, arrays.destination(heap, index), index, canary);
    if (index % kLargeEvery != 0) return;
    large[index / kLargeEvery].set(make_filled(heap, kLargeBytes, index));
  });
  for (int count = 0; count < 32; ++count) make_junk(heap, kLargeBytes);
  constexpr std::string_view kHeld = "by a root since it was made during marking";
  for (std::size_t index = 0; index < kHidden; ++index) {
    require_canary(heap, roots[index].get(), index, kHeld);
    if (index % kLargeEvery != 0) continue;
    require_filled(large[index / kLargeEvery].get(), kLargeBytes, index, kHeld);
  }
  arrays.require_all_moved(heap, "by an object since it was made during marking");
}

}  // namespace tare::conformance::collectors
