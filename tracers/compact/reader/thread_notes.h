// Reads the threads' notes, and finds the events that only they still hold.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tracers/compact/reader/schema.h"

namespace tare::compact {

struct PageEntry;

// An event with its own copy of its payload.
struct KeptEvent {
  KeptEvent(const RawEvent& event, std::uint32_t page_sequence);

  RawEvent event() const;

  RawEvent raw;
  std::string payload;
  std::uint32_t sequence;  // That of the page which it was written to.
};

struct NotedThread {
  ThreadInfo info;  // All but its open scopes.
  std::vector<KeptEvent> entries;
  std::optional<KeptEvent> last_event;  // The last of its page that was taken away.
  std::uint64_t last_page_ticks = 0;    // The time of the event before that one.
  bool task_left = false;               // As in that page's header.
};

class ThreadNotes {
 public:
  // Each returns false if the block is damaged. A thread's note must come before its last page.
  bool add_note(const Note& note, const Schema& schema);
  bool add_last_page(const Page& page, const Schema& schema);

  // Whether a thread has open scopes of a task that could have moved to another thread. If so,
  // call see() for every event before calling settle().
  bool watches_tasks() const noexcept { return !latest_of_task_.empty(); }
  void see(const RawEvent& event, std::uint32_t lane);

  // `pages` are the readable ones, by lane and in each the oldest first.
  void settle(std::span<const PageEntry> pages);

  const std::map<std::uint32_t, NotedThread>& by_lane() const noexcept { return threads_; }
  // The events that are in no readable page, in order of time.
  std::span<const KeptEvent> pinned() const noexcept { return pinned_; }

 private:
  struct Latest {
    std::uint64_t ticks = 0;
    std::uint32_t lane = 0;
  };

  void settle(std::uint32_t lane, NotedThread& thread, std::span<const PageEntry> own_pages);

  std::map<std::uint32_t, NotedThread> threads_;
  std::map<std::uint32_t, Latest> latest_of_task_;
  std::vector<KeptEvent> pinned_;
};

}  // namespace tare::compact
