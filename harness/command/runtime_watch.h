// One repetition's dealings with its runtime: the settings, the logs, and the command's output.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/command/runtime.h"

namespace tare::command {

// With no runtime to watch, it still serves the output.
class RuntimeWatch {
 public:
  RuntimeWatch(RuntimeSettings settings, const ScratchFolder& folder);

  bool is_active() const { return !candidates_.empty(); }
  bool has_log() const { return !logs().empty(); }
  Values environment() const;

  // Only what is logged between these counts. Without them, all of it does.
  void open_window() { starts_ = log_sizes(); }
  void close_window() { ends_ = log_sizes(); }

  // Throws Failure if a setting did not hold, or if a runtime says why the command has failed.
  void check(bool has_failed) const;
  // Adds the figures of the logs. Throws Failure if there is no log.
  void add_figures(results::Cell& cell) const;

  // Calls `visit` with each line of that file of output that is the command's own.
  void for_own_lines(const char* file, FunctionRef<void(std::string_view)> visit) const;

 private:
  using Sizes = std::map<std::string, std::uint64_t>;

  Strings logs() const;
  Sizes log_sizes() const;

  RuntimeSettings settings_;
  const ScratchFolder& folder_;
  std::vector<const Runtime*> candidates_;
  Sizes starts_;
  Sizes ends_;
};

}  // namespace tare::command
