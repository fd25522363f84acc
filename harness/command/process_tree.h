// A command's processes, and what they all cost together.
//
// This process is a subreaper, so every process of the command stays its descendant, even a daemon.
// It must have no other children while it takes a reading.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/command/command_line.h"
#include "runtime/base/process.h"
#include "runtime/base/subreaper.h"
#include "tare/metrics.h"

namespace tare::command {

struct TreeSetup {
  Strings words;
  Values environment;  // On top of this process's.
  // Paths for standard input, output and error.
  std::string input;
  std::string output;
  std::string errors;
  std::string counters;
};

// Figures are of the window from the start, or else from open_window(), until close_window().
class ProcessTree {
 public:
  explicit ProcessTree(const TreeSetup& setup);
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  ~ProcessTree();  // Whatever is left gets SIGTERM, and after a few seconds SIGKILL.

  // Waits for the first process to end. Returns false if that many seconds pass first.
  bool await_exit(double seconds);
  // Of the first process, once await_exit() or is_serving() has seen it end.
  const std::optional<ExitStatus>& status() const { return status_; }
  // Whether a service still runs. Its first process may have exited with 0, and left a daemon.
  bool is_serving();

  void open_window();
  // Gives wall_ns, cpu_ns, peak_rss_bytes and the counters.
  std::vector<Metric> close_window();

 private:
  class Counting;

  void reap_ended();
  std::uint64_t cpu_ns() const;

  Subreaper subreaper_;
  std::unique_ptr<Counting> counting_;
  pid_t first_ = 0;
  std::optional<ExitStatus> status_;
  std::uint64_t start_ns_ = 0;
  std::uint64_t exit_ns_ = 0;  // When the first process was seen to end.
  std::uint64_t start_cpu_ns_ = 0;
  std::uint64_t reaped_cpu_ns_ = 0;
  std::uint64_t peak_bytes_ = 0;
};

}  // namespace tare::command
