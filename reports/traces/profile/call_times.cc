#include "reports/traces/profile/call_times.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "reports/traces/decode/field_text.h"

namespace tare::profile {

void CallTimes::begin_thread(const decode::CallThread& thread) {
  last_ns_.reset();
  root_ =
      thread.trace == nullptr ? 0 : child_of(0, function_named(decode::label_of(*thread.trace)));
}

void CallTimes::add(const decode::CallRow& row) {
  ++totals_.rows;
  if (!last_ns_) ++totals_.threads;
  const std::int64_t interval_ns = row.time_ns - last_ns_.value_or(row.time_ns);
  last_ns_ = row.time_ns;
  if (interval_ns < 0) ++totals_.backward_steps;
  if (!stack_.empty()) {
    FunctionTime& top = functions_[stack_.back().function];
    top.self_ns += interval_ns;
    top.was_on_top = true;
    nodes_[stack_.back().node].self_ns += interval_ns;
  }
  if (row.action == decode::Action::kEntry) {
    push(function_of(row));
  } else if (row.action == decode::Action::kExit) {
    if (row.ends_trace) totals_.open_calls += stack_.size();
    while (!stack_.empty()) pop();
  } else if (stack_.empty()) {
    ++totals_.unmatched_returns;
  } else {
    pop();
  }
}

void CallTimes::end_thread() {
  totals_.open_calls += stack_.size();
  while (!stack_.empty()) pop();
}

std::uint32_t CallTimes::function_named(std::string_view name) {
  const std::uint32_t function = names_.id_of(name);
  if (function == functions_.size()) functions_.push_back({names_[function]});
  return function;
}

std::uint32_t CallTimes::function_of(const decode::CallRow& row) {
  if (!row.name_id) return function_named(row.name);
  if (*row.name_id >= known_functions_.size()) known_functions_.resize(*row.name_id + 1);
  std::optional<std::uint32_t>& known = known_functions_[*row.name_id];
  if (!known) known = function_named(row.name);
  return *known;
}

std::uint32_t CallTimes::child_of(std::uint32_t parent, std::uint32_t function) {
  const std::uint32_t node =
      children_.try_emplace(std::uint64_t{parent} << 32 | function, nodes_.size()).first->second;
  if (node == nodes_.size()) nodes_.push_back({parent, function});
  return node;
}

void CallTimes::push(std::uint32_t function) {
  ++functions_[function].calls;
  ++functions_[function].open;
  const std::uint32_t node =
      keeps_stacks_ ? child_of(stack_.empty() ? root_ : stack_.back().node, function) : 0;
  stack_.push_back({function, node, last_ns_.value_or(0)});
}

void CallTimes::pop() {
  FunctionTime& function = functions_[stack_.back().function];
  if (--function.open == 0) function.total_ns += last_ns_.value_or(0) - stack_.back().entry_ns;
  stack_.pop_back();
}

std::vector<FunctionTime> CallTimes::summary() const {
  std::vector<FunctionTime> lines = functions_;
  std::erase_if(lines, [](const FunctionTime& function) { return !function.was_on_top; });
  std::sort(lines.begin(), lines.end(), [](const FunctionTime& left, const FunctionTime& right) {
    return std::tie(right.self_ns, left.name) < std::tie(left.self_ns, right.name);
  });
  return lines;
}

// Without recursion, as a stack may be millions deep.
void CallTimes::for_each_stack(
    FunctionRef<void(std::span<const std::string_view>, Nanoseconds)> visit) const {
  const auto name_of = [&](std::uint32_t node) { return functions_[nodes_[node].function].name; };
  std::vector<std::uint32_t> order(nodes_.size() - 1);  // Siblings lie together, by name.
  std::iota(order.begin(), order.end(), 1);
  std::sort(order.begin(), order.end(), [&](std::uint32_t left, std::uint32_t right) {
    return std::pair(nodes_[left].parent, name_of(left)) <
           std::pair(nodes_[right].parent, name_of(right));
  });
  std::vector<std::size_t> next_child(nodes_.size(), order.size());
  for (std::size_t at = order.size(); at-- > 0;) next_child[nodes_[order[at]].parent] = at;

  std::vector<std::string_view> path;
  for (std::uint32_t node = 0;;) {
    const std::size_t at = next_child[node]++;
    if (at < order.size() && nodes_[order[at]].parent == node) {
      node = order[at];
      path.push_back(name_of(node));
      if (nodes_[node].self_ns > 0) visit(path, nodes_[node].self_ns);
    } else if (node == 0) {
      return;
    } else {
      node = nodes_[node].parent;
      path.pop_back();
    }
  }
}

}  // namespace tare::profile
