#include "harness/counters/event_set.h"

#include <unistd.h>

#include <cerrno>

#include "harness/counters/events/open.h"

namespace tare::counters {
namespace {

bool is_shortage(int error) { return error == EMFILE || error == ENFILE; }

// The rest of a group would no longer count together if its leader were closed.
void fail_group_of(const Counter& starved, std::vector<Counter>& counters) {
  if (starved.encoding.group == 0) return;
  for (Counter& member : counters) {
    if (member.encoding.group != starved.encoding.group) continue;
    if (member.failure.empty()) member.failure = starved.failure;
    member.error = starved.error;
  }
}

}  // namespace

bool Counter::ran_out_of_descriptors() const { return is_shortage(error); }

EventSet::EventSet(std::vector<Counter>& counters, const DescriptorShare& share, pid_t thread,
                   bool foreign)
    : share_(share) {
  for (Counter& counter : counters) {
    if (!counter.failure.empty()) continue;
    if ((counter.encoding.scope == Encoding::Scope::kSystem) != (thread == kWholeSystem)) continue;
    for (const KernelEvent& event : counter.encoding.events) {
      if (counter.failure.empty()) open(counter, event, thread, foreign);
    }
    if (!counter.ran_out_of_descriptors()) continue;
    fail_group_of(counter, counters);
    close_starved();
    share_.close_unneeded();
  }
  for (const OpenEvent& opened : events_) {
    if (opened.is_leader) enable_event(opened.descriptor.get());
  }
}

void EventSet::close_starved() {
  std::erase_if(events_,
                [](const OpenEvent& opened) { return opened.counter->ran_out_of_descriptors(); });
}

// A group of counters is one of the kernel's groups for each PMU and CPU that it touches.
int EventSet::leader_for(const Counter& counter, const KernelEvent& event) const {
  if (counter.encoding.group == 0) return kNoLeader;
  for (const OpenEvent& opened : events_) {
    if (opened.counter->encoding.group == counter.encoding.group &&
        opened.event->pmu == event.pmu && opened.event->cpu == event.cpu) {
      return opened.descriptor.get();
    }
  }
  return kNoLeader;
}

OwnedFd EventSet::open_within_share(const KernelEvent& event, const Modifiers& modifiers,
                                    pid_t thread, int leader) const {
  const auto attempt = [&] {
    OwnedFd descriptor = open_event(event, modifiers, thread, leader);
    if (descriptor.get() < share_.ceiling) return descriptor;
    descriptor.close();
    errno = EMFILE;
    return descriptor;
  };
  OwnedFd descriptor = attempt();
  if (descriptor.get() >= 0 || !is_shortage(errno)) return descriptor;
  share_.close_unneeded();
  return attempt();
}

void EventSet::open(Counter& counter, const KernelEvent& event, pid_t thread, bool foreign) {
  const Modifiers& modifiers = counter.encoding.modifiers;
  int leader = leader_for(counter, event);
  OwnedFd descriptor = open_within_share(event, modifiers, thread, leader);
  if (descriptor.get() < 0 && leader != kNoLeader && !is_shortage(errno)) {
    leader = kNoLeader;
    descriptor = open_within_share(event, modifiers, thread, kNoLeader);
    if (descriptor.get() >= 0 && !modifiers.weak) {
      counter.failure = "the PMU can't count it along with the rest of its group: split the group";
      return;
    }
  }
  if (descriptor.get() >= 0) {
    events_.push_back({&counter, &event, std::move(descriptor), leader == kNoLeader});
  } else if (!foreign || (errno != ESRCH && errno != EACCES)) {
    counter.error = errno;
    counter.failure = why_refused(counter.encoding, event, counter.error);
  }
}

void EventSet::read_first() noexcept {
  for (OpenEvent& opened : events_) {
    opened.unreadable |=
        read(opened.descriptor.get(), &opened.first, sizeof(Reading)) != sizeof(Reading);
  }
}

void EventSet::read_last() noexcept {
  for (OpenEvent& opened : events_) {
    opened.unreadable |=
        read(opened.descriptor.get(), &opened.last, sizeof(Reading)) != sizeof(Reading);
  }
}

void EventSet::tally_as(ThreadRole role) {
  for (const OpenEvent& opened : events_) {
    Counter& counter = *opened.counter;
    if (opened.unreadable && counter.failure.empty()) {
      counter.failure = counter.encoding.modifiers.pinned
                            ? "it is pinned, and the PMU had no room for it: pin fewer"
                            : "the kernel would not read it";
    }
    counter.tallies[role].add(counter.encoding, opened.first, opened.last);
  }
}

}  // namespace tare::counters
