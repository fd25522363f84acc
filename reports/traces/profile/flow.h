// The full profile: every row, with the time since the one before.
#pragma once

#include <cstdint>
#include <optional>

#include "reports/traces/decode/calls.h"
#include "reports/traces/decode/output.h"

namespace tare::profile {

// Prints the rows as kw's profiler does: a return is not matched with its entry by name, and `exit`
// leaves the indent as it was.
class FlowText final : public decode::CallSink {
 public:
  explicit FlowText(decode::Output& output) : output_(output) {}

  void begin_thread(const decode::CallThread& thread) override;
  void add(const decode::CallRow& row) override;
  void end_thread() override;

 private:
  decode::Output& output_;
  std::size_t indent_ = 0;
  std::optional<std::int64_t> last_ns_;
};

// The items of a JSON array, one for each thread.
class FlowJson final : public decode::CallSink {
 public:
  explicit FlowJson(decode::Output& output) : output_(output) {}

  void begin_thread(const decode::CallThread& thread) override;
  void add(const decode::CallRow& row) override;
  void end_thread() override;

 private:
  decode::Output& output_;
  bool first_thread_ = true;
  std::uint64_t depth_ = 0;
  std::optional<std::int64_t> last_ns_;
};

}  // namespace tare::profile
