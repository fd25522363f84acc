// Tracks of nested slices, streamed to an encoder in one of the formats that Perfetto opens.
//
// The caller adds the same events twice. The first pass is a dry run. It finds the tracks and their
// names, which are written first to set the tracks' order, and the slices that began before the
// trace, which are otherwise known only when they end.
//
// Perfetto nests slices wrongly in two cases, and reports no error for either:
//
//   - Slices and instants that start at the same time are nested in the order of the file, and
//     instants pile up on one another. So each is moved to 1 ns after the one before on its track.
//   - A track holds 255 levels. So deeper slices are left out, and the last level is for instants.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "reports/traces/decode/names.h"
#include "tracers/compact/reader/trace_model.h"

namespace tare::decode {

// The kinds of track, in the order in which a process shows them.
enum class Group : std::uint8_t { kCollector, kAssists, kWorkers, kCpus, kTasks };

// A named value on a slice or an instant. Its key is an identifier.
struct Arg {
  std::string_view key;
  compact::Type type;
  compact::Value value;
};
using Args = std::span<const Arg>;

inline Arg number_arg(std::string_view key, std::uint64_t number) {
  return {key, compact::Type::kU64, {.bits = number}};
}
inline Arg flag_arg(std::string_view key, bool flag = true) {
  return {key, compact::Type::kBool, {.bits = flag}};
}
inline Arg text_arg(std::string_view key, std::string_view text) {
  return {key, compact::Type::kString, {.bytes = text}};
}

using NameId = std::uint32_t;  // In Timeline::names().

struct Slice {
  NameId name;
  std::uint64_t begin_ns;
  std::optional<Arg> arg;  // Holds no text.
};

// The viewer shows each trace as a process.
struct Process {
  std::uint32_t pid;  // Unique in the timeline.
  std::string name;
};

struct Track {
  std::string name;
  std::uint64_t since_ns = 0;  // Where a slice that began before the trace is drawn from.
  std::vector<Slice> open;     // Innermost last.

  // From the dry run.
  std::uint64_t events = 0;
  std::vector<NameId> backdated;  // The slices that began before the trace, innermost first.
  // From Timeline::start().
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;  // Rises in the order of the tracks, and is no process's ID.
  // In the second pass.
  std::vector<Slice> around;  // The backdated slices that are open, innermost last.
  std::uint64_t next_ns = 0;  // The earliest time that the next event may get.

  bool has_open(NameId slice) const;
};

// Times are nanoseconds since the timeline's zero, and never go back on a track.
class TimelineEncoder {
 public:
  virtual ~TimelineEncoder() = default;

  virtual void start(std::span<const Process> processes, std::span<const Track* const> tracks,
                     std::uint64_t zero_utc_ns) = 0;
  virtual void begin(const Track& track, const Slice& slice) = 0;
  virtual void end(const Track& track, const Slice& slice, std::uint64_t ns, Args args) = 0;
  // `fields` go in a dictionary of that name, if there are any.
  virtual void instant(const Track& track, std::uint64_t ns, NameId name, Args args,
                       Args fields) = 0;
  // Sets a counter beside the track for each of `values`, which are sizes in bytes.
  virtual void counter(const Track& track, std::uint64_t ns, NameId name, Args values) = 0;
  virtual void finish() = 0;
};

// Times are UTC.
class Timeline {
 public:
  Names& names() noexcept { return names_; }

  // Processes are numbered from 0. If two have the same `pid`, the later is shown with another.
  void add_process(std::uint32_t pid, std::string_view module);
  // Tracks are shown by rising `position` within their group. The reference lasts until a restart.
  Track& track(std::size_t process, Group group, std::uint64_t position);

  bool is_dry_run() const noexcept { return encoder_ == nullptr; }
  void restart_dry_run() { tracks_.clear(); }
  // Ends the dry run. Times are written relative to `zero_ns`, as readers of JSON keep them in
  // doubles, which cannot hold nanoseconds since 1970.
  void start(TimelineEncoder& encoder, std::uint64_t zero_ns);

  void begin(Track& track, std::uint64_t ns, NameId slice, std::optional<Arg> arg = {});
  // Ends the innermost open `slice`, and whatever is inside it. Returns false if it is not open.
  bool end(Track& track, std::uint64_t ns, NameId slice, std::initializer_list<Arg> args = {});
  // The same, but if nothing is open, it takes the slice to have begun before the trace, and draws
  // it from the track's since_ns, around all that the track has since then.
  bool end_or_backdate(Track& track, std::uint64_t ns, NameId slice,
                       std::initializer_list<Arg> args = {});
  // Ends the slices of the group that are still open, and marks them "ended_later".
  void end_open_slices(std::size_t process, Group group, std::uint64_t ns);

  void instant(Track& track, std::uint64_t ns, NameId name, Args args = {}, Args fields = {});
  void counter(Track& track, std::uint64_t ns, NameId name, std::initializer_list<Arg> values);

  static constexpr std::size_t kMostLevels = 254;
  // How many slices were left out for being deeper than that.
  std::uint64_t too_deep() const noexcept { return too_deep_; }

 private:
  std::uint64_t since_zero(std::uint64_t ns) const { return ns > zero_ns_ ? ns - zero_ns_ : 0; }
  std::uint64_t stamp(Track& track, std::uint64_t ns);
  void end_innermost(Track& track, std::uint64_t ns, Args args);
  bool is_pid(std::uint32_t number) const;

  Names names_;
  std::vector<Process> processes_;
  std::map<std::tuple<std::size_t, Group, std::uint64_t>, Track> tracks_;
  TimelineEncoder* encoder_ = nullptr;
  std::uint64_t zero_ns_ = 0;
  std::uint64_t too_deep_ = 0;
};

}  // namespace tare::decode
