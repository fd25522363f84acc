// Draws the hits that the probe sink `trace` recorded: GC phases, pauses, heap size, assists, and
// what each worker ran.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "reports/traces/decode/timeline.h"
#include "tracers/compact/reader/trace_model.h"

namespace tare::decode {

bool is_probe(const compact::Source& source);

// Good for one pass over the events.
class ProbeTracks {
 public:
  ProbeTracks(Timeline& timeline, std::size_t process) : timeline_(timeline), process_(process) {}

  // `is_complete` says that no later hit has aged out. Otherwise the hit that would pair with this
  // one may be missing, so this one is drawn as an instant.
  void add(const compact::Record& record, std::uint64_t ns, bool is_complete);
  void finish();

 private:
  struct Hit {
    std::string_view probe;
    std::uint64_t ns, thread, first, second;
  };

  bool add_cycle_hit(const Hit& hit);
  bool add_pause_hit(const Hit& hit);
  bool add_thread_hit(const Hit& hit);
  void name_thread(const Hit& hit);

  Track& track(Group group, std::uint64_t position, std::string_view name = {});
  NameId id_of(std::string_view name) { return timeline_.names().id_of(name); }
  bool begin(Track& track, const Hit& hit, std::string_view slice, std::optional<Arg> arg = {});
  bool end(Track& track, const Hit& hit, std::string_view slice,
           std::initializer_list<Arg> args = {});

  Timeline& timeline_;
  std::size_t process_;
  std::uint64_t first_ns_ = 0;
  std::uint64_t last_ns_ = 0;
  std::map<std::uint64_t, std::string> thread_names_;
  std::set<const Track*> begun_;  // Tracks on which a slice has begun or ended.
};

}  // namespace tare::decode
