#include "tracers/compact/system.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "tracers/compact/lanes.h"
#include "tracers/compact/rseq_stand_in.h"

namespace tare::compact {
namespace {

bool membarrier(int command) {
  const KeepErrno keep;
  return syscall(SYS_membarrier, command, 0, 0) == 0;
}

}  // namespace

void block_signals(sigset_t& old_mask) noexcept {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &old_mask);
}

SignalSafeLock::SignalSafeLock(std::mutex& mutex) noexcept : mutex_(mutex) { mutex_.lock(); }

SignalSafeLock::SignalSafeLock(std::mutex& mutex, UnlessForkIsStuck /*tag*/) noexcept
    : mutex_(mutex) {
  held_ = mutex_.try_lock();
  for (bool stuck = false; !held_ && !stuck;) {
    const bool was_forking = forking.load(std::memory_order_relaxed);
    timespec deadline{};
    clock_gettime(CLOCK_REALTIME, &deadline);
    ++deadline.tv_sec;
    held_ = pthread_mutex_timedlock(mutex_.native_handle(), &deadline) == 0;
    stuck = was_forking && forking.load(std::memory_order_relaxed);
  }
}

SignalSafeLock::~SignalSafeLock() {
  if (held_) mutex_.unlock();
}

std::mutex& process_mutex() noexcept {
  static constinit std::mutex mutex;
  return mutex;
}

std::uint32_t current_cpu() noexcept { return std::max(sched_getcpu(), 0); }

std::uint32_t configured_cpus() noexcept {
  return std::clamp<long>(sysconf(_SC_NPROCESSORS_CONF), 1, kMaxCpus);
}

bool register_barriers() noexcept {
  membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
  return membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_RSEQ);
}

bool fence_all_threads() noexcept { return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED); }
bool fence_all_processes() noexcept { return membarrier(MEMBARRIER_CMD_GLOBAL); }

bool restart_all_sequences() noexcept {
  if (!rseq_stand_in_is_used()) return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_RSEQ);
  wait_for_stand_in_sequences();
  return true;
}

bool write_all(int fd, const void* data, std::size_t size) noexcept {
  const auto* bytes = static_cast<const char*>(data);
  while (size > 0) {
    const ssize_t written = write(fd, bytes, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes += written;
    size -= written;
  }
  return true;
}

}  // namespace tare::compact
