// A fiber as the scheduler sees it, whatever the tracer and collector. fiber.h adds those.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "runtime/base/function_ref.h"
#include "runtime/base/task_id.h"
#include "runtime/base/units.h"
#include "runtime/mutators/mutator_thread.h"
#include "workloads/fibers/context.h"

namespace tare::fibers {

class FiberCore;
class Worker;
struct Stack;

// How many sleeping workers a fiber wakes when it becomes runnable. kAll is the thundering herd.
enum class Wake : std::uint8_t { kOne, kAll };

struct RunOptions {
  std::size_t workers = 1;
  // The stack of each fiber but the first, which gets 8 MiB as a thread does.
  std::size_t stack_bytes = 64 * kKiB;
  Wake wake = Wake::kOne;
  // Called on a worker's thread, with no task, whenever it runs out of fibers.
  std::optional<FunctionRef<void()>> on_idle;
  // Set by run_fibers: HeapThread::work_while_idle, for a worker's attachment.
  bool (*work_while_idle)(void* attachment) noexcept = nullptr;
};

// What a fiber that needs only the top of its stack adds to the process: a page or two of stack,
// its share of the page tables, and its records.
inline constexpr std::uint64_t kResidentBytesPerFiber = 6 * kKiB;

// Every fiber is parked, none of them on a descriptor, and no timer is set.
class Deadlock : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Thrown to unwind a fiber because the run has failed elsewhere. Don't swallow it.
struct Cancelled {};

// Makes a fiber in the memory that it is given, at the top of the fiber's own stack.
struct FiberRecipe {
  std::size_t bytes;
  FunctionRef<FiberCore*(void* memory)> construct;
};

// Only the fiber itself may call its members.
class FiberCore {
 public:
  FiberCore(const FiberCore&) = delete;
  FiberCore& operator=(const FiberCore&) = delete;

  // These are safepoints, and throw Cancelled.
  void yield();
  void sleep_for(std::uint64_t duration_ns);
  void sleep_until(std::uint64_t deadline_ns);  // By monotonic_ns().

  // The rest is for building synchronisation primitives.

  // Suspends this fiber until another calls wake on it, exactly once, or until the run fails.
  // `publish` lets wakers find the fiber, typically by dropping a lock. It is called once the fiber
  // has left its thread, so wakers may then use the fiber's roots.
  template <class Publish>
  void park(Publish publish) noexcept {
    leave_thread();
    publish();
    context_.suspend();
  }
  // Makes `parked` the next to run on this worker. No safepoint.
  void wake(FiberCore& parked) noexcept;
  void throw_if_cancelled() const;
  Worker& worker() const noexcept { return *worker_; }  // May change whenever the fiber parks.

 protected:
  explicit FiberCore(RootStack& roots) noexcept
      : task_(roots.task.load(std::memory_order_relaxed)), roots_(roots) {}
  virtual ~FiberCore() = default;

  void spawn_from(const FiberRecipe& recipe);

 private:
  friend class Scheduler;
  friend class SharedQueue;
  friend class Worker;

  enum class Stop : std::uint8_t { kParked, kYielded, kFinished };

  // `attachment` is what the worker's thread gave to its WorkerLoop.
  virtual void enter_thread(void* attachment) noexcept = 0;
  virtual void leave_thread() noexcept = 0;
  virtual void run() = 0;

  static void start(void* fiber) noexcept;

  Worker* worker_ = nullptr;
  FiberCore* next_in_queue_ = nullptr;
  const TaskId task_;
  Stop stop_ = Stop::kParked;  // Why it last switched to its worker.
  // True while a worker is on this fiber's stack. A fiber can be woken before it has finished
  // parking, so the next worker to run it waits for this to become false.
  std::atomic<bool> on_worker_{false};
  Context context_;
  Stack* stack_ = nullptr;
  RootStack& roots_;
};

// Runs fibers on the calling thread until the run is over.
using WorkerLoop = FunctionRef<void(MutatorThread& thread, void* attachment)>;

// The body of run_fibers. Each worker's thread calls `attach`, which attaches it and calls the
// loop.
void run_workers(const RunOptions& options, FunctionRef<void(WorkerLoop)> attach,
                 const FiberRecipe& first);

}  // namespace tare::fibers
