#pragma once

#include <exception>
#include <thread>
#include <vector>

#include "tare/task.h"

namespace tare {

// Runs body(index, task) on `count` new threads, each a task of its own, and waits for them. Then
// rethrows the first thread's exception, if any threw. `caller` is blocked meanwhile.
template <Tracer T, Collector C, class Body>
void run_on_threads(const Plugins<T, C>& plugins, Heap<C>& caller, std::size_t count, Body body) {
  std::vector<std::exception_ptr> errors(count);
  {
    const BlockingRegion waiting(caller.thread());
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
      threads.emplace_back([&, index] {
        try {
          ThreadTask task(plugins);
          body(index, static_cast<Task<T, C>&>(task));
        } catch (...) {
          errors[index] = std::current_exception();
        }
      });
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace tare
