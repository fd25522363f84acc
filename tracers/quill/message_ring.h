// Formatted messages, oldest first, in whatever part of the budget the queues leave.
#pragma once

#include <deque>
#include <mutex>

#include "tare/tracer.h"

namespace tare {

class MessageRing {
 public:
  struct [[gnu::packed]] Header {
    std::uint64_t utc_ns = 0;
    std::uint32_t context_id = 0;
    std::uint16_t event = 0;
    std::uint16_t text_bytes : 15 = 0;
    std::uint16_t on_cpu : 1 = 0;
  };

  explicit MessageRing(std::uint64_t budget_bytes) : budget_bytes_(budget_bytes) {}

  // Gives `bytes` of the budget to Quill's queues, or takes them back if negative. The ring keeps a
  // quarter of the budget whatever the queues take.
  void yield_to_queues(std::int64_t bytes);
  void append(Header header, std::string_view text);
  TraceTotals read_back(TraceVisitor visit) const;

 private:
  Header header_at(std::size_t offset) const;

  const std::uint64_t budget_bytes_;
  mutable std::mutex mutex_;  // Guards the rest.
  std::uint64_t queue_bytes_ = 0;
  std::uint64_t aged_out_events_ = 0;
  std::deque<char> bytes_;
};

}  // namespace tare
