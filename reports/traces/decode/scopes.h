// Turns the scopes of a compact trace into calls, with each task as a thread.
//
// A trace holds only part of a run, so entries and returns are added or left out until they nest:
//
//   - Events older than one that aged out are left out. Pages age out one by one, so a task that
//     moved between threads may have gaps there, and an entry could have lost its return.
//   - A return at the top level gets an entry at the time when the trace starts.
//   - A return from an outer scope first returns from those inside it.
//   - Any other return with no entry is left out.
//
// Calls that are open at the end stay open.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/traces/decode/calls.h"
#include "reports/traces/decode/selection.h"

namespace tare::decode {

// Empty unless the source enters or leaves a scope.
std::optional<Action> scope_action(const compact::Source& source);

struct ScopeTotals {
  std::uint64_t rows = 0;
  std::uint64_t early_events = 0;
  std::uint64_t added_entries = 0;
  std::uint64_t added_returns = 0;
  std::uint64_t dropped_returns = 0;

  // A sentence for each kind of repair that was needed.
  std::vector<std::string> notices() const;
};

// Threads are numbered from 0, by rising task ID. Names are escaped as in text, and commas too.
ScopeTotals read_scopes(const Events& events, CallSink& sink);

}  // namespace tare::decode
