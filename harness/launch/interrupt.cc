#include "harness/launch/interrupt.h"

#include <unistd.h>

#include <csignal>

namespace tare::launch {
namespace {

volatile std::sig_atomic_t caught_signal = 0;

}  // namespace

void Interrupted::die() const noexcept {
  std::signal(signal_, SIG_DFL);
  std::raise(signal_);
  _exit(128 + signal_);  // Process 1 of a container is not killed by a signal that it raises.
}

InterruptGuard::InterruptGuard() {
  struct sigaction action{};
  // SIGPIPE is ignored, so that a run goes on if the reader of its progress lines exits.
  action.sa_handler = [](int signal) {
    if (signal != SIGPIPE) caught_signal = signal;
  };
  action.sa_flags = SA_RESTART;  // A signal still interrupts poll().
  for (std::size_t at = 0; at < kSignals.size(); ++at) {
    sigaction(kSignals[at], nullptr, &earlier_[at]);
    const bool under_nohup = kSignals[at] == SIGHUP && earlier_[at].sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(kSignals[at], &action, nullptr);
  }
}

InterruptGuard::~InterruptGuard() {
  for (std::size_t at = 0; at < kSignals.size(); ++at)
    sigaction(kSignals[at], &earlier_[at], nullptr);
}

void throw_if_interrupted() {
  if (caught_signal != 0) throw Interrupted(caught_signal);
}

}  // namespace tare::launch
