// What the tracer needs of the kernel. All of it may be used in a signal handler.
#pragma once

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace tare::compact {

class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

void block_signals(sigset_t& old_mask) noexcept;

// True while a thread holds the tracer's locks for fork().
inline constinit std::atomic<bool> forking{false};

struct UnlessForkIsStuck {};

// Holds a mutex with signals blocked, so a handler never waits for the thread it has interrupted.
class SignalSafeLock {
 public:
  explicit SignalSafeLock(std::mutex& mutex) noexcept;
  // For an event, which may be a signal handler's. fork() holds our locks while it waits for those
  // of malloc, and the interrupted thread may have one. So this gives up on a fork that is stuck.
  SignalSafeLock(std::mutex& mutex, UnlessForkIsStuck /*tag*/) noexcept;
  SignalSafeLock(const SignalSafeLock&) = delete;
  ~SignalSafeLock();

  bool held() const noexcept { return held_; }

 private:
  KeepErrno errno_;
  std::mutex& mutex_;
  sigset_t mask_{};
  bool held_ = true;
};

// Guards what modules share. It is taken before any module's own.
std::mutex& process_mutex() noexcept;

std::uint32_t current_cpu() noexcept;
std::uint32_t configured_cpus() noexcept;

// Asks for the two barriers below. True if the second is to be had.
bool register_barriers() noexcept;
// Each returns false if the kernel cannot. The first is as if every thread of the process ran a
// full fence during the call; the second also restarts any rseq sequence that is under way; the
// third is the first for all processes, and takes milliseconds.
bool fence_all_threads() noexcept;
bool restart_all_sequences() noexcept;
bool fence_all_processes() noexcept;

// False, with errno set, if not everything could be written.
bool write_all(int fd, const void* data, std::size_t size) noexcept;

}  // namespace tare::compact
