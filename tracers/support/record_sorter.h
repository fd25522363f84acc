// Puts records in order, for tracers that spread one context over several buffers.
#pragma once

#include <string>
#include <vector>

#include "tare/tracer.h"

namespace tare {

class RecordSorter {
 public:
  // Whether the tracer passed its strings through cut_if_string.
  enum class Strings : std::uint8_t { kWhole, kCut };

  explicit RecordSorter(Strings strings = Strings::kWhole) : strings_(strings) {}

  // Copies the record. Records of equal time are ordered by `rank`, and then as they were added.
  void add(const TraceRecord& record, std::uint64_t rank = 0);
  void visit_oldest_first(TraceVisitor visit);

 private:
  struct Entry {
    std::uint64_t utc_ns;
    std::uint64_t rank;
    std::size_t fields_at;
    std::uint32_t context_id;
    std::uint16_t event;
    TraceContext context;
  };

  Strings strings_;
  std::vector<Entry> entries_;
  // Eight bytes for each field. A string's eight hold its length, and its text follows.
  std::string fields_;
};

}  // namespace tare
