#include "reports/traces/decode/live_threads.h"

#include <algorithm>
#include <tuple>

#include "tracers/compact/reader/message.h"
#include "tracers/compact/site.h"

namespace tare::decode {

std::string LiveThreads::LastEvent::message() const {
  std::vector<compact::Value> whole = values;
  std::size_t at = 0;
  for (compact::Value& value : whole) {
    value.bytes = std::string_view(bytes).substr(at, value.bytes.size());
    at += value.bytes.size();
  }
  std::string text;
  compact::append_message(text, {.source = source, .values = whole});
  return text;
}

LiveThreads::LiveThreads(std::vector<compact::ThreadInfo> threads) : threads_(std::move(threads)) {
  // A live thread comes after, and so replaces, one that has exited and had its ID.
  std::ranges::sort(threads_, {},
                    [](const compact::ThreadInfo& it) { return std::tie(it.id, it.live); });
  for (std::size_t at = 0; at < threads_.size(); ++at) {
    const compact::ThreadInfo& thread = threads_[at];
    own_threads_[thread.id] = at;
    if (!thread.live) continue;
    holders_[thread.id] = at;
    holders_.try_emplace(thread.task, at);
    last_events_[thread.task];
    live_tasks_.insert(thread.task);
    for (const compact::OpenScope& scope : thread.open_scopes) {
      live_tasks_.insert(scope.task);
      entries_.emplace(scope.task, scope.utc_ns);
    }
  }
}

void LiveThreads::see(const compact::Record& record) {
  if (record.context != compact::Context::kTask) return;
  const auto found = last_events_.find(record.context_id);
  if (found == last_events_.end() || found->second.utc_ns > record.utc_ns) return;
  LastEvent& last = found->second;
  last.ties = last.utc_ns == record.utc_ns ? last.ties + 1 : 1;
  last.utc_ns = record.utc_ns;
  last.source = record.source;
  last.values.assign(record.values.begin(), record.values.end());
  last.bytes.clear();
  for (const compact::Value& value : record.values) {
    if (!value.bytes.empty()) last.bytes += value.bytes;
  }
}

std::string_view LiveThreads::name_of(std::uint32_t task) const {
  const auto found = own_threads_.find(task);
  return found == own_threads_.end() ? std::string_view() : threads_[found->second].name;
}

const compact::ThreadInfo* LiveThreads::holder_of(std::uint32_t task) const {
  const auto found = holders_.find(task);
  return found == holders_.end() ? nullptr : &threads_[found->second];
}

const LiveThreads::LastEvent* LiveThreads::last_event_of(std::uint32_t task) const {
  const auto found = last_events_.find(task);
  return found == last_events_.end() || found->second.source == nullptr ? nullptr : &found->second;
}

bool LiveThreads::is_entry_of_open_scope(const compact::Record& record) const {
  return entries_.contains({record.context_id, record.utc_ns}) &&
         record.source->name == compact::kScopeEntryName;
}

}  // namespace tare::decode
