// Tracks of nested slices, streamed in the JSON trace event format that the Perfetto UI opens.
//
// A slice is written when it ends, as one event with its duration. The same events are played
// twice: a rehearsal finds the tracks and their names, which go first and set their order.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reports/traces/decode/output.h"

namespace tare::decode {

// Each is shown as a process, in this order.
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
  // Tracks are shown by rising `place` within their group. The reference stays valid.
  Track& track(Group group, std::uint64_t place);

  bool rehearsing() const noexcept { return output_ == nullptr; }
  // Ends the rehearsal. Times are written from `zero_ns`, since readers keep them as doubles.
  void start(Output& output, std::uint64_t zero_ns);
  void finish(std::string_view metadata);

  static void begin(Track& track, std::uint64_t ns, std::string_view slice,
                    std::string_view args = {});
  // Ends the innermost open `slice`, and whatever is inside it.
  void end(Track& track, std::uint64_t ns, std::string_view slice, std::string_view args = {});
  // Likewise, but if nothing is open, the slice is one that began before the trace. False if it
  // could do neither.
  bool end_or_adopt(Track& track, std::uint64_t ns, std::string_view slice,
                    std::string_view args = {});
  // Ends the slices of the group that are still open, and marks them so.
  void cut_off(Group group, std::uint64_t ns);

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
