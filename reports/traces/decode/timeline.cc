#include "reports/traces/decode/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/traces/decode/field_text.h"

namespace tare::decode {
namespace {

// Linux's IDs are all lower.
constexpr std::uint32_t kFirstSparePid = 1 << 22;

std::size_t levels_of(const Track& track) { return track.around.size() + track.open.size(); }

}  // namespace

bool Track::has_open(NameId slice) const {
  return std::any_of(open.rbegin(), open.rend(), [&](const Slice& it) { return it.name == slice; });
}

bool Timeline::is_pid(std::uint32_t number) const {
  return std::ranges::find(processes_, number, &Process::pid) != processes_.end();
}

void Timeline::add_process(std::uint32_t pid, std::string_view module) {
  Process process{pid, module.empty() ? "(unnamed)" : escaped(module)};
  if (pid == 0 || pid >= kFirstSparePid || is_pid(pid)) {
    process.pid = kFirstSparePid + static_cast<std::uint32_t>(processes_.size());
    process.name += fmt::format(" (process {})", pid);
  }
  processes_.push_back(std::move(process));
}

Track& Timeline::track(std::size_t process, Group group, std::uint64_t position) {
  return tracks_[{process, group, position}];
}

void Timeline::start(TimelineEncoder& encoder, std::uint64_t zero_ns) {
  encoder_ = &encoder;
  zero_ns_ = zero_ns;
  std::vector<const Track*> used;
  std::uint32_t tid = 0;
  for (auto& [key, track] : tracks_) {
    if (track.events == 0) continue;
    // Perfetto takes a thread whose tid is a pid for that process's main thread.
    while (is_pid(++tid)) {
    }
    track.pid = processes_[std::get<0>(key)].pid;
    track.tid = tid;
    used.push_back(&track);
  }
  encoder.start(processes_, used, zero_ns);
}

// Gives the time of the track's next event. The first since the trace began also begins the
// backdated slices.
std::uint64_t Timeline::stamp(Track& track, std::uint64_t ns) {
  for (; !track.backdated.empty() && ns >= track.since_ns; track.backdated.pop_back()) {
    track.next_ns = std::max(track.next_ns, since_zero(track.since_ns));
    track.around.push_back({track.backdated.back(), track.next_ns++, flag_arg("began_earlier")});
    if (track.around.size() <= kMostLevels) encoder_->begin(track, track.around.back());
  }
  return track.next_ns = std::max(track.next_ns, since_zero(ns));
}

void Timeline::begin(Track& track, std::uint64_t ns, NameId slice, std::optional<Arg> arg) {
  if (is_dry_run()) return track.open.push_back({slice});
  track.open.push_back({slice, stamp(track, ns), arg});
  ++track.next_ns;
  if (levels_of(track) <= kMostLevels) encoder_->begin(track, track.open.back());
}

void Timeline::end_innermost(Track& track, std::uint64_t ns, Args args) {
  if (is_dry_run()) {
    ++track.events;
  } else if (levels_of(track) <= kMostLevels) {
    encoder_->end(track, track.open.back(), stamp(track, ns), args);
  } else {
    ++too_deep_;
  }
  track.open.pop_back();
}

bool Timeline::end(Track& track, std::uint64_t ns, NameId slice, std::initializer_list<Arg> args) {
  if (!track.has_open(slice)) return false;
  while (track.open.back().name != slice) end_innermost(track, ns, {});
  end_innermost(track, ns, args);
  return true;
}

bool Timeline::end_or_backdate(Track& track, std::uint64_t ns, NameId slice,
                               std::initializer_list<Arg> args) {
  if (track.open.empty() && is_dry_run()) {
    track.backdated.push_back(slice);
    begin(track, ns, slice);
  } else if (track.open.empty()) {
    stamp(track, std::max(ns, track.since_ns));
    if (track.around.empty()) return false;  // The file has changed since the dry run.
    track.open.push_back(track.around.back());
    track.around.pop_back();
  }
  return end(track, ns, slice, args);
}

void Timeline::end_open_slices(std::size_t process, Group group, std::uint64_t ns) {
  const auto end = tracks_.upper_bound({process, group, ~std::uint64_t{0}});
  for (auto at = tracks_.lower_bound({process, group, 0}); at != end; ++at) {
    Track& track = at->second;
    while (!track.open.empty()) end_innermost(track, ns, std::array{flag_arg("ended_later")});
  }
}

void Timeline::instant(Track& track, std::uint64_t ns, NameId name, Args args, Args fields) {
  if (is_dry_run()) {
    ++track.events;
  } else {
    encoder_->instant(track, stamp(track, ns), name, args, fields);
    ++track.next_ns;
  }
}

void Timeline::counter(Track& track, std::uint64_t ns, NameId name,
                       std::initializer_list<Arg> values) {
  if (is_dry_run()) {
    ++track.events;
  } else {
    encoder_->counter(track, since_zero(ns), name, values);
  }
}

}  // namespace tare::decode
