#pragma once

#include <memory>
#include <vector>

#include "harness/subject/arguments.h"
#include "harness/subject/cell_result.h"
#include "harness/subject/definition.h"

namespace tare::subject {

// The workload's own parameters, and those that tare adds to it.
std::vector<Parameter> parameters_of(const WorkloadEntry& workload);

// The workloads that the arguments ask for. Throws UsageError for an unknown workload or sink, or a
// parameter that none of them has.
std::vector<const WorkloadEntry*> chosen_workloads(const Definition& definition,
                                                   const Arguments& arguments);

// One workload with its parameters and input read, ready to run once. Everything here may throw
// UsageError.
class Cell {
 public:
  Cell(const Definition& definition, const WorkloadEntry& workload, const Arguments& arguments);

  // Has the plug-ins check their parameters, and returns an estimate of the peak memory in bytes.
  std::uint64_t validate() const;
  // Why tare must skip the cell, or empty.
  std::string skip_reason() const;

  CellResult run();

 private:
  const Definition& definition_;
  Settings settings_;
  TracerConfig tracer_;
  std::vector<counters::Encoding> counters_;
  std::unique_ptr<AnySink> sink_;
  std::unique_ptr<AnyWorkload> workload_;
  CollectorConfig collector_;
  std::string trace_path_;
};

}  // namespace tare::subject
