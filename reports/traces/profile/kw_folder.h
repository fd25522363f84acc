// A kw tracing folder: a file N.csv for each thread.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "reports/traces/decode/calls.h"

namespace tare::profile {

// Whether `path` is a folder, or one thread's file, and so no compact trace.
bool is_kw_path(const std::string& path);

// Everything here throws UsageError.
class KwFolder {
 public:
  // Also takes one thread's file, or a folder that holds just one tracing folder.
  explicit KwFolder(const std::string& path);

  // Gives every thread that has rows. kw's profiler prints a heading for each number below the
  // count of those, so such a number is given too, with no rows.
  void read(decode::CallSink& sink) const;
  const std::vector<std::string>& notices() const noexcept { return notices_; }

 private:
  // Returns the folders inside it.
  std::vector<std::string> add_files_of(const std::string& folder);

  std::map<std::uint64_t, std::string> files_;  // By thread.
  std::vector<std::string> notices_;
};

}  // namespace tare::profile
