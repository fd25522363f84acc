// A kw tracing folder: a file N.csv for each thread.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "reports/traces/decode/calls.h"

namespace tare::profile {

// Whether `path` is a folder, or one thread's file, rather than a compact trace.
bool is_kw_path(const std::string& path);

// Everything here throws UsageError.
class KwFolder {
 public:
  // Also takes one thread's file, or a folder that holds just one tracing folder.
  explicit KwFolder(const std::string& path);

  // Sends every thread that has rows. If N threads have rows, kw's profiler prints a heading for
  // each number from 0 to N-1, so a number in that range that has no rows is sent too, as an empty
  // thread.
  void read(decode::CallSink& sink) const;
  const std::vector<std::string>& notices() const noexcept { return notices_; }

 private:
  // Adds the threads' files in `folder`, and returns its subfolders.
  std::vector<std::string> add_files_of(const std::string& folder);

  std::map<std::uint64_t, std::string> files_;  // By thread.
  std::vector<std::string> notices_;
};

}  // namespace tare::profile
