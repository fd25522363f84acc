// Passes kept under XDG_CACHE_HOME, so that a run or a gate checks each build of a plug-in once.
// They hold while two things stay the same: the conditions (the machine's boot, the user, the
// limits, the environment and the options), and every file that the checks' processes loaded. A
// cache that can't be read or written is the same as an empty one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/conform/plan.h"
#include "harness/launch/loaded_files.h"
#include "runtime/base/clock.h"

namespace tare::conform {

class PassCache {
 public:
  PassCache(const std::vector<PlannedCheck>& plan, const Options& options);

  // Gives each check that has passed before its saved result, so that it is not run.
  void recall(std::vector<PlannedCheck>& plan) const;
  // Wraps a check's command so that the dynamic loader logs the files that the check loads.
  Strings watching(const Strings& command) const;
  // Saves the passes of the checks that were run, unless a file changed while they ran.
  void remember(const std::vector<PlannedCheck>& plan);
  // For checks that ran without a cache: drops the passes of each program that broke a promise.
  static void forget_failed(const std::vector<PlannedCheck>& plan);

 private:
  struct Record {
    Checks passes;
    Strings paths;  // What the passes depend on.
    launch::LoaderLog log;
  };

  void read(const std::string& program, Record& record) const;
  void write(const std::string& program, Record& record) const;
  std::string key_of(const Strings& paths) const;

  const std::uint64_t start_ns_ = utc_ns();
  const Options& options_;
  std::map<std::string, Record> records_;  // By program.
};

}  // namespace tare::conform
