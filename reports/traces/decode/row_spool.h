// Sorts the entries and returns of scopes by task, and keeps each task's in the order they came.
// Whatever exceeds 8 MiB goes to a temporary file.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/base/function_ref.h"
#include "tracers/compact/reader/trace_file.h"

namespace tare::decode {

struct ScopeRow {
  std::int64_t time_ns;
  std::uint32_t name;
  std::uint32_t is_return;
};

class RowSpool {
 public:
  using Key = std::uint64_t;

  void add(Key key, const ScopeRow& row) {
    if (last_ == nullptr || key != last_key_) {
      last_key_ = key;
      last_ = &tasks_[key];
    }
    last_->newest.push_back(row);
    if (++held_rows_ == kMostHeldRows) spill();
  }

  std::vector<Key> keys() const;  // In no particular order.
  // Visits the key's rows, if it has any, a run at a time. It may be called again.
  void read(Key key, FunctionRef<void(std::span<const ScopeRow>)> visit) const;

 private:
  static constexpr std::size_t kMostHeldRows = 512 * 1024;
  static constexpr std::size_t kBlockRows = 4096;

  struct Extent {
    std::uint64_t first_row;
    std::uint64_t rows;
  };
  struct TaskRows {
    std::vector<Extent> spilled;
    std::vector<ScopeRow> newest;
  };

  void spill();

  std::unordered_map<Key, TaskRows> tasks_;
  Key last_key_ = 0;
  TaskRows* last_ = nullptr;
  std::size_t held_rows_ = 0;
  std::uint64_t spilled_rows_ = 0;
  std::optional<compact::TraceFile> file_;
};

}  // namespace tare::decode
