// The events that the user asked for, in the order asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/traces/decode/decode.h"
#include "tracers/compact/reader/reader.h"

namespace tare::decode {

// An event must pass every filter, and passes a list by matching any item. Tasks and CPUs count as
// one list, since an event belongs to one or the other.
struct Filters {
  std::vector<std::uint32_t> tasks, cpus;
  std::vector<std::string> clients, sources;
  std::string grep;
  std::uint64_t since_ns = 0;
  std::uint64_t until_ns = ~std::uint64_t{0};
  std::optional<std::uint64_t> last_ns;
};

// Throws UsageError.
Filters parse_filters(const Request& request);

class Events {
 public:
  Events(const compact::Reader& reader, compact::Order order, Filters filters);

  const compact::Reader& reader() const noexcept { return reader_; }
  void for_each(compact::RecordVisitor visit) const { for_each(order_, visit); }
  void for_each(compact::Order order, compact::RecordVisitor visit) const;
  // The time from which the selection has no gaps: the latest of the trace's first event, the last
  // event that aged out, and --since.
  std::uint64_t complete_since_ns() const;
  // How many events the last for_each() visited.
  std::uint64_t visited() const noexcept { return visited_; }
  // A sentence for each client or source that was asked for and isn't in the trace.
  const std::vector<std::string>& unmatched() const noexcept { return unmatched_; }

 private:
  void choose_sources();
  void check_clients();
  bool passes(const compact::Record& record, std::string& scratch) const;

  const compact::Reader& reader_;
  compact::Order order_;
  Filters filters_;
  std::vector<bool> sources_;  // Whether each is wanted, by index.
  std::vector<std::string> unmatched_;
  mutable std::uint64_t visited_ = 0;
};

}  // namespace tare::decode
