// Saves the events around a trigger, on a thread of its own.
//
// Waking a thread takes microseconds, which the triggering thread must not pay. So it only opens a
// Window, which keeps the events safe, and the saving thread looks for one from time to time.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "tracers/compact/module_base.h"
#include "tracers/compact/old_files.h"
#include "tracers/compact/window.h"

namespace tare::compact {

class Recorder;

class Triggers {
 public:
  // Throws UsageError.
  Triggers(const TriggerOptions& options, Recorder& recorder, std::uint64_t page_count);
  Triggers(const Triggers&) = delete;
  ~Triggers();

  // Starts the saving thread and takes the signal, once the recorder is whole. Throws UsageError.
  void start();
  // Saves what is pending, and ends what start() began.
  void stop() noexcept;
  void save_pending() noexcept;
  void restart_after_fork() noexcept;

  Window& window() noexcept { return window_; }
  std::uint64_t ticks_of(std::chrono::nanoseconds time) const noexcept;

  // Records an event with the reason, and saves the events from `from_ticks` to now. Returns
  // whether a file is to have all of them. `more_ticks` lengthens `before`. A signal handler may
  // call it.
  bool raise(std::uint64_t from_ticks, std::string_view reason,
             std::uint64_t more_ticks = 0) noexcept;

  // Raises a trigger if the result is not set to 0 by a second after `due_ticks`. Null if this
  // thread's watches are all taken.
  std::atomic<std::uint64_t>* watch(std::uint64_t due_ticks) noexcept;

 private:
  using Watches = std::array<std::atomic<std::uint64_t>, 4>;

  // The saved files that keep triggers, known by their inodes since newer files rename them.
  class SavedFiles {
   public:
    void add(const Place& place, std::uint64_t triggers) noexcept;
    // Returns how many triggers those files had.
    std::uint64_t forget_missing(const Place& place) noexcept;

   private:
    struct File {
      std::uint64_t inode;
      std::uint64_t triggers;
    };
    std::array<File, kMostKeptFiles + 1> files_{};
    std::size_t count_ = 0;
  };

  Watches& watches_of(std::uint32_t thread) const noexcept {
    return reinterpret_cast<Watches*>(watches_.data())[thread];
  }
  int start_thread() noexcept;
  void run() noexcept;
  void look_for_hangs(std::uint64_t now_ticks) noexcept;

  const TriggerOptions options_;  // With an absolute path.
  const double ticks_per_ns_;
  Recorder& recorder_;
  Window window_;
  Reservation watches_{kMaxThreads * sizeof(Watches)};
  std::uint16_t code_ = 0;  // That of the event which gives a trigger's reason.
  std::atomic<std::uint64_t> next_window_ticks_ = 0;

  pthread_t thread_{};
  bool running_ = false;
  std::atomic<std::uint32_t> stopping_ = 0;
  std::uint64_t hangs_seen_ticks_ = 0;  // Watches that were due by then have been raised.

  std::mutex saving_;  // Guards the rest, and the window from its closing on.
  SavedFiles files_;
};

}  // namespace tare::compact
