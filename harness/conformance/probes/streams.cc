#include "harness/conformance/probes/streams.h"

#include <unistd.h>

#include <thread>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/stw/stw_collector.h"
#include "harness/conformance/check.h"
#include "runtime/base/random.h"
#include "tare/finalizers.h"
#include "tracers/null/null_tracer.h"
#include "workloads/fibers/fiber.h"
#include "workloads/fibers/wait_group.h"

namespace tare::conformance::probes {
namespace {

class Recording {
 public:
  // `hold` may keep the thread that hit a probe waiting, to force a schedule.
  explicit Recording(const SinkPlugin& plugin, std::function<void(Recording&, Probe)> hold = {})
      : driver_(plugin, [this, hold = std::move(hold)](const ProbeHit& hit) {
          add({hit.probe, hit.arguments[0], hit.arguments[1], this_thread_id()});
          has_fired_.at(static_cast<std::size_t>(hit.probe)) = true;
          if (hold) hold(*this, hit.probe);
        }) {
    driver_.start_timing();
  }

  void mark(TaskId task) { add({{}, task, 0, this_thread_id(), true}); }
  bool has_fired(Probe probe) const { return has_fired_.at(static_cast<std::size_t>(probe)); }
  void await_hit(Probe probe) const {
    await([&] { return has_fired(probe); }, name_of(probe));
  }

  Stream finish() {
    driver_.finish();
    return std::move(stream_);
  }

 private:
  void add(const RecordedHit& recorded) {
    const std::lock_guard lock(mutex_);
    stream_.push_back(recorded);
  }

  std::mutex mutex_;
  Stream stream_;
  std::array<std::atomic<bool>, kProbeNames.size()> has_fired_{};
  SinkDriver driver_;
};

struct Link {
  Ptr<Link> next;
  std::array<std::uint64_t, 7> padding;
  static constexpr PointerMask pointers() { return 1; }
};

template <Collector C>
void lengthen(Heap<C>& heap, Root<Link>& list, std::size_t links) {
  for (; links > 0; --links) {
    Link* link = make<Link>(heap);
    heap.store(link, link->next, list.get());
    list.set(link);
  }
}

// Allocates enough for several automatic cycles, and requests one more.
template <Collector C>
void churn(Heap<C>& heap, Random random) {
  constexpr std::uint32_t kLists = 40;
  const std::uint32_t collect_at = random.below(kLists);
  for (std::uint32_t round = 0; round < kLists; ++round) {
    Root<Link> list(heap);
    lengthen(heap, list, 1000 + random.below(4000));
    if (round == collect_at) heap.collect();
  }
}

// Makes an assist and a background slice wait for each other, so that neither does all of the first
// marking.
void meet_in_marking(Recording& recording, Probe probe) {
  if (probe == Probe::gc__assist__begin) recording.await_hit(Probe::gc__background__begin);
  if (probe == Probe::gc__background__begin) recording.await_hit(Probe::gc__assist__begin);
}

template <Collector C>
Collections record_collections_of(const SinkPlugin& plugin, std::string_view name) {
  Collections recorded{.collector = name, .requested = 3};
  Recording recording(plugin, meet_in_marking);
  const auto world = std::make_unique<World>(PauseHistory::kAll);
  {
    const auto collector = std::make_unique<C>(*world, CollectorConfig{.cpus = 2});
    ThreadHeap heap(*world, *collector);
    recorded.task_of_thread[this_thread_id()] = heap.id();
    const std::size_t links = 4000 + Random(seed()).below(4000);
    recorded.last_live_bytes = links * sizeof(Link);
    Root<Link> kept(heap);
    lengthen(heap, kept, links);

    std::atomic<int> step = 0;
    std::thread other([&] {
      ThreadHeap own(*world, *collector);
      recorded.task_of_thread[this_thread_id()] = recorded.late_task = own.id();
      step = 1;
      // Waits with no safepoint, and so holds up the pause.
      recording.await_hit(Probe::gc__pause__begin);
      await([&] { return own.safepoint(), step == 2; }, "the first collection");
      churn(own, Random(seed(), 1));
    });
    await([&] { return step == 1; }, "a thread to attach");
    heap.collect();
    step = 2;
    churn(heap, Random(seed(), 2));
    {
      const BlockingRegion joining(heap.thread());
      other.join();
    }
    heap.collect();
  }
  recorded.pauses = world->pauses();
  recorded.stream = recording.finish();
  return recorded;
}

using TaskFiber = fibers::Fiber<NullTracer, StwCollector>;

class TaskTree {
 public:
  TaskTree(Recording& recording, Schedule& schedule) : recording_(recording), schedule_(schedule) {}

