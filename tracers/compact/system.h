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

class SignalsBlocked {
 public:
  SignalsBlocked() noexcept { block_signals(old_mask_); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr); }

 private:
  sigset_t old_mask_{};
};

// True while a thread holds the tracer's locks for fork().
inline constinit std::atomic<bool> forking{false};

struct UnlessForkIsStuck {};

// Holds a mutex with signals blocked, so a handler never waits for the thread it has interrupted.
class SignalSafeLock {
 public:
  explicit SignalSafeLock(std::mutex& mutex) noexcept;
  // For an event, which may come from a signal handler. fork() holds the tracer's locks while it
  // waits for malloc's, and the interrupted thread may hold one of those. So this gives up if a
  // fork is stuck, and held() is then false.
  SignalSafeLock(std::mutex& mutex, UnlessForkIsStuck /*tag*/) noexcept;
  SignalSafeLock(const SignalSafeLock&) = delete;
  ~SignalSafeLock();

  bool held() const noexcept { return held_; }

 private:
  KeepErrno errno_;
  SignalsBlocked blocked_;
  std::mutex& mutex_;
  bool held_ = true;
};

// Guards what modules share. It is taken before any module's own lock.
std::mutex& process_mutex() noexcept;

std::uint32_t current_cpu() noexcept;
std::uint32_t configured_cpus() noexcept;

// Registers the process for the first two barriers below. Returns whether restart_all_sequences
// works.
bool register_barriers() noexcept;
// Each returns false if the kernel lacks it. fence_all_threads acts as if every thread of the
// process ran a full fence during the call. restart_all_sequences also restarts any rseq sequence
// that is under way. fence_all_processes fences the threads of every process, and takes
// milliseconds.
bool fence_all_threads() noexcept;
bool restart_all_sequences() noexcept;
bool fence_all_processes() noexcept;

// False, with errno set, if not everything could be written.
bool write_all(int fd, const void* data, std::size_t size) noexcept;

}  // namespace tare::compact
