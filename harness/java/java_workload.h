#pragma once

#include <memory>

#include "harness/java/port.h"
#include "harness/java/tuning.h"
#include "harness/subject/definition.h"

namespace tare::java {

// Runs a port in a JVM inside this process. So the times, counters, stalls and latencies are taken
// by the same code as for any other subject. A process can run only one.
class JavaWorkload final : public subject::AnyWorkload {
 public:
  JavaWorkload(const Toolchain& toolchain, std::unique_ptr<Port> port,
               const WorkloadConfig& config);

  MemoryNeeds memory_needs() const override;
  std::string skip_reason() const override;
  void run(const TracerConfig& tracer, const CollectorConfig& collector,
           subject::Repetition& repetition) override;

 private:
  // In Java's objects, in a heap of that size.
  std::uint64_t live_bytes(std::uint64_t heap_bytes) const;
  std::uint64_t heap_bytes_for(const CollectorConfig& collector) const;
  Strings properties() const;

  const Toolchain& toolchain_;
  std::unique_ptr<Port> port_;
  WorkloadConfig config_;
  std::size_t workers_;
  Tuning tuning_;
};

}  // namespace tare::java
