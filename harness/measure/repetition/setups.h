// Runs the --setup and --cleanup of users' commands.
//
// Rounds interleave the cells, and a setup may differ from cell to cell through its placeholders.
// So whenever the next cell's differs from the one in force, that one is cleaned up and the new one
// is run. Otherwise each runs once.
#pragma once

#include <optional>
#include <string>

#include "harness/measure/planning/plan.h"

namespace tare::measure {

class Setups {
 public:
  Setups() = default;
  Setups(const Setups&) = delete;
  Setups& operator=(const Setups&) = delete;
  ~Setups();  // Cleans up, also after an interruption.

  // Returns why the setup failed, or nothing. Throws Interrupted.
  std::string enter(const PlannedCell& cell);

 private:
  struct InForce {
    Strings setup;
    Strings cleanup;
    double timeout_s = 0;
    std::string failure;
  };

  void leave();

  std::optional<InForce> in_force_;
};

}  // namespace tare::measure
