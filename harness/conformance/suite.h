// A suite is the checks of one kind of plug-in. Each kind lists its checks in a macro,
// TARE_TRACER_CHECKS(X) say, with a line for each:
//
//   X(reads_back_twice, "records", 20, "Reading the trace back twice gives the same.")
//   X(threads_come_and_go, "", 30, "Threads may attach and leave at any time.")
//
// The columns are a name that never changes; the promises that the check follows, with commas
// between them, or none for a core check; its time limit in seconds; and one sentence saying what
// it requires. Its body is the function of that name, which takes the kind's Plugin and is
// compiled once, into the kind's library. For the namespace tare::conformance::tracers:
//
//   checks.h   TARE_TRACER_CHECKS(TARE_DECLARE_CHECK), after `using Tested = TracerPlugin;`
//   checks.cc  constexpr Check kChecks[] = {TARE_TRACER_CHECKS(TARE_LIST_CHECK)};
//              const Suite kSuite{"tracer", kChecks};
//   plugin.h   template <Tracer T> std::unique_ptr<Plugin> tracer_plugin(std::string name);
//   gtest.h    TARE_TYPED_SUITE(...), as typed_suite.h shows
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/base/strings.h"

namespace tare::conformance {

struct Suite;

// A plug-in with its type erased. Each kind derives what its checks need. Making one must start
// nothing: only a check's own process constructs the tracer, collector or sink.
struct Plugin {
  virtual ~Plugin() = default;

  const Suite* suite = nullptr;
  std::string name;
  Strings promises;                        // The names of the promises that it makes.
  std::string (*unavailable)() = nullptr;  // Optional: why it can't run here, or empty.
};

struct Check {
  const char* name;
  const char* promises;
  // For finding hangs, not for judging speed: at least 20 times what an idle machine takes.
  unsigned time_limit_s;
  const char* requirement;
  void (*body)(const Plugin&);
};

struct Suite {
  std::string_view kind;  // "tracer", "collector" or "probes".
  std::span<const Check> checks;
};

}  // namespace tare::conformance

#define TARE_DECLARE_CHECK(name, promises, time_limit_s, requirement) \
  void name(const Tested& plugin);

#define TARE_LIST_CHECK(name, promises, time_limit_s, requirement) \
  {#name, promises, time_limit_s, requirement,                     \
   [](const ::tare::conformance::Plugin& plugin) { name(static_cast<const Tested&>(plugin)); }},
