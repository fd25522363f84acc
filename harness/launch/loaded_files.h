// Finds the libraries that programs load, and hashes a program together with them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/paths.h"
#include "runtime/base/strings.h"

namespace tare::launch {

// The dynamic loader's own record (LD_DEBUG in ld.so(8)) of some processes and their children. It
// shows what was really used, whether by linking, LD_PRELOAD or dlopen.
class LoaderLog {
 public:
  // The same command, made to add to this log.
  Strings watching(const Strings& command) const;
  // Every file that the loader used, and every place where it looked for one in vain, sorted. A
  // library that appears in such a place would be loaded next time.
  Strings paths() const;
  Strings files() const;  // Only the paths that are readable files.

 private:
  ScratchFolder folder_;
};

// The shared libraries that the programs link, found without running any of them. A script or a
// static program adds none, but the list also has those of the shell that runs ldd(1).
Strings linked_libraries(const Strings& programs);

// A hash that is the same on every machine and in every build, unlike std::hash.
std::uint64_t digest_of_text(std::string_view text);

// Changes if one of the files changes, appears or disappears.
std::uint64_t digest_of_paths(const Strings& paths);

// Covers a subject or a conformance program, and all that it loads to answer --describe. Throws
// UsageError if it gives no answer, and Interrupted.
std::uint64_t digest_of_program(const std::string& program);

}  // namespace tare::launch
