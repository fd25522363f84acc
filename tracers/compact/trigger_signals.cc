#include "tracers/compact/trigger_signals.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <string>

#include "runtime/base/errors.h"
#include "tracers/compact/clocks.h"
#include "tracers/compact/system.h"
#include "tracers/compact/triggers.h"

namespace tare::compact {
namespace {

struct Subscription {
  std::atomic<int> number;
  std::atomic<Triggers*> triggers;
};

// A free one is taken under process_mutex().
constinit std::array<Subscription, 64> subscriptions{};
constinit std::atomic<std::uint32_t> running_handlers = 0;

void on_trigger_signal(int number) {
  const KeepErrno keep;
  ++running_handlers;
  for (const Subscription& subscription : subscriptions) {
    Triggers* const triggers = subscription.triggers;
    if (triggers != nullptr && subscription.number == number) {
      triggers->raise(read_moment().ticks, "a signal");
    }
  }
  --running_handlers;
}

// After a fault, a handler that returns would only meet the fault again.
bool is_fault(int number) {
  return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
         number == SIGABRT || number == SIGTRAP;
}

}  // namespace

void subscribe_to_signal(int number, Triggers& triggers) {
  const auto refusal = [&](const std::string& cause) {
    return UsageError("the signal of triggers.signal cannot be used: " + cause,
                      "give another, such as SIGUSR2, or call trigger() from your own handler");
  };
  if (is_fault(number)) throw refusal("it ends the process before anything is saved");
  const SignalSafeLock lock(process_mutex());
  auto* const free = std::ranges::find_if(
      subscriptions, [](const Subscription& one) { return one.triggers == nullptr; });
  if (free == subscriptions.end()) throw refusal("64 modules have signals already");
  struct sigaction action{};
  if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL &&
      action.sa_handler != SIG_IGN && action.sa_handler != on_trigger_signal) {
    throw refusal("the program has a handler for it");
  }
  action = {};
  action.sa_handler = on_trigger_signal;
  action.sa_flags = SA_RESTART;
  if (sigaction(number, &action, nullptr) != 0) throw refusal("it cannot be caught");
  free->number = number;
  free->triggers = &triggers;
}

void unsubscribe_from_signal(Triggers& triggers) noexcept {
  for (Subscription& subscription : subscriptions) {
    if (subscription.triggers != &triggers) continue;
    subscription.triggers = nullptr;
    while (running_handlers != 0) sched_yield();
  }
}

void forget_signal_handlers_after_fork() noexcept { running_handlers = 0; }

}  // namespace tare::compact
