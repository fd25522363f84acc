// The bpftrace program, attached to this process.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/process.h"

namespace tare {

// The destructor ends it. Should this process be killed instead, bpftrace notices and exits.
class Bpftrace {
 public:
  static constexpr std::size_t kMostMapKeys = 65'536;

  // Why it can't be attached here, with the fix; empty if it can.
  static std::string unavailable();

  // Starts `bpftrace -p PID ARGUMENTS...`. Every member throws std::runtime_error, with what
  // bpftrace wrote to standard error.
  explicit Bpftrace(const std::vector<std::string>& arguments);
  ~Bpftrace();
  Bpftrace(const Bpftrace&) = delete;
  Bpftrace& operator=(const Bpftrace&) = delete;

  // The script's BEGIN must print "Tracing", which comes out only once every probe is attached.
  void await_attached();
  // The CPU time of the bpftrace process. Its BPF programs run in the threads that hit the probes.
  std::uint64_t cpu_ns() const;
  // Interrupts it, as Ctrl-C would, and returns all that it printed.
  std::string finish();

 private:
  [[noreturn]] void fail(const std::string& what) const;

  OutputFile output_;
  OutputFile errors_;
  pid_t pid_ = 0;  // 0 once it has been reaped.
};

}  // namespace tare
