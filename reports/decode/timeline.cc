#include "reports/decode/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "reports/decode/json_text.h"
#include "reports/decode/words.h"

namespace tare::decode {
namespace {

constexpr std::array kGroupNames{"GC", "Assists", "Workers", "Tasks", "CPUs"};
// Past every pid, as Perfetto takes a thread whose tid is a pid for that process's main thread.
constexpr std::uint32_t kFirstTid = 10;

std::uint32_t pid_of(Group group) { return static_cast<std::uint32_t>(group) + 1; }

}  // namespace

bool Track::has_open(std::string_view slice) const {
  return std::find(open.rbegin(), open.rend(), slice) != open.rend();
}

Track& Timeline::track(Group group, std::uint64_t place) {
  Track& found = tracks_[{group, place}];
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

void Timeline::catch_up(Track& track, std::uint64_t ns) {
  if (rehearsing() || ns < track.since_ns) return;
  for (; !track.unbegun.empty(); track.unbegun.pop_back()) {
    write('B', track, track.since_ns, track.unbegun.back(), R"("began_earlier":true)");
    track.open.push_back(track.unbegun.back());
  }
}

void Timeline::begin(Track& track, std::uint64_t ns, std::string_view slice,
                     std::string_view args) {
  catch_up(track, ns);
  write('B', track, ns, slice, args);
  track.open.emplace_back(slice);
}

void Timeline::end(Track& track, std::uint64_t ns, std::string_view slice, std::string_view args) {
  catch_up(track, ns);
  if (!track.has_open(slice)) return;
  for (; track.open.back() != slice; track.open.pop_back()) {
    write('E', track, ns, track.open.back(), {});
  }
  write('E', track, ns, slice, args);
  track.open.pop_back();
}

bool Timeline::end_or_adopt(Track& track, std::uint64_t ns, std::string_view slice,
                            std::string_view args) {
  catch_up(track, ns);
  if (track.has_open(slice)) {
    end(track, ns, slice, args);
    return true;
  }
  // After the rehearsal, every slice that is adopted here is open from the start.
  if (!rehearsing() || !track.open.empty()) return false;
  track.unbegun.emplace_back(slice);
  track.used = true;
  return true;
}

void Timeline::cut_off(Group group, std::uint64_t ns) {
  for (auto& [key, track] : tracks_) {
    for (; track.group == group && !track.open.empty(); track.open.pop_back()) {
      write('E', track, ns, track.open.back(), R"("ended_later":true)");
    }
  }
}

void Timeline::instant(Track& track, std::uint64_t ns, std::string_view name,
                       std::string_view args) {
  catch_up(track, ns);
  write('I', track, ns, name, args);
}

void Timeline::counter(Track& track, std::uint64_t ns, std::string_view name,
                       std::string_view args) {
  write('C', track, ns, name, args);
}

void Timeline::write(char phase, Track& track, std::uint64_t ns, std::string_view name,
                     std::string_view args) {
  track.used = true;
  if (rehearsing()) return;
  std::string& out = output_->buffer();
  out.append(std::exchange(separator_, ",\n")).append(R"({"ph":")").append(1, phase);
  out += phase == 'I' ? R"(","s":"t","cat":"tare","pid":)" : R"(","cat":"tare","pid":)";
  append_decimal(out, pid_of(track.group));
  out += R"(,"tid":)";
  append_decimal(out, track.tid);
  out += R"(,"ts":)";
  const std::uint64_t offset_ns = ns - std::min(ns, zero_ns_);
  append_decimal(out, offset_ns / 1000);
  append_thousandths(out, offset_ns % 1000);
  out += R"(,"name":)";
  append_json_string(out, name);
  if (!args.empty()) out.append(R"(,"args":{)").append(args).append(1, '}');
  out += '}';
  output_->flush_if_full();
}

}  // namespace tare::decode