  void grow(TaskFiber& self, TaskId parent, std::uint32_t depth, std::uint64_t place) {
    note(self, parent);
    Random random(seed(), place);
    const std::uint32_t children = depth == 0 ? 0 : 2 + random.below(3);
    fibers::WaitGroup pending(children);
    for (std::uint32_t child = 0; child < children; ++child) {
      self.spawn([&, id = self.id(), depth, place, child](TaskFiber& spawned) {
        grow(spawned, id, depth - 1, place * 5 + child + 1);
        pending.done(spawned);
      });
    }
    self.yield();
    recording_.mark(self.id());
    if (random.below(2) == 0) self.sleep_for(random.below(300'000));
    pending.wait(self);
    recording_.mark(self.id());
  }

  // The other workers have nothing else to do, so they soon sleep.
  void wake_a_worker(TaskFiber& self) {
    recording_.await_hit(Probe::rt__sleep__check__sleep);
    const auto spawn_one = [&] {
      self.spawn([this, id = self.id()](TaskFiber& spawned) { note(spawned, id); });
      usleep(1000);
      return recording_.has_fired(Probe::rt__sleep__check__wake);
    };
    await(spawn_one, "a sleeping worker to be woken");
  }

 private:
  void note(TaskFiber& self, TaskId parent) {
    recording_.mark(self.id());
    const std::lock_guard lock(mutex_);
    schedule_.parent_of[self.id()] = parent;
  }

  Recording& recording_;
  Schedule& schedule_;
  std::mutex mutex_;
};

}  // namespace

std::string describe(const Stream& stream, const RecordedHit& recorded) {
  const std::string what = recorded.is_mark ? fmt::format("the code of task {}", recorded.first)
                                            : fmt::format("{}({}, {})", name_of(recorded.probe),
                                                          recorded.first, recorded.second);
  return fmt::format("{} on thread {}, at {} in the stream", what, recorded.thread,
                     &recorded - stream.data());
}

std::vector<Collections> record_collections(const SinkPlugin& plugin) {
  return {record_collections_of<StwCollector>(plugin, "stw"),
          record_collections_of<ConcurrentCollector>(plugin, "concurrent")};
}

Stream record_finalizers(const SinkPlugin& plugin, std::size_t count) {
  Recording recording(plugin);
  {
    const auto world = std::make_unique<World>();
    const auto collector = std::make_unique<StwCollector>(*world, CollectorConfig{});
    ThreadHeap heap(*world, *collector);
    for (; count > 0; --count) {
      add_finalizer(heap, make<Link>(heap), [&recording](auto& runner, const auto& /*dead*/) {
        recording.mark(runner.id());
      });
    }
    heap.collect();
    run_finalizers(heap);
    run_finalizers(heap);
  }
  return recording.finish();
}

Schedule record_tasks(const SinkPlugin& plugin) {
  Schedule schedule{.workers = 3};
  Recording recording(plugin);
  {
    NullTracer tracer({});
    const auto world = std::make_unique<World>();
    const auto collector = std::make_unique<StwCollector>(*world, CollectorConfig{});
    TaskTree tree(recording, schedule);
    fibers::run_fibers(Plugins<NullTracer, StwCollector>{tracer, *collector, *world},
                       {.workers = schedule.workers}, [&](TaskFiber& self) {
                         tree.wake_a_worker(self);
                         tree.grow(self, kNoTask, 4, 0);
                       });
  }
  schedule.stream = recording.finish();
  return schedule;
}

}  // namespace tare::conformance::probes
