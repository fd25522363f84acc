// Checks of allocation while other threads run.

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <latch>
#include <thread>

#include "harness/conformance/collectors/objects.h"

namespace tare::conformance::collectors {
namespace {

// Puts the calling thread to sleep at whatever instruction it has reached, every few microseconds
// of its running, so that others get inside its critical sections even on one CPU.
class SelfPreempter {
 public:
  SelfPreempter() {
    struct sigaction action{};
    action.sa_sigaction = preempt;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(SIGURG, &action, nullptr);
    sigevent event{};
    event.sigev_value.sival_ptr = this;
    event.sigev_signo = SIGURG;
    event.sigev_notify = SIGEV_THREAD_ID;
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0) skip("the system refuses a timer");
    arm();
  }
  ~SelfPreempter() {
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    pthread_sigmask(SIG_BLOCK, &urgent, nullptr);
    timer_delete(timer_);
  }
  SelfPreempter(const SelfPreempter&) = delete;
  SelfPreempter& operator=(const SelfPreempter&) = delete;

  bool done() const { return preemptions_ >= kPreemptions; }

 private:
  static constexpr int kPreemptions = 150;

  void arm() const {
    const itimerspec soon{.it_value = {.tv_nsec = 30'000}};
    timer_settime(timer_, 0, &soon, nullptr);
  }
  static void preempt(int /*signal*/, siginfo_t* info, void* /*context*/) {
    const int saved = errno;
    auto& self = *static_cast<SelfPreempter*>(info->si_value.sival_ptr);
    const timespec moment{.tv_nsec = 20'000};
    nanosleep(&moment, nullptr);
    if (++self.preemptions_ < kPreemptions) self.arm();
    errno = saved;
  }

  timer_t timer_{};
  std::atomic<int> preemptions_{0};
};

}  // namespace

// The check runs the handshakes itself, so it knows when a safepoint has been requested.
void allocation_is_a_safepoint(const Tested& plugin) {
  constexpr std::uint32_t kRounds = 4;
  constexpr std::size_t kMostObjects = 32'768;
  AttachedFixture fixture(plugin, {.headroom_percent = 1000, .cpus = 2});
  std::latch attached(1), coordinating(1), running(1);
  std::atomic<std::uint32_t> asked{0}, answered{0};
  std::thread allocating([&] {
    AnyThread heap(fixture.world, fixture.collector);
    {
      const BlockingRegion waiting(heap.thread());
      attached.count_down();
      coordinating.wait();
    }
    running.count_down();
    for (std::uint32_t round = 0; round < kRounds; ++round) {
      asked.wait(round);
      for (std::size_t objects = 0; answered <= round; ++objects) {
        require(objects < kMostObjects,
                "a thread made {} objects after it was asked to stop, and passed no safepoint",
                objects);
        make<Node>(heap);
      }
    }
  });
  while_blocked(fixture.heap, [&] { attached.wait(); });
  {
    // Held throughout, so that no pause can wait for the other thread while that waits for a
    // request.
    Coordinator coordinator(fixture.world, &fixture.heap.thread());
    coordinating.count_down();
    running.wait();
    for (std::uint32_t round = 0; round < kRounds; ++round) {
      // A handshake runs the action on this thread last, after it has asked every other.
      coordinator.handshake([&](const MutatorThread& thread) {
        ++(&thread == &fixture.heap.thread() ? asked : answered);
        asked.notify_one();
      });
    }
  }
  const BlockingRegion waiting(fixture.heap.thread());
  allocating.join();
}

void threads_allocate_at_once(const Tested& plugin) {
  constexpr std::size_t kThreads = 3;
  constexpr std::size_t kMostLists = 1000;
  constexpr std::size_t kLength = 500;
  AttachedFixture fixture(plugin);
  std::latch attached(kThreads), built(kThreads);
  stage("allocating on three threads at once");
  fixture.on_threads(fixture.heap, kThreads, [&](AnyHeap& heap, std::uint32_t thread) {
    const Root lists(heap, make_table(heap, kMostLists));
    std::size_t count = 0;
    while_blocked(heap, [&] { attached.arrive_and_wait(); });
    for (const SelfPreempter preempter; count < kMostLists && !preempter.done(); ++count) {
      put(heap, lists, count, make_canary(heap, thread * kMostLists + count, kLength));
    }
    while_blocked(heap, [&] { built.arrive_and_wait(); });
    heap.collect();
    overwrite_freed(heap, 256 * kKiB);
    for (std::size_t index = 0; index < count; ++index) {
      require_canary(heap, get(heap, lists.get(), index), thread * kMostLists + index,
                     "by one of three threads that allocated at once", kLength);
    }
  });
}

}  // namespace tare::conformance::collectors
