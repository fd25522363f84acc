// The process's private LTTng session daemon. liblttng-ust chooses its daemon once and can't be
// unloaded, so the daemon lasts from the first tracer until the process ends.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "runtime/base/process.h"

namespace tare::lttng {

// Tells the daemons how many buffers to make for a channel.
inline constexpr const char* kBufferCountVariable = "TARE_LTTNG_BUFFERS";

class Daemon {
 public:
  // Starts it on the first call. Throws UsageError.
  static const Daemon& instance();
  ~Daemon();
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  const std::string& home() const { return home_; }
  // One for each CPU that the process could use when the daemon started.
  std::size_t buffer_count() const { return buffer_count_; }
  // Runs `lttng ARGUMENT...`. Throws UsageError with what it printed if it fails.
  void command(const std::vector<std::string>& arguments) const;
  // From the tracepoint provider or from liblttng-ust.
  void* symbol(const char* name) const;

 private:
  Daemon() = default;
  void start();
  void load_provider();
  StartOptions keeper_options() const;

  std::string home_;
  std::size_t buffer_count_ = 0;
  pid_t owner_ = 0;
  pid_t keeper_ = 0;
  OwnedFd lifeline_;  // The keeper ends the daemon when this closes.
  void* provider_ = nullptr;
};

}  // namespace tare::lttng
