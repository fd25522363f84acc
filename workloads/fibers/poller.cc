#include "workloads/fibers/poller.h"

#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <optional>
#include <span>

#include "runtime/base/clock.h"
#include "workloads/fibers/scheduler.h"

namespace tare::fibers {
namespace {

constexpr std::uint32_t kWakesReader = EPOLLIN | EPOLLRDHUP | EPOLLHUP | EPOLLERR;
constexpr std::uint32_t kWakesWriter = EPOLLOUT | EPOLLHUP | EPOLLERR;

int join_set(const OwnedFd& epoll, int fd, std::uint32_t events, void* tag) noexcept {
  epoll_event event{.events = events, .data = {.ptr = tag}};
  return epoll_ctl(epoll.get(), EPOLL_CTL_ADD, fd, &event);
}

// Records an edge, and returns the fiber to wake, if any.
FiberCore* pass_edge(Watch& watch, Watch::Side& side) noexcept {
  const std::lock_guard lock(watch.lock);
  side.ready = true;
  return side.parked != nullptr && side.parked->claim() ? &side.parked->fiber() : nullptr;
}

}  // namespace

Poller::Poller()
    : epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1")),
      interrupt_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")),
      alarm_(checked(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create")) {
  for (OwnedFd* own : {&interrupt_, &alarm_}) {
    checked(join_set(epoll_, own->get(), EPOLLIN, own), "epoll_ctl");
  }
}

Watch& Poller::add(int fd) {
  const std::lock_guard lock(mutex_);
  if (unused_.empty()) {
    if (unused_.capacity() == watches_.size()) unused_.reserve(2 * watches_.size() + 1);
    unused_.push_back(&watches_.emplace_back());
  }
  Watch& watch = *unused_.back();
  checked(join_set(epoll_, fd, kWakesReader | kWakesWriter | EPOLLET, &watch), "epoll_ctl");
  unused_.pop_back();
  return watch;
}

void Poller::remove(int fd, Watch& watch) noexcept {
  // Closing alone would leave it in the set if it has been duplicated.
  epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, fd, nullptr);
  const std::lock_guard lock(mutex_);
  unused_.push_back(&watch);
}

bool Poller::wait(FiberCore& self, Watch& watch, Watch::Side& side, std::uint64_t deadline_ns) {
  safepoint_or_cancel(self);
  std::unique_lock lock(watch.lock);
  if (side.parked != nullptr) {
    throw std::logic_error("two fibers wait to read, or to write, one descriptor");
  }
  if (!side.ready) {
    Wait wait(self, /*contested=*/true);
    std::optional<Timers::Timer> timer;
    if (deadline_ns != kForever) {
      timer.emplace(self.worker().scheduler().timers(), wait, deadline_ns);
    }
    side.parked = &wait;
    waiters_.fetch_add(1);
    self.park([&] { lock.unlock(); });
    waiters_.fetch_sub(1);
    lock.lock();
    side.parked = nullptr;
    self.throw_if_cancelled();
  }
  return std::exchange(side.ready, false);
}

void Poller::block(Events& events, std::uint64_t deadline_ns) noexcept {
  if (std::exchange(alarm_ns_, deadline_ns) != deadline_ns) {
    itimerspec alarm{};  // Zero disarms the timer. Setting it also clears an earlier expiry.
    if (deadline_ns != kForever) {
      alarm.it_value = {.tv_sec = static_cast<time_t>(deadline_ns / kNsPerSecond),
                        .tv_nsec = static_cast<long>(deadline_ns % kNsPerSecond)};
    }
    timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &alarm, nullptr);
  }
  eventfd_t interruptions = 0;
  if (collect(events, -1)) eventfd_read(interrupt_.get(), &interruptions);
}

void Poller::interrupt() noexcept { eventfd_write(interrupt_.get(), 1); }

// Keeps only the events of watches. Returns whether an interruption is pending.
bool Poller::collect(Events& events, int timeout_ms) noexcept {
  // epoll_wait fails only when a signal interrupts it, which counts as no events.
  const int count = epoll_wait(epoll_.get(), events.items.data(),
                               static_cast<int>(events.items.size()), timeout_ms);
  bool interrupted = false;
  events.count = 0;
  for (int index = 0; index < count; ++index) {
    const epoll_event event = events.items[static_cast<std::size_t>(index)];
    if (event.data.ptr == &interrupt_) {
      interrupted = true;
    } else if (event.data.ptr != &alarm_) {
      events.items[events.count++] = event;
    }
  }
  return interrupted;
}

void Poller::claim(const Events& events, FunctionRef<void(FiberCore&)> woken) noexcept {
  for (const epoll_event& event : std::span(events.items).first(events.count)) {
    Watch& watch = *static_cast<Watch*>(event.data.ptr);
    if ((event.events & kWakesReader) != 0) {
      if (FiberCore* reader = pass_edge(watch, watch.reading)) woken(*reader);
    }
    if ((event.events & kWakesWriter) != 0) {
      if (FiberCore* writer = pass_edge(watch, watch.writing)) woken(*writer);
    }
  }
}

}  // namespace tare::fibers
