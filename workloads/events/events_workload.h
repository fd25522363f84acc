// The cost of an event with nothing else going on.
//
// Each thread emits a short cycle of prepared events, which stays in L1. A compiler barrier follows
// every event, so the tracer loads and stores its state each time as it would at a call site in a
// real program. The tracer's clock is timed in a loop of the same form, half before the events and
// half after, so that drift in the machine's speed falls on both alike.
#pragma once

#include <algorithm>
#include <barrier>
#include <vector>

#include "runtime/base/clock.h"
#include "workloads/shapes/read_back_check.h"
#include "workloads/shapes/shapes.h"
#include "workloads/support/threads.h"

namespace tare {

class EventsWorkload {
 public:
  static WorkloadInfo describe();
  explicit EventsWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    Loops<T, C> loops{};
    std::vector<std::uint64_t> prints;
    std::shared_ptr<const void> samples;
    shapes::with_event_type(shape_, [&]<Event E>(E /*type*/) {
      auto cycle = std::make_shared<Cycle<E>>();
      Random random(config_.seed);
      for (E& event : *cycle) {
        shapes::fill(event, random);
        prints.push_back(shapes::fingerprint(event));
      }
      samples = cycle;
      loops = on_cpu_ ? loops_for<T, C, E, true>() : loops_for<T, C, E, false>();
    });

    Timeline timeline(*this, trial);
    ThreadTask caller(plugins);
    run_on_threads(plugins, caller, threads_, [&](std::size_t index, Task<T, C>& task) {
      timeline.run_thread(
          index, task.thread(),
          {.emit = [&](std::uint64_t count) { loops.emit(task, samples.get(), count); },
           .emit_timing_each = [&](Ticks ticks) { loops.time_each(task, samples.get(), ticks); },
           .read_clock = [](std::uint64_t count) { clock_loop<T>(count); }});
    });

    timeline.report(T::kPromises.records);
    trial.add_check("checksum", checksum_and_sort(prints));
    shapes::check_trace(plugins.tracer, config_.settings, timeline.emitted(),
                        [&](const TraceRecord& record) { return is_among(record, prints); });
  }

 private:
  static constexpr std::size_t kCycleEvents = 256;
  template <class E>
  using Cycle = std::array<E, kCycleEvents>;
  using Ticks = std::span<std::uint32_t>;

  // The loops for one shape and context. Only these are instantiated for each shape; the code
  // around them is compiled once.
  template <Tracer T, Collector C>
  struct Loops {
    void (*emit)(Task<T, C>& task, const void* cycle, std::uint64_t count);
    void (*time_each)(Task<T, C>& task, const void* cycle, Ticks ticks);
  };

  template <bool kOnCpu>
  [[gnu::always_inline]] static void emit_one(auto& task, const Event auto& event) noexcept {
    if constexpr (kOnCpu) {
      task.emit_on_cpu(event);
    } else {
      task.emit(event);
    }
    asm volatile("" ::: "memory");
  }

  template <Tracer T, Collector C, Event E, bool kOnCpu>
  static Loops<T, C> loops_for() {
    return {[](Task<T, C>& task, const void* cycle, std::uint64_t count) {
              const E* first = static_cast<const Cycle<E>*>(cycle)->data();
              for (std::uint64_t step = 0; count > 0; count -= step) {
                step = std::min<std::uint64_t>(count, kCycleEvents);
                for (const E& event : std::span(first, step)) emit_one<kOnCpu>(task, event);
                task.safepoint();
              }
            },
            [](Task<T, C>& task, const void* cycle, Ticks ticks) {
              const auto& events = *static_cast<const Cycle<E>*>(cycle);
              for (std::size_t index = 0; index < ticks.size(); ++index) {
                const std::uint64_t before = read_ticks_in_order();
                emit_one<kOnCpu>(task, events[index % kCycleEvents]);
                ticks[index] = static_cast<std::uint32_t>(read_ticks_in_order() - before);
              }
            }};
  }

  template <Tracer T>
  static void clock_loop(std::uint64_t count) noexcept {
    for (; count > 0; --count) {
      keep(T::read_clock());
      asm volatile("" ::: "memory");
    }
  }

  // Takes the threads through warm-up, the timed region and the clock's loop, in step.
  class Timeline {
   public:
    struct Steps {
      FunctionRef<void(std::uint64_t)> emit;
      FunctionRef<void(Ticks)> emit_timing_each;
      FunctionRef<void(std::uint64_t)> read_clock;
    };

    Timeline(const EventsWorkload& workload, Trial& trial);
    void run_thread(std::size_t index, MutatorThread& thread, const Steps& steps);
    void report(bool has_clock);
    std::uint64_t emitted() const;

   private:
    struct ThreadTimes {
      std::uint64_t emit_ns = 0;
      std::uint64_t emit_cpu_ns = 0;
      std::uint64_t clock_ns = 0;
    };

    void report_tail();

    const EventsWorkload& workload_;
    Trial& trial_;
    std::barrier<> barrier_;
    std::vector<ThreadTimes> times_;
    std::vector<std::uint32_t> ticks_;  // Each thread writes its own part.
    std::uint64_t process_cpu_ns_ = 0;
    std::uint64_t made_ns_ = monotonic_ns();
    std::uint64_t made_ticks_ = read_ticks();
  };

  static std::uint64_t checksum_and_sort(std::vector<std::uint64_t>& prints);
  static bool is_among(const TraceRecord& record, const std::vector<std::uint64_t>& sorted_prints);

  WorkloadConfig config_;
  shapes::Shape shape_;
  bool on_cpu_;
  std::size_t threads_;
  // These are per thread.
  std::uint64_t rate_;  // Events a second; 0 for flat out.
  std::uint64_t events_;
  std::uint64_t warm_up_events_;
  std::uint64_t tail_events_;
};

}  // namespace tare
