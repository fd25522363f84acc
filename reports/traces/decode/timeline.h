// Tracks of nested slices, streamed in the JSON trace event format that the Perfetto UI opens.
//
// A slice is written when it ends, as one event with its duration. The caller adds the same events
// twice. The first pass is a dry run that only finds the tracks and their names, because those must
// be written first to set the tracks' order.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reports/traces/decode/output.h"

namespace tare::decode {

// A group of tracks. Perfetto shows each as a process, in this order.
enum class Group : std::uint8_t { kCollector, kAssists, kWorkers, kTasks, kCpus };

struct Slice {
  std::string name;
  std::uint64_t begin_ns = 0;
  std::string args;
};

struct Track {
  Group group = Group::kTasks;
  std::string name;
  std::uint32_t tid = 0;
  std::uint64_t since_ns = 0;  // Where a slice that began before the trace is drawn from.
  std::vector<Slice> open;     // Innermost last.
  bool used = false;

  bool has_open(std::string_view slice) const;
};

// `args` and `metadata` are the members of a JSON object, without its braces.
class Timeline {
 public:
  // Tracks are shown by rising `position` within their group. The reference stays valid.
  Track& track(Group group, std::uint64_t position);

  bool is_dry_run() const noexcept { return output_ == nullptr; }
  // Ends the dry run. Times are written relative to `zero_ns`, as readers keep them in doubles,
  // which cannot hold nanoseconds since 1970.
  void start(Output& output, std::uint64_t zero_ns);
  void finish(std::string_view metadata);

  static void begin(Track& track, std::uint64_t ns, std::string_view slice,
                    std::string_view args = {});
  // Ends the innermost open `slice`, and whatever is inside it.
  void end(Track& track, std::uint64_t ns, std::string_view slice, std::string_view args = {});
  // The same, but if nothing is open, it takes the slice to have begun before the trace, and draws
  // it from the track's since_ns. Returns false if other slices are open and this one is not.
  bool end_or_backdate(Track& track, std::uint64_t ns, std::string_view slice,
                       std::string_view args = {});
  // Ends the slices of the group that are still open, and marks them "ended_later".
  void end_open_slices(Group group, std::uint64_t ns);

  void instant(Track& track, std::uint64_t ns, std::string_view name, std::string_view args = {});
  void counter(Track& track, std::uint64_t ns, std::string_view name, std::string_view args);

 private:
  void describe(const Track& track, bool first_of_group);
  void end_innermost(Track& track, std::uint64_t ns, std::string_view args);
  void write(char phase, Track& track, std::uint64_t ns, std::string_view name,
             std::string_view args, std::uint64_t duration_ns = 0);

  std::map<std::pair<Group, std::uint64_t>, Track> tracks_;
  Output* output_ = nullptr;
  std::uint64_t zero_ns_ = 0;
  const char* separator_ = "\n";
};

}  // namespace tare::decode
