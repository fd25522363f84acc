// Reads the events three times: to choose the tasks that get tracks, to rehearse, and to write.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"
#include "reports/traces/decode/probe_tracks.h"
#include "reports/traces/decode/scopes.h"
#include "reports/traces/decode/times.h"
#include "reports/traces/decode/writers.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

// A track for each of 100,000 tasks would be of no use. The busiest get their own, and the rest
// borrow a shared one for as long as they are in a scope.
constexpr std::size_t kOwnTracks = 200;
constexpr std::uint64_t kSharedTracks = 50;
constexpr std::uint64_t kFirstSharedPlace = std::uint64_t{1} << 32;

struct Survey {
  std::uint64_t first_ns = 0;
  std::size_t tasks = 0;
  std::unordered_set<std::uint32_t> busiest;
  bool has_probes = false;
};

Survey survey_of(const Events& events) {
  Survey survey;
  std::unordered_map<std::uint32_t, std::uint64_t> counts;
  events.for_each([&](const compact::Record& record) {
    if (survey.first_ns == 0) survey.first_ns = record.utc_ns;
    if (is_probe(*record.source)) {
      survey.has_probes = true;
    } else if (record.context == compact::Context::kTask) {
      ++counts[record.context_id];
    }
  });
  survey.first_ns = std::min(survey.first_ns, events.whole_since_ns());
  survey.tasks = counts.size();
  std::vector<std::pair<std::uint32_t, std::uint64_t>> ranks(counts.begin(), counts.end());
  std::sort(ranks.begin(), ranks.end(), [](const auto& left, const auto& right) {
    return std::tie(right.second, left.first) < std::tie(left.second, right.first);
  });
  ranks.resize(std::min(ranks.size(), kOwnTracks));
  for (const auto& rank : ranks) survey.busiest.insert(rank.first);
  return survey;
}

// Serves one playing of the events.
class Player {
 public:
  Player(const Events& events, const Survey& survey, Timeline& timeline)
      : events_(events),
        survey_(survey),
        timeline_(timeline),
        probes_(timeline),
        since_ns_(events.whole_since_ns()) {
    for (const compact::Source& source : events.reader().sources()) {
      keys_.push_back(field_names(source));
    }
    for (std::uint64_t lane = 0; lane < kSharedTracks; ++lane) free_lanes_.insert(lane);
  }

  void play() {
    events_.for_each([&](const compact::Record& record) {
      ns_ = std::max(ns_, record.utc_ns);  // Damage may turn time back, and a track's must not.
      if (is_probe(*record.source)) return probes_.add(record, ns_, ns_ >= since_ns_);
      if (record.context == compact::Context::kCpu) {
        return add_instant(named(Group::kCpus, record.context_id, "cpu", record.context_id),
                           record);
      }
      survey_.busiest.contains(record.context_id) ? add_to_own(record) : add_to_shared(record);
    });
    probes_.finish();
    timeline_.cut_off(Group::kTasks, ns_);
  }

 private:
  Track& named(Group group, std::uint64_t place, std::string_view kind, std::uint64_t number) {
    Track& track = timeline_.track(group, place);
    if (track.name.empty()) track.name = fmt::format("{} {}", kind, number);
    track.since_ns = since_ns_;
    return track;
  }

  // Before since_ns_, a scope's other event may have aged out, so each stands alone.
  std::optional<Action> action_of(const compact::Record& record) const {
    return ns_ >= since_ns_ ? scope_action(*record.source) : std::nullopt;
  }

  const std::string& message_of(const compact::Record& record) {
    message_.clear();
    compact::append_message(message_, record);
    return message_;
  }

  void add_to_own(const compact::Record& record) {
    Track& track = named(Group::kTasks, record.context_id, "task", record.context_id);
    const std::optional<Action> action = action_of(record);
    if (action == Action::kEntry) return Timeline::begin(track, ns_, message_of(record));
    if (!action || !timeline_.end_or_adopt(track, ns_, message_of(record)))
      add_instant(track, record);
  }

  void add_to_shared(const compact::Record& record) {
    const std::uint32_t task = record.context_id;
    const std::optional<Action> action = action_of(record);
    auto lent = lanes_.find(task);
    if (lent == lanes_.end() && action == Action::kEntry && !free_lanes_.empty()) {
      lent = lanes_.emplace(task, free_lanes_.extract(free_lanes_.begin()).value()).first;
    }
    const std::string label = fmt::format(R"("task":{})", task);
    if (lent == lanes_.end()) {
      Track& rest = timeline_.track(Group::kTasks, kFirstSharedPlace + kSharedTracks);
      rest.name = "other tasks' events";
      return add_instant(rest, record, label);
    }
    Track& track =
        named(Group::kTasks, kFirstSharedPlace + lent->second, "other tasks", lent->second + 1);
    if (action == Action::kEntry) return Timeline::begin(track, ns_, message_of(record), label);
    if (!action || !track.has_open(message_of(record))) return add_instant(track, record, label);
    timeline_.end(track, ns_, message_);
    if (!track.open.empty()) return;
    free_lanes_.insert(lent->second);
    lanes_.erase(lent);
  }

  void add_instant(Track& track, const compact::Record& record, std::string_view label = {}) {
    const compact::Source& source = *record.source;
    if (timeline_.rehearsing()) return timeline_.instant(track, ns_, {});
    args_ = R"("message":)";
    append_json_string(args_, message_of(record));
    if (!label.empty()) args_.append(1, ',').append(label);
    const std::vector<std::string>& keys = keys_[source.index];
    for (std::size_t at = 0; at < keys.size(); ++at) {
      args_.append(at == 0 ? R"(,"fields":{")" : R"(,")").append(keys[at]).append(R"(":)");
      append_json_value(args_, source.fields[at].type, record.values[at]);
    }
    if (!keys.empty()) args_ += '}';
    timeline_.instant(track, ns_, source.name.empty() ? source.format : source.name, args_);
  }

  const Events& events_;
  const Survey& survey_;
  Timeline& timeline_;
  ProbeTracks probes_;
  const std::uint64_t since_ns_;
  std::uint64_t ns_ = 0;
  std::vector<std::vector<std::string>> keys_;              // By source.
  std::unordered_map<std::uint32_t, std::uint64_t> lanes_;  // The shared track of each borrower.
  std::set<std::uint64_t> free_lanes_;
  std::string message_;
  std::string args_;
};

}  // namespace

std::vector<std::string> write_perfetto(const Events& events, Output& output) {
  const Survey survey = survey_of(events);
  const compact::TraceInfo& info = events.reader().info();
  Timeline timeline;
  Player(events, survey, timeline).play();
  timeline.start(output, survey.first_ns);
  Player(events, survey, timeline).play();
  timeline.finish(
      fmt::format(R"("format":"tare-perfetto","version":1,"module":{},"pid":{},"time_zero":"{}")",
                  json_string(info.module), info.pid, UtcFormatter()(survey.first_ns)));

  std::vector<std::string> notices;
  if (survey.tasks > kOwnTracks) {
    notices.push_back(
        fmt::format("the {} busiest of {} tasks have tracks of their own; pick others with --task",
                    kOwnTracks, survey.tasks));
  }
  if (!survey.has_probes && info.module == "tare") {
    notices.emplace_back(
        "the tracks for workers and GC need probe hits: tare run --probes trace --keep-traces");
  }
  return notices;
}

}  // namespace tare::decode
