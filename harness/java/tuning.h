// The settings that each of the JVM's collectors gets, with their reasons.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/command/jvm_collectors.h"
#include "harness/java/object_sizes.h"
#include "harness/java/port.h"
#include "runtime/base/settings.h"
#include "runtime/base/strings.h"
#include "tare/collector.h"

namespace tare::java {

// A JDK, the ports that it has compiled, and one of its collectors.
struct Toolchain {
  // Throws UsageError for an unknown collector.
  Toolchain(std::string_view collector_name, std::string jdk_home, std::string jdk_version,
            std::string class_folder);

  const command::JvmCollector& collector;
  std::string home;
  std::string version;  // Such as "25.0.2".
  std::string classes;
};

std::vector<Parameter> collector_parameters();
CollectorPromises promises_of(const Toolchain& toolchain);

class Tuning {
 public:
  // Throws UsageError.
  Tuning(const Toolchain& toolchain, const Settings& settings, Behaviour behaviour);

  // Whether heap=3x multiplies the live size in Java's objects, and not that in the twin's.
  bool sizes_heap_by_own_objects() const { return sizes_heap_by_own_objects_; }
  ObjectSizes object_sizes(std::uint64_t heap_bytes) const;
  // The JVM's options. It logs its pauses to `log_path`.
  Strings options(std::uint64_t heap_bytes, std::uint64_t live_bytes,
                  const std::string& log_path) const;

  // Why this JDK can't run the collector, or empty. It starts a JVM to find out, throws UsageError
  // if that refuses jvm_options, and prints a notice if the heap will get no huge pages.
  std::string try_out() const;

 private:
  const Toolchain& toolchain_;
  Behaviour behaviour_;
  bool sizes_heap_by_own_objects_;
  bool for_latency_;
  bool huge_pages_;
  Strings extra_options_;
};

}  // namespace tare::java
