// Measures how much cache a tracer takes from the program.
//
// The program chases pointers round one random cycle through its working set, a cache line a step,
// and emits one `ints` event at each. Every load depends on the last, so the program's speed is the
// latency of whichever cache holds the working set, and each line that the trace evicts shows as a
// stall.
#pragma once

#include <cstdlib>
#include <memory>
#include <vector>

#include "runtime/base/cpu.h"
#include "workloads/shapes/read_back_check.h"
#include "workloads/shapes/shapes.h"

namespace tare {

class FootprintWorkload {
 public:
  static WorkloadInfo describe();
  explicit FootprintWorkload(const WorkloadConfig& config);
  MemoryNeeds memory_needs() const;

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    build_cycle();
    ThreadTask task(plugins);
    const Line* line = chase(task, &lines_[order_[0]], warm_up_steps_);
    trial.start_timing();
    line = chase(task, line, steps_);
    trial.stop_timing(steps_, steps_);
    finish(*line, trial);
    shapes::check_trace(plugins.tracer, config_.settings, warm_up_steps_ + steps_,
                        [](const TraceRecord& record) { return is_of_a_line(record); });
  }

 private:
  struct alignas(kCacheLineBytes) Line {
    const Line* next;
    events::Ints event;
  };
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  template <Tracer T, Collector C>
  [[gnu::noinline]] static const Line* chase(Task<T, C>& task, const Line* line,
                                             std::uint64_t steps) {
    while (steps > 0) {
      std::uint64_t stretch = std::min<std::uint64_t>(steps, 256);
      for (steps -= stretch; stretch > 0; --stretch) {
        const Line* next = line->next;
        task.emit(line->event);
        asm volatile("" ::: "memory");  // As in the events workload.
        line = next;
      }
      task.safepoint();
    }
    return line;
  }

  void build_cycle();
  void finish(const Line& last, Trial& trial) const;
  static bool is_of_a_line(const TraceRecord& record);

  WorkloadConfig config_;
  std::uint32_t line_count_;
  std::uint64_t steps_;
  std::uint64_t warm_up_steps_;
  std::unique_ptr<Line[], Free> lines_;
  std::vector<std::uint32_t> order_;  // The cycle, as indices into lines_.
};

}  // namespace tare
