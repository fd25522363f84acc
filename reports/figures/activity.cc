#include "reports/figures/activity.h"

#include <optional>

#include "reports/traces/decode/probe_tracks.h"
#include "runtime/base/errors.h"
#include "tracers/compact/reader/reader.h"
#include "tracers/compact/site.h"

namespace tare::reports::figures {
namespace {

class ActivityBuilder {
 public:
  void add_scope(const compact::Record& record) {
    if (!record.values.empty() && record.values[0].bytes == "spin") {
      activity_.spinners.insert(record.context_id);
    }
  }

  void add_hit(const compact::Record& record) {
    if (!first_ns_) first_ns_ = record.utc_ns;
    const auto ns = static_cast<double>(record.utc_ns - *first_ns_);
    const std::string& probe = record.source->name;
    const auto pair = [&](std::string_view begin, std::string_view end, std::vector<Span>& spans) {
      if (probe == begin) open_[&spans] = {.begin_ns = ns, .task = record.values[2].bits};
      if (probe != end) return;
      if (const auto begun = open_.extract(&spans)) {
        spans.push_back({begun.mapped().begin_ns, ns, begun.mapped().task});
      }
    };
    ThreadActivity& thread = activity_.threads[record.values[1].bits];
    pair("rt__run__task", "rt__pause__task", thread.tasks);
    pair("gc__assist__begin", "gc__assist__end", thread.assists);
    pair("gc__background__begin", "gc__background__end", thread.background);
    pair("gc__pause__begin", "gc__pause__end", activity_.pauses);
    pair("gc__mark__begin", "gc__mark_end", activity_.markings);
  }

  Activity finish() { return std::move(activity_); }

 private:
  Activity activity_;
  std::optional<std::uint64_t> first_ns_;
  std::map<const std::vector<Span>*, Span> open_;  // By the list that each will join.
};

}  // namespace

Activity read_activity(const std::string& trace_path) {
  const compact::Reader reader(trace_path);
  const compact::Totals& totals = reader.totals();
  if (!totals.damage.empty()) throw UsageError(trace_path + ": " + totals.damage.front());
  if (totals.lost_events != 0) throw UsageError(trace_path + ": the tracer lost events");
  ActivityBuilder builder;
  reader.read(compact::Order::kByTime, [&](const compact::Record& record) {
    // Spinners are found by their scopes' return events, which the tracer overwrites last.
    if (record.source->name == compact::kScopeReturnName) builder.add_scope(record);
    if (decode::is_probe(*record.source) && record.utc_ns > totals.complete_since_utc_ns) {
      builder.add_hit(record);
    }
  });
  return builder.finish();
}

}  // namespace tare::reports::figures
