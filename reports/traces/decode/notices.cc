#include "reports/traces/decode/notices.h"

#include <fmt/core.h>
#include <system_error>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/times.h"

namespace tare::decode {

void add_count_notice(std::uint64_t count, std::string_view what,
                      std::vector<std::string>& notices) {
  if (count != 0) notices.push_back(fmt::format("{} {}", count, what));
}

void add_totals_notices(const Events& events, std::size_t trace,
                        std::vector<std::string>& notices) {
  const compact::TraceInfo& info = events.reader(trace).info();
  const compact::Totals& totals = events.reader(trace).totals();
  notices.push_back(fmt::format("module '{}' of process {} ({}{})", escaped(info.module), info.pid,
                                name_of(info.origin), info.frozen ? ", frozen" : ""));
  if (events.is_merged()) notices.back() += ", from " + events.traces()[trace].path;
  notices.push_back(fmt::format("events: {} readable, {} aged out, {} lost; {} written",
                                totals.readable_events, totals.aged_out_events, totals.lost_events,
                                events.counts(trace).visited));
  if (totals.complete_since_utc_ns != 0) {
    notices.push_back(
        fmt::format("none aged out after {}", UtcFormatter()(totals.complete_since_utc_ns)));
  }
  add_count_notice(totals.pinned_events,
                   "event(s) are pinned, as a live thread's last or the entry of an open scope",
                   notices);
  add_batch_notice(events, trace, notices);
  if (info.triggers.raised != 0) {
    notices.push_back(fmt::format("triggers: {} raised, {} kept, {} left out", info.triggers.raised,
                                  info.triggers.kept, info.triggers.left_out));
    const std::uint64_t settled = info.triggers.kept + info.triggers.left_out;
    if (settled < info.triggers.raised) {
      notices.back() +=
          fmt::format(", {} not yet saved when this was written", info.triggers.raised - settled);
    }
    if (info.triggers.error != 0) {
      notices.push_back("a trigger's file could not be saved: " +
                        std::generic_category().message(static_cast<int>(info.triggers.error)));
    }
  }
}

void add_batch_notice(const Events& events, std::size_t trace, std::vector<std::string>& notices) {
  add_count_notice(events.counts(trace).sharing_time,
                   "event(s) are in batches, and have the time of the event before", notices);
}

void add_thread_notices(const Events& events, std::size_t trace,
                        std::vector<std::string>& notices) {
  const LiveThreads& threads = events.threads(trace);
  UtcFormatter utc;
  for (const compact::ThreadInfo& thread : threads.all()) {
    if (!thread.live) continue;
    std::string text = fmt::format("thread {} '{}'", thread.id, escaped(thread.name));
    if (events.is_merged()) text += " of " + label_of(events.reader(trace).info());
    text +=
        thread.task == thread.id ? " is live" : fmt::format(" is live, in task {}", thread.task);
    for (const compact::OpenScope& scope : thread.open_scopes) {
      text += fmt::format("\n  open since {}: {}", utc(scope.utc_ns), scope.name);
    }
    if (const LiveThreads::LastEvent* last = threads.last_event_of(thread.task)) {
      text += fmt::format("\n  last event {} {}{}", utc(last->utc_ns), place_of(*last->source),
                          ": " + last->message());
    }
    notices.push_back(std::move(text));
  }
}

void add_damage_notices(const Inputs& inputs, std::vector<std::string>& notices) {
  notices.insert(notices.end(), inputs.damage.begin(), inputs.damage.end());
  for (const Trace& trace : inputs.traces) {
    const compact::TraceInfo& info = trace.reader.info();
    const compact::Totals& totals = trace.reader.totals();
    if (totals.damage.empty()) continue;
    // The places in the notes that follow are then within the module's storage, and not the core.
    const std::string name =
        info.origin == compact::Origin::kCore
            ? fmt::format("module '{}' in {}", escaped(info.module), trace.path)
            : trace.path;
    notices.push_back(fmt::format("{} is damaged: {} page(s) intact, {} lost", name,
                                  totals.intact_pages, totals.damaged_pages));
    notices.insert(notices.end(), totals.damage.begin(), totals.damage.end());
  }
}

}  // namespace tare::decode
