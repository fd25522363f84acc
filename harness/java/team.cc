#include "harness/java/team.h"

#include <sys/prctl.h>

#include <array>
#include <atomic>
#include <barrier>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>

#include "runtime/base/clock.h"
#include "runtime/base/cpu.h"
#include "runtime/base/run_threads.h"
#include "runtime/base/thread_role.h"
#include "workloads/support/noise.h"

namespace tare::java {
namespace {

constexpr const char* kDriverClass = "tare/Driver";
// As in the fibers' scheduler: a thread can't sleep and wake up sooner, so it spins instead.
constexpr std::uint64_t kShortestSleepNs = 20'000;

// What the native methods need to know about the worker that calls them.
struct Caller {
  Port* port = nullptr;
  StallClock* clock = nullptr;
  bool is_timed = false;
};
constinit thread_local Caller caller;

void* host_buffer(Environment environment, void* /*owner*/, std::int32_t index) {
  return direct_buffer(environment, caller.port->buffer(static_cast<std::size_t>(index)));
}

void host_tick(Environment /*environment*/, void* /*owner*/) { caller.clock->tick(); }

// No pause waits for a thread that is in here. If one is under way, the thread is held as it
// returns, which is after the tick, so the hold counts as a stall.
void host_await_request(Environment /*environment*/, void* /*owner*/, std::uint32_t request) {
  const std::uint64_t due_ns = caller.is_timed ? caller.port->due_ns(request) : 0;
  if (std::uint64_t now_ns = due_ns != 0 ? monotonic_ns() : 0; now_ns < due_ns) {
    caller.clock->tick();
    caller.clock->rest();
    if (due_ns - now_ns > kShortestSleepNs) {
      std::this_thread::sleep_for(std::chrono::nanoseconds(due_ns - now_ns));
    }
    while (monotonic_ns() < due_ns) cpu_relax();
  }
  caller.clock->tick();
}

void host_answered(Environment /*environment*/, void* /*owner*/, std::uint32_t request) {
  if (caller.is_timed) caller.port->answered(request);
}

class Team {
 public:
  Team(const Jvm& jvm, Port& port, Stalls& stalls, std::size_t workers)
      : jvm_(jvm),
        port_(port),
        stalls_(stalls),
        verified_(workers),
        barrier_(static_cast<std::ptrdiff_t>(workers), Switch{this}) {}

  TeamResult run() {
    run_threads(verified_.size(), [&](std::uint32_t index) {
      try {
        work(index);
      } catch (const std::exception&) {
        std::call_once(first_failure_, [&] { failure_ = std::current_exception(); });
        barrier_.arrive_and_drop();
      }
    });
    if (failure_) std::rethrow_exception(failure_);
    return {count_, allocated_bytes_, verified_};
  }

 private:
  // The barrier runs this on the last thread to arrive, while the others wait.
  struct Switch {
    Team* team;
    void operator()() const noexcept { team->start_or_stop(); }
  };

  void start_or_stop() {
    if (failure_) {
      is_given_up_ = true;
    } else if (!std::exchange(has_started_, true)) {
      // The JIT, and any cycle that the warm-up began, finish before the timing.
      wait_until_idle();
      stalls_.start_timing();
      port_.start_timing();
    } else {
      port_.stop_timing();
      const Port::Work done = port_.work(count_);
      stalls_.stop_timing(done.operations, done.events);
    }
  }

  void work(std::uint32_t index) {
    declare_mutator_thread();
    prctl(PR_SET_TIMERSLACK, 1UL);  // Or its sleeps would run 50 microseconds over.
    caller = {&port_, &stalls_.clock()};
    const Jvm::Thread thread(jvm_);
    const auto timed_work = thread.find(kDriverClass, "work");
    const auto allocated = thread.find(kDriverClass, "allocatedBytes");
    thread.call(thread.find(kDriverClass, "prepare"), index);
    const std::uint64_t earlier_bytes = thread.call(allocated, index);
    barrier_.arrive_and_wait();
    if (is_given_up_) return;

    caller.is_timed = true;
    caller.clock->tick();
    count_ += thread.call(timed_work, index);
    caller.is_timed = false;
    barrier_.arrive_and_wait();
    if (is_given_up_) return;

    allocated_bytes_ += thread.call(allocated, index) - earlier_bytes;
    verified_[index] = thread.call(thread.find(kDriverClass, "verify"), index);
  }

  const Jvm& jvm_;
  Port& port_;
  Stalls& stalls_;
  std::atomic<std::uint64_t> count_{0};
  std::atomic<std::uint64_t> allocated_bytes_{0};
  std::vector<std::uint64_t> verified_;
  std::once_flag first_failure_;
  std::exception_ptr failure_;  // Written before its thread arrives at the barrier.
  bool has_started_ = false;    // These two are written only by the barrier's Switch.
  bool is_given_up_ = false;
  std::barrier<Switch> barrier_;
};

}  // namespace

std::span<const NativeMethod> host_methods() {
  static const auto kMethods = std::to_array<NativeMethod>(
      {{"buffer", "(I)Ljava/nio/ByteBuffer;", reinterpret_cast<void*>(host_buffer)},
       {"tick", "()V", reinterpret_cast<void*>(host_tick)},
       {"awaitRequest", "(I)V", reinterpret_cast<void*>(host_await_request)},
       {"answered", "(I)V", reinterpret_cast<void*>(host_answered)}});
  return kMethods;
}

TeamResult run_team(const Jvm& jvm, Port& port, Stalls& stalls, std::size_t workers) {
  return Team(jvm, port, stalls, workers).run();
}

}  // namespace tare::java
