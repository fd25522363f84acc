// The host's half of a port. It reads the parameters through the C++ twin, tells the Java half what
// they come to, and turns what that half returns into the twin's checks.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness/java/object_sizes.h"
#include "runtime/base/random.h"
#include "tare/workload.h"

namespace tare::java {

// What somebody who tuned a JVM for the workload would know about it.
struct Behaviour {
  bool survivors_last = false;  // Many objects outlive a young collection, and die much later.
  bool has_deadlines = false;   // It is judged by its latency.
};

// Wherever there is a `count`, it is the sum of what the workers' work() returned.
class Port {
 public:
  using Amounts = std::vector<std::pair<const char*, std::uint64_t>>;
  struct Work {
    std::uint64_t operations;
    std::uint64_t events;  // That the twin emits to the null tracer.
  };

  virtual ~Port() = default;

  virtual const char* java_class() const = 0;
  virtual Amounts amounts() const = 0;  // For Host.amount().
  virtual Behaviour behaviour() const = 0;
  virtual MemoryNeeds twins_needs() const = 0;
  virtual std::uint64_t live_bytes(const ObjectSizes& sizes) const = 0;
  virtual std::uint64_t timed_bytes(const ObjectSizes& sizes, std::uint64_t count) const = 0;
  virtual Work work(std::uint64_t count) const = 0;
  // Takes what each worker's verify() returned, and adds the checks and the workload's own figures.
  virtual void finish(std::uint64_t count, std::span<const std::uint64_t> verified,
                      Trial& trial) = 0;

  // Why the parameters make no sense in Java, or empty.
  virtual std::string skip_reason() const { return {}; }
  virtual std::span<char> buffer(std::size_t /*index*/) { return {}; }  // For Host.buffer().

  // The rest is for a workload whose requests may have a schedule. The last two are called only in
  // the timed region, on any worker.
  virtual void start_timing() {}
  virtual void stop_timing() {}
  virtual std::uint64_t due_ns(std::uint32_t /*request*/) const { return 0; }
  virtual void answered(std::uint32_t /*request*/) {}
};

std::unique_ptr<Port> make_trees_port(const WorkloadConfig& config);
std::unique_ptr<Port> make_splay_port(const WorkloadConfig& config);
std::unique_ptr<Port> make_json_port(const WorkloadConfig& config);
std::unique_ptr<Port> make_server_port(const WorkloadConfig& config);

inline std::uint64_t fold_all(std::span<const std::uint64_t> checksums) {
  std::uint64_t checksum = 0;
  for (const std::uint64_t own : checksums) checksum = fold(checksum, own);
  return checksum;
}

}  // namespace tare::java
