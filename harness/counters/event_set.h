#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "harness/counters/events/encoding.h"
#include "harness/counters/reading.h"
#include "runtime/base/owned_fd.h"

namespace tare::counters {

struct Counter {
  Encoding encoding;
  std::string failure;  // Once set, no thread counts it: a partial count would mislead.
  int error = 0;        // The errno behind that, if any.
  RoleTallies tallies;

  bool ran_out_of_descriptors() const;
};

// What events may take of the process's file descriptors.
struct DescriptorShare {
  // The kernel gives the lowest free number, so the numbers from here up are left to the workload.
  int ceiling;
  std::function<void()> close_unneeded;  // Frees what the other sets can spare.
};

// The kernel's events for one thread, or for the whole system. They run from the moment that they
// are opened, and a region is the difference of two readings, as RESET doesn't clear the times.
class EventSet {
 public:
  // Opens the counters of that scope that haven't failed, and records any failure in them. A
  // `foreign` thread, which may have gone or be another user's, is skipped, and is no failure.
  EventSet(std::vector<Counter>& counters, const DescriptorShare& share, pid_t thread,
           bool foreign = false);
  EventSet(const EventSet&) = delete;
  EventSet& operator=(const EventSet&) = delete;

  // Closes the events of counters that ran out of descriptors, in this set or in another.
  void close_starved();

  void read_first() noexcept;
  void read_last() noexcept;
  // Adds what lies between the two readings to the counters' tallies.
  void tally_as(ThreadRole role);

 private:
  struct OpenEvent {
    Counter* counter;
    const KernelEvent* event;
    OwnedFd descriptor;
    bool is_leader;
    bool unreadable = false;
    Reading first;
    Reading last;
  };

  int leader_for(const Counter& counter, const KernelEvent& event) const;
  OwnedFd open_within_share(const KernelEvent& event, const Modifiers& modifiers, pid_t thread,
                            int leader) const;
  void open(Counter& counter, const KernelEvent& event, pid_t thread, bool foreign);

  const DescriptorShare& share_;
  std::vector<OpenEvent> events_;
};

}  // namespace tare::counters
