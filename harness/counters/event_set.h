#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "harness/counters/events/encoding.h"
#include "harness/counters/reading.h"

namespace tare::counters {

struct Counter {
  Encoding encoding;
  std::string failure;  // Once set, it is counted nowhere: a part would pass for the whole.
  int error = 0;        // The errno behind that, if any.
  RoleTallies tallies;
};

// The kernel's events for one thread, or for the whole system. They run from the moment that they
// are opened, and a region is the difference of two readings, as RESET doesn't clear the times.
class EventSet {
 public:
  // Opens the counters of that scope that haven't failed, and records any failure in them. A
  // `foreign` thread, which may have gone or be another user's, is left out instead.
  EventSet(std::vector<Counter>& counters, pid_t thread, bool foreign = false);
  EventSet(const EventSet&) = delete;
  EventSet& operator=(const EventSet&) = delete;
  ~EventSet();

  void read_first() noexcept;
  void read_last() noexcept;
  // Adds what lies between the two readings to the counters' tallies.
  void tally_as(ThreadRole role);

 private:
  struct OpenEvent {
    Counter* counter;
    const KernelEvent* event;
    int descriptor;
    bool is_leader;
    bool unreadable = false;
    Reading first;
    Reading last;
  };

  int leader_for(const Counter& counter, const KernelEvent& event) const;
  void open(Counter& counter, const KernelEvent& event, pid_t thread, bool foreign);

  std::vector<OpenEvent> events_;
};

}  // namespace tare::counters
