// Runs fibers inside a test.
#pragma once

#include "collectors/moving/moving_collector.h"
#include "tracers/null/null_tracer.h"
#include "workloads/fibers/fiber.h"
#include "workloads/fibers/sanitizers.h"

namespace tare::fibers::testing {

using TestFiber = Fiber<NullTracer, MovingCollector>;
using TestBody = FunctionRef<void(TestFiber&)>;

inline constexpr std::uint64_t kNsPerMs = 1'000'000;

#if defined(TARE_TSAN)
inline constexpr int kManyFibers = 600;  // ThreadSanitizer takes a megabyte for each fiber.
#elif defined(TARE_ASAN)
inline constexpr int kManyFibers = 5'000;
#else
inline constexpr int kManyFibers = 100'000;
#endif

// A world, tracer and collector to run fibers in. Declare it before channels that hold its objects.
template <Collector C = MovingCollector>
struct TestRuntime {
  explicit TestRuntime(const CollectorConfig& config = {}) : collector(world, config) {}

  void run(std::size_t workers, FunctionRef<void(Fiber<NullTracer, C>&)> body) {
    run(RunOptions{.workers = workers}, body);
  }
  void run(const RunOptions& options, FunctionRef<void(Fiber<NullTracer, C>&)> body) {
    run_fibers(Plugins<NullTracer, C>{tracer, collector, world}, options, body);
  }

  World world;
  NullTracer tracer{{}};
  C collector;
};

inline void run(std::size_t workers, TestBody body) { TestRuntime().run(workers, body); }

struct Box {
  std::uint64_t value;
};

template <Collector C>
Box* make_box(Heap<C>& heap, std::uint64_t value) {
  Box* box = make<Box>(heap);
  box->value = value;
  return box;
}

}  // namespace tare::fibers::testing
