// Adds up time by function, and by stack if asked, as kw's profiler does: each interval between two
// rows goes to the call on top of the stack, a return pops that call whatever its name, and `exit`
// pops all.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "reports/traces/decode/calls.h"
#include "reports/traces/decode/names.h"
#include "runtime/base/function_ref.h"

namespace tare::profile {

// Any one interval fits 64 bits, but a sum of them need not.
__extension__ using Nanoseconds = __int128;

struct FunctionTime {
  std::string_view name;
  Nanoseconds self_ns = 0;
  Nanoseconds total_ns = 0;  // Includes its callees. Recursion counts once.
  std::uint64_t calls = 0;
  std::uint64_t open = 0;  // How often it is on the stack now.
  bool was_on_top = false;
};

struct CallTotals {
  std::uint64_t threads = 0;  // Only those that have rows.
  std::uint64_t rows = 0;
  std::uint64_t open_calls = 0;
  std::uint64_t unmatched_returns = 0;
  std::uint64_t backward_steps = 0;
};

class CallTimes final : public decode::CallSink {
 public:
  explicit CallTimes(bool keeps_stacks) : keeps_stacks_(keeps_stacks) {}

  // If there are several traces, each stack starts with its trace's module and process.
  void begin_thread(const decode::CallThread& thread) override;
  void add(const decode::CallRow& row) override;
  void end_thread() override;

  const CallTotals& totals() const noexcept { return totals_; }
  // The functions that were ever on top of the stack, by falling self time and then by name.
  std::vector<FunctionTime> summary() const;
  // Visits each stack that has some self time, in order of their names. A stack lists its outermost
  // call first.
  void for_each_stack(
      FunctionRef<void(std::span<const std::string_view>, Nanoseconds)> visit) const;

 private:
  struct Frame {
    std::uint32_t function;
    std::uint32_t node;
    std::int64_t entry_ns;
  };
  // One distinct stack. Node 0 is the empty one.
  struct StackNode {
    std::uint32_t parent = 0;
    std::uint32_t function = 0;
    Nanoseconds self_ns = 0;
  };

  std::uint32_t function_named(std::string_view name);
  std::uint32_t function_of(const decode::CallRow& row);
  std::uint32_t child_of(std::uint32_t parent, std::uint32_t function);
  void push(std::uint32_t function);
  void pop();

  bool keeps_stacks_;
  decode::Names names_;
  std::vector<FunctionTime> functions_;                        // By the ID of the name.
  std::vector<std::optional<std::uint32_t>> known_functions_;  // By CallRow::name_id.
  std::vector<StackNode> nodes_{1};
  std::uint32_t root_ = 0;  // The node that this thread's stacks start from.
  std::unordered_map<std::uint64_t, std::uint32_t> children_;  // By parent and function.
  std::vector<Frame> stack_;
  std::optional<std::int64_t> last_ns_;
  CallTotals totals_;
};

}  // namespace tare::profile
