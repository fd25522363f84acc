// HotSpot's collectors, for a user's command and for the Java ports alike.
#pragma once

#include <array>

namespace tare::command {

struct JvmCollector {
  const char* name;
  const char* flag;
  const char* summary;
};

inline constexpr auto kJvmCollectors = std::to_array<JvmCollector>(
    {{"g1", "-XX:+UseG1GC", "The JVM's default: it marks concurrently, and copies in pauses"},
     {"zgc", "-XX:+UseZGC", "The JVM's ZGC: it marks and copies concurrently"},
     {"shenandoah", "-XX:+UseShenandoahGC",
      "The JVM's Shenandoah: it marks and copies concurrently"},
     {"parallel", "-XX:+UseParallelGC",
      "The JVM's collector for throughput: it works in pauses, on every CPU"},
     {"serial", "-XX:+UseSerialGC",
      "The JVM's smallest collector: it works in pauses, on one CPU"}});

}  // namespace tare::command
