#pragma once

#include <string_view>
#include <vector>

#include "harness/counters/reading.h"

namespace tare::counters {

// `names` is a comma list. Throws UsageError.
std::vector<Encoding> encode_all(std::string_view names);

// Counts over the thread that makes it and every thread descended from that one later, so make it
// before any other thread.
//
// The counters run from the start, and a region is the difference of two readings: the kernel's
// RESET clears neither the counts of threads that have exited nor the times. They are not grouped,
// as a group that is too large for the PMU opens and then never runs.
class Counters {
 public:
  explicit Counters(const std::vector<Encoding>& encodings);
  ~Counters();
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;

  // From any thread.
  void start() noexcept;
  void stop() noexcept;

  // One for each counter: null, with the cause, if it could not be counted.
  std::vector<Metric> metrics() const;

 private:
  struct Counter {
    Encoding encoding;
    int descriptor = -1;
    int error = 0;
    Reading first;
    Reading last;

    void read_into(Reading& reading) noexcept;
  };

  std::vector<Counter> counters_;
};

}  // namespace tare::counters
