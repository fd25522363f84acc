#include "reports/traces/decode/row_spool.h"

#include <algorithm>

namespace tare::decode {

std::vector<RowSpool::Key> RowSpool::keys() const {
  std::vector<Key> all;
  all.reserve(tasks_.size());
  for (const auto& [key, task] : tasks_) all.push_back(key);
  return all;
}

void RowSpool::spill() {
  if (!file_) file_ = compact::TraceFile::temporary("the calls");
  for (auto& [key, task] : tasks_) {
    const std::size_t rows = task.newest.size();
    if (rows != 0) {
      file_->append(task.newest.data(), rows * sizeof(ScopeRow));
      task.spilled.push_back({spilled_rows_, rows});
      spilled_rows_ += rows;
    }
    // A task keeps its room only while it uses it.
    if (task.newest.capacity() > 2 * rows) task.newest = std::vector<ScopeRow>();
    task.newest.clear();
  }
  held_rows_ = 0;
}

void RowSpool::read(Key key, FunctionRef<void(std::span<const ScopeRow>)> visit) const {
  const auto found = tasks_.find(key);
  if (found == tasks_.end()) return;
  std::vector<ScopeRow> block;
  for (const Extent& extent : found->second.spilled) {
    for (std::uint64_t done = 0; done < extent.rows; done += block.size()) {
      block.resize(std::min<std::uint64_t>(kBlockRows, extent.rows - done));
      file_->read((extent.first_row + done) * sizeof(ScopeRow), block.data(),
                  block.size() * sizeof(ScopeRow));
      visit(block);
    }
  }
  visit(found->second.newest);
}

}  // namespace tare::decode
