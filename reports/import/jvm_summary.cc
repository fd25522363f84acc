#include "reports/import/jvm_summary.h"

namespace tare::import {

void JvmSummary::name_collector(std::string_view collector) {
  add_once(named_collectors_, std::string(collector));
}

void JvmSummary::begin(LoggedPause& pause) {
  if (processes_ == 0) processes_ = 1;  // The log lacks this process's start.
  if (pause.used_bytes) ++pauses_with_heap_;
  pauses_.begin(pause);
}

Strings JvmSummary::describe(results::Cell& cell) const {
  cell.checks.push_back({"pauses_with_heap", pauses_with_heap_});
  pauses_.describe(cell);
  cell.collector = "jvm";
  if (named_collectors_.size() > 1) {
    return {"its figures mix the pauses of " + join(named_collectors_)};
  }
  if (!inferred_collector_.empty()) cell.collector = inferred_collector_;
  if (!named_collectors_.empty()) cell.collector = named_collectors_.front();
  return notice_of_processes(processes_);
}

}  // namespace tare::import
