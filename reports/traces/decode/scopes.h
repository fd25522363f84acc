// Turns the scopes of compact traces into calls, with each task as a thread.
//
// A trace holds only part of a run, so entries and returns are added or left out until they nest:
//
//   - Events older than one that aged out are left out. Pages age out one by one, so a task that
//     moved between threads may have gaps there, and an entry could have lost its return.
//   - A scope that a live thread entered before then, and has not left, gets an entry at the time
//     when the trace starts.
//   - So does a return at the top level.
//   - A return from an outer scope first returns from those inside it.
//   - Any other return with no entry is left out.
//
// Calls that are open at the end stay open. Those of a live thread last to the end of the trace,
// which an `exit` row marks.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "reports/traces/decode/calls.h"
#include "reports/traces/decode/names.h"
#include "reports/traces/decode/row_spool.h"
#include "reports/traces/decode/selection.h"

namespace tare::decode {

struct ScopeTotals {
  std::uint64_t rows = 0;
  std::uint64_t early_events = 0;
  std::uint64_t added_entries = 0;
  std::uint64_t added_returns = 0;
  std::uint64_t dropped_returns = 0;

  // A sentence for each kind of repair that was needed.
  std::vector<std::string> notices() const;
};

class ScopeCalls {
 public:
  // Reads the events, which must outlive it.
  explicit ScopeCalls(const Events& events);

  // Threads are numbered from 0, by trace and then by rising task ID. Names are escaped as in text.
  // It may be called again.
  ScopeTotals send(CallSink& sink) const;

 private:
  class Balancer;

  const Events& events_;
  std::vector<std::string> names_;  // As rows give them.
  RowSpool spool_;
  // Each task that has calls, with the scopes that it has open all along, outermost first.
  std::map<RowSpool::Key, std::vector<std::uint32_t>> tasks_;
  std::uint64_t early_events_ = 0;
};

}  // namespace tare::decode
