#include "workloads/fibers/scheduler.h"

#include <algorithm>
#include <latch>
#include <string>
#include <thread>

#include "runtime/probes/probes.h"

namespace tare::fibers {
namespace {

constexpr std::size_t kFirstStackBytes = 8 * kMiB;
constexpr std::size_t kLeastStackBytes = 16 * kKiB;  // Throwing an exception takes about half.

}  // namespace

void run_workers(const RunOptions& options, FunctionRef<void(WorkerLoop)> attach,
                 const FiberRecipe& first) {
  if (options.workers == 0 || options.stack_bytes < kLeastStackBytes) {
    throw std::invalid_argument("fibers need at least one worker and 16 KiB of stack");
  }
  Scheduler(options).run(attach, first);
}

Scheduler::Scheduler(const RunOptions& options)
    : idle_workers_(options, timers_, *poller_),
      on_idle_(options.on_idle),
      work_while_idle_(options.work_while_idle),
      first_stack_(kFirstStackBytes),
      stacks_(options.stack_bytes) {
  workers_.reserve(options.workers);
  for (std::size_t index = 0; index < options.workers; ++index) {
    workers_.push_back(std::make_unique<Worker>(*this, index));
  }
}

void Scheduler::run(FunctionRef<void(WorkerLoop)> attach, const FiberRecipe& first) {
  attach([&](MutatorThread& thread, void* attachment) { lead(attach, first, thread, attachment); });
  if (error_) std::rethrow_exception(error_);
}

// The first worker's part, on the thread that called run.
void Scheduler::lead(FunctionRef<void(WorkerLoop)> attach, const FiberRecipe& first,
                     MutatorThread& thread, void* attachment) {
  Worker& leader = *workers_.front();
  std::latch attached(std::ssize(workers_) - 1);
  const auto follow = [&](Worker* worker) {
    try {
      attach([&](MutatorThread& own_thread, void* own_attachment) {
        attached.count_down();
        worker->work(own_thread, own_attachment);
      });
    } catch (...) {
      fail(std::current_exception());
      attached.count_down();
    }
  };

  std::vector<std::jthread> followers;
  try {
    {
      // Attaching can be slow, and must be over before a fiber starts timing.
      const BlockingRegion waiting(thread);
      for (const auto& worker : std::span(workers_).subspan(1)) {
        followers.emplace_back(follow, worker.get());
      }
      attached.wait();
    }
    leader.run_next(make_fiber(first, kNoTask));
  } catch (...) {
    fail(std::current_exception());
  }
  leader.work(thread, attachment);
  {
    const BlockingRegion joining(thread);
    followers.clear();
  }

  for (StackPool* pool : {&stacks_, &first_stack_}) {
    for (const Stack& stack : pool->stacks()) {
      while (stack.occupant != nullptr) {
        thread.safepoint();
        leader.resume(*stack.occupant);
      }
    }
  }
}

FiberCore& Scheduler::make_fiber(const FiberRecipe& recipe, TaskId parent) {
  Stack& stack = (parent == kNoTask ? first_stack_ : stacks_).acquire();
  const std::size_t below =
      (stack.memory.size() - recipe.bytes) / kCacheLineBytes * kCacheLineBytes;
  try {
    stack.occupant = recipe.construct(&stack.memory[below]);
  } catch (...) {
    stack.pool->release(stack);
    throw;
  }
  FiberCore& fiber = *stack.occupant;
  fiber.stack_ = &stack;
  fiber.roots_.machine_stack = stack.memory;
  fiber.context_.prepare(stack.memory.first(below), &FiberCore::start, &fiber);
  fibers_.fetch_add(1, std::memory_order_relaxed);
  TARE_PROBE(rt__new__task, parent, fiber.task_);
  return fiber;
}

void Scheduler::retire(FiberCore& finished) noexcept {
  Stack& stack = *finished.stack_;
  finished.roots_.machine_stack = {};  // The next task to get these roots may be a thread.
  finished.~FiberCore();
  stack.pool->release(stack);
  if (fibers_.fetch_sub(1, std::memory_order_relaxed) == 1) stop();
}

void Scheduler::fail(std::exception_ptr error) noexcept {
  {
    const std::lock_guard lock(error_mutex_);
    if (!error_) error_ = std::move(error);
  }
  stop();
}

void Scheduler::fail_with_deadlock() noexcept {
  fail(std::make_exception_ptr(Deadlock("deadlock: every fiber is parked (" +
                                        std::to_string(fibers_.load()) +
                                        " of them) and no timer is set")));
}

void Scheduler::stop() noexcept {
  stopping_.store(true);
  idle_workers_.dismiss();
}

bool Scheduler::has_work() const noexcept {
  return !shared_queue_.empty() ||
         std::ranges::any_of(workers_, [](const auto& worker) { return worker->has_work(); });
}

}  // namespace tare::fibers
