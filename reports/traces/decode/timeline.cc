#include "reports/traces/decode/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"

namespace tare::decode {
namespace {

constexpr std::array kGroupNames{"GC", "Assists", "Workers", "Tasks", "CPUs"};
// Larger than every group's pid, as Perfetto takes a thread whose tid is a pid for that process's
// main thread.
constexpr std::uint32_t kFirstTid = 10;

std::uint32_t pid_of(Group group) { return static_cast<std::uint32_t>(group) + 1; }

void append_microseconds(std::string& out, std::uint64_t ns) {
  append_decimal(out, ns / 1000);
  append_thousandths(out, ns % 1000);
}

}  // namespace

bool Track::has_open(std::string_view slice) const {
  return std::any_of(open.rbegin(), open.rend(), [&](const Slice& it) { return it.name == slice; });
}

Track& Timeline::track(Group group, std::uint64_t position) {
  Track& found = tracks_[{group, position}];
  found.group = group;
  return found;
}

void Timeline::start(Output& output, std::uint64_t zero_ns) {
  output_ = &output;
  zero_ns_ = zero_ns;
  output.buffer() += R"({"traceEvents":[)";
  std::uint32_t tid = kFirstTid;
  const Track* previous = nullptr;
  for (auto& [key, track] : tracks_) {
    if (!track.used) continue;
    track.tid = tid++;
    describe(track, previous == nullptr || previous->group != track.group);
    previous = &track;
  }
}

void Timeline::finish(std::string_view metadata) {
  output_->buffer() += fmt::format("\n],\"metadata\":{{{}}}}}\n", metadata);
}

void Timeline::describe(const Track& track, bool first_of_group) {
  const auto add = [&](std::string_view name, std::string_view key, const std::string& value) {
    output_->buffer() += fmt::format(
        R"({}{{"ph":"M","cat":"__metadata","pid":{},"tid":{},"ts":0,"name":"{}","args":{{"{}":{}}}}})",
        std::exchange(separator_, ",\n"), pid_of(track.group), track.tid, name, key, value);
  };
  if (first_of_group) {
    add("process_name", "name", json_string(kGroupNames[static_cast<std::size_t>(track.group)]));
    add("process_sort_index", "sort_index", std::to_string(pid_of(track.group)));
  }
  add("thread_name", "name", json_string(track.name));
  add("thread_sort_index", "sort_index", std::to_string(track.tid));
}

void Timeline::begin(Track& track, std::uint64_t ns, std::string_view slice,
                     std::string_view args) {
  track.open.push_back({std::string(slice), ns, std::string(args)});
}

void Timeline::end_innermost(Track& track, std::uint64_t ns, std::string_view args) {
  Slice& slice = track.open.back();
  slice.args.append(slice.args.empty() || args.empty() ? "" : ",").append(args);
  write('X', track, slice.begin_ns, slice.name, slice.args, ns - slice.begin_ns);
  track.open.pop_back();
}

void Timeline::end(Track& track, std::uint64_t ns, std::string_view slice, std::string_view args) {
  if (!track.has_open(slice)) return;
  while (track.open.back().name != slice) end_innermost(track, ns, {});
  end_innermost(track, ns, args);
}

bool Timeline::end_or_backdate(Track& track, std::uint64_t ns, std::string_view slice,
                               std::string_view args) {
  if (track.open.empty()) begin(track, track.since_ns, slice, R"("began_earlier":true)");
  if (!track.has_open(slice)) return false;
  end(track, ns, slice, args);
  return true;
}

void Timeline::end_open_slices(Group group, std::uint64_t ns) {
  for (auto& [key, track] : tracks_) {
    while (track.group == group && !track.open.empty())
      end_innermost(track, ns, R"("ended_later":true)");
  }
}

void Timeline::instant(Track& track, std::uint64_t ns, std::string_view name,
                       std::string_view args) {
  write('I', track, ns, name, args);
}

void Timeline::counter(Track& track, std::uint64_t ns, std::string_view name,
                       std::string_view args) {
  write('C', track, ns, name, args);
}

void Timeline::write(char phase, Track& track, std::uint64_t ns, std::string_view name,
                     std::string_view args, std::uint64_t duration_ns) {
  track.used = true;
  if (is_dry_run()) return;
  std::string& out = output_->buffer();
  out.append(std::exchange(separator_, ",\n")).append(R"({"ph":")").append(1, phase);
  out += phase == 'I' ? R"(","s":"t","cat":"tare","pid":)" : R"(","cat":"tare","pid":)";
  append_decimal(out, pid_of(track.group));
  out += R"(,"tid":)";
  append_decimal(out, track.tid);
  out += R"(,"ts":)";
  append_microseconds(out, ns - std::min(ns, zero_ns_));
  if (phase == 'X') append_microseconds(out.append(R"(,"dur":)"), duration_ns);
  out += R"(,"name":)";
  append_json_string(out, name);
  if (!args.empty()) out.append(R"(,"args":{)").append(args).append(1, '}');
  out += '}';
  output_->flush_if_full();
}

}  // namespace tare::decode
