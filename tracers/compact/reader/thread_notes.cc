#include "tracers/compact/reader/thread_notes.h"

#include <algorithm>

#include "tracers/compact/frames.h"
#include "tracers/compact/reader/page_cursor.h"
#include "tracers/compact/reader/trace_index.h"

namespace tare::compact {

KeptEvent::KeptEvent(const RawEvent& event, std::uint32_t page_sequence)
    : raw(event),
      payload(reinterpret_cast<const char*>(event.payload), event.payload_bytes),
      sequence(page_sequence) {}

RawEvent KeptEvent::event() const {
  RawEvent event = raw;
  event.payload = reinterpret_cast<const std::byte*>(payload.data());
  event.pinned = true;
  return event;
}

bool ThreadNotes::add_note(const Note& note, const Schema& schema) {
  const auto* const name = reinterpret_cast<const char*>(note.name.data());
  NotedThread thread{.info = {.id = note.thread_id,
                              .name = {name, strnlen(name, sizeof note.name)},
                              .live = note.live != 0,
                              .task = note.task}};
  bool intact = true;
  const std::size_t end = for_each_frame(note, note.top, [&](std::size_t offset, Frame frame) {
    const std::span payload(note.at(offset + sizeof frame), frame.payload_bytes);
    intact = intact && schema.payload_bytes(frame.code, payload) == payload.size();
    if (!thread.info.live) return;
    thread.entries.emplace_back(
        RawEvent{.ticks = frame.ticks,
                 .payload = payload.data(),
                 .context_id = offset < note.floor ? note.thread_id : note.task,
                 .code = frame.code,
                 .payload_bytes = frame.payload_bytes},
        frame.sequence);
  });
  if (!intact || end != note.top) return false;
  if (!thread.entries.empty() && note.task != note.thread_id) latest_of_task_[note.task];
  threads_[note.lane] = std::move(thread);
  return true;
}

bool ThreadNotes::add_last_page(const Page& page, const Schema& schema) {
  std::optional<RawEvent> last;
  PageCursor cursor(page, schema);
  while (cursor.next()) last = cursor.event();
  if (!cursor.at_end()) return false;
  const auto found = threads_.find(page.lane);
  if (!last || found == threads_.end() || !found->second.info.live) return true;
  found->second.last_event.emplace(*last, page.sequence);
  found->second.last_page_ticks = page.base_ticks;
  found->second.task_left = page.task_left != 0;
  return true;
}

void ThreadNotes::see(const RawEvent& event, std::uint32_t lane) {
  const auto found = latest_of_task_.find(event.context_id);
  if (event.context != Context::kTask || found == latest_of_task_.end()) return;
  // A signal handler's events are in the thread's later lanes.
  const std::uint32_t first_lane = lane - lane % kLanesPerThread;
  if (event.ticks >= found->second.ticks) found->second = {event.ticks, first_lane};
}

void ThreadNotes::settle(std::span<const PageEntry> pages) {
  for (const auto& [lane, thread] : threads_) {
    if (thread.last_event) see(thread.last_event->raw, lane);
  }
  for (auto& [lane, thread] : threads_) {
    settle(lane, thread, std::ranges::equal_range(pages, lane, {}, &PageEntry::lane));
  }
  // A multimap keeps equal times in the order of their insertion, which is each thread's own.
  std::multimap<std::uint64_t, KeptEvent> by_time;
  for (KeptEvent& kept : pinned_) by_time.emplace(kept.raw.ticks, std::move(kept));
  pinned_.clear();
  for (auto& [ticks, kept] : by_time) pinned_.push_back(std::move(kept));
}

void ThreadNotes::settle(std::uint32_t lane, NotedThread& thread,
                         std::span<const PageEntry> own_pages) {
  const std::uint64_t newest_ticks = own_pages.empty() ? 0 : own_pages.back().base_ticks;
  // The thread has written nothing since its page was taken away.
  const bool is_idle = thread.last_event && thread.last_page_ticks >= newest_ticks;
  if (const auto latest = latest_of_task_.find(thread.info.task);
      latest != latest_of_task_.end() && thread.info.task != thread.info.id &&
      ((is_idle && thread.task_left) ||
       (latest->second.ticks != 0 && latest->second.lane != lane))) {
    std::erase_if(thread.entries,
                  [&](const KeptEvent& entry) { return entry.raw.context_id != thread.info.id; });
  }

  const auto has_aged_out = [&](const KeptEvent& kept) {
    const auto after =
        std::ranges::upper_bound(own_pages, kept.raw.ticks, {}, &PageEntry::base_ticks);
    // An event at the very tick when a page was opened may be in the page before.
    const auto is_in = [&](std::ptrdiff_t back) {
      return after - own_pages.begin() >= back && after[-back].sequence == kept.sequence;
    };
    // A dump leaves out the pages that were opened while it was written.
    const bool is_too_new = !own_pages.empty() && after == own_pages.end() && !is_idle;
    return !is_in(1) && !is_in(2) && !is_too_new;
  };
  const std::size_t first = pinned_.size();
  std::ranges::copy_if(thread.entries, std::back_inserter(pinned_), has_aged_out);
  if (!is_idle || !has_aged_out(*thread.last_event)) return;
  const RawEvent& last = thread.last_event->raw;
  const bool is_last_entry = pinned_.size() > first && pinned_.back().raw.code == last.code &&
                             pinned_.back().raw.ticks == last.ticks;
  if (!is_last_entry) pinned_.push_back(*thread.last_event);
}

}  // namespace tare::compact
