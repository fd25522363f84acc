// Turns Ctrl-C, SIGTERM and SIGHUP into an exception, thrown where the runner waits for a subject.
#pragma once

#include <array>
#include <csignal>
#include <exception>

namespace tare::launch {

class Interrupted : public std::exception {
 public:
  explicit Interrupted(int signal) noexcept : signal_(signal) {}
  const char* what() const noexcept override { return "interrupted"; }

  // Ends this process by the same signal, so that a shell script that started it stops too.
  [[noreturn]] void die() const noexcept;

 private:
  int signal_;
};

// Catches those signals while it exists, and then restores their earlier handlers.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  std::array<struct sigaction, kSignals.size()> earlier_{};
};

void throw_if_interrupted();

}  // namespace tare::launch
