#pragma once

#include <memory>
#include <vector>

#include "harness/counters/events/encoding.h"
#include "harness/counters/thread_watch.h"
#include "tare/metrics.h"

namespace tare::counters {

// This process's current children.
std::vector<pid_t> child_processes();

// Counts one region, over every thread of this process and of the processes that it has started.
// A process has one at a time. The thread that makes it is a mutator, and must outlive it.
//
// Each thread has events of its own, opened as it begins and read as it ends. With `inherit` the
// kernel would give only the sum, and a second set to split it by would take twice the PMU's
// counters and so be multiplexed.
class Counters {
 public:
  // `tools` are child processes that only watch. They and their descendants are not counted.
  explicit Counters(const std::vector<Encoding>& encodings, std::vector<pid_t> tools = {});
  ~Counters();
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;

  // From any thread.
  void start();
  void stop();

  // For each counter its total and its parts; or a null, with the cause.
  std::vector<Metric> metrics() const;

 private:
  class Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace tare::counters
