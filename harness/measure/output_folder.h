// The folder that a run writes to, and the journal that lets it be resumed.
//
//   results.json             rewritten atomically as cells finish
//   traces/                  the cells' dumps, each moved here before its round is recorded
//   .tare-journal/plan       the run's fingerprint
//   .tare-journal/C.R.json   repetition R of cell C, as a results file; R is "simulated" for
//   Callgrind's .tare-journal/finished   present once the run has ended by itself
//
// Each file appears whole or not at all, so the journal is valid whenever tare is killed.
#pragma once

#include <string>
#include <vector>

#include "harness/measure/summary/summary.h"
#include "runtime/base/owned_fd.h"
#include "runtime/base/paths.h"

namespace tare::measure {

// Every member throws UsageError.
class OutputFolder {
 public:
  // Makes the folder, and locks it against other commands for as long as this object lives.
  explicit OutputFolder(std::string path);

  const std::string& path() const { return path_; }
  std::string results_path() const { return path_from(path_, "results.json"); }
  bool has_journal() const;

  // Sets aside what an earlier run left, and prints notices that say where.
  void set_earlier_results_aside();
  // Likewise, and opens a new journal.
  void start(const std::string& fingerprint);
  // What the journal holds for each of the plan's cells, if the fingerprints agree.
  std::vector<Measurements> resume(const std::string& fingerprint, const Plan& plan);

  // A free path in the journal, for a subject to write its dump to.
  std::string stage_trace() const;
  // Moves that dump to `name`, within the output folder.
  void keep_staged_trace(const std::string& name) const;
  bool has_trace(const std::string& name) const { return path_exists(path_from(path_, name)); }

  void record_round(std::size_t cell, std::size_t round, const launch::Repetition& repetition);
  void record_simulation(std::size_t cell, const launch::Repetition& repetition);
  void record_finished();
  // After this, --resume starts afresh.
  void discard_journal();

 private:
  std::string journal(const std::string& name) const;

  std::string path_;
  OwnedFd lock_;
};

// The first release wrote no key `missing`, so its results don't show that a run was stopped. This
// fills the key in from the journal beside `file`, which `saved` was read from. Throws UsageError.
void add_missing_from_journal(const std::string& file, results::Results& saved);

}  // namespace tare::measure
