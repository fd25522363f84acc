#include "harness/measure/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "harness/measure/fingerprint.h"
#include "harness/measure/planning/kept_traces.h"
#include "reports/terminal/progress.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::measure {
namespace {

constexpr std::size_t kLargestFingerprintBytes = 64 * kMiB;

std::string journal_entry(const std::string& folder, const std::string& name) {
  return path_from(folder, ".tare-journal/" + name);
}

bool has_unfinished_run(const std::string& folder) {
  return path_exists(journal_entry(folder, "plan")) &&
         !path_exists(journal_entry(folder, "finished"));
}

std::string round_entry(std::size_t cell, std::size_t round) {
  return fmt::format("{}.{}.json", cell, round);
}
std::string simulation_entry(std::size_t cell) { return fmt::format("{}.simulated.json", cell); }

void write_entry(const std::string& path, launch::Repetition repetition) {
  repetition.name = "repetition";
  results::write({.cells = {std::move(repetition)}}, path);
}

std::optional<launch::Repetition> read_entry(const std::string& path) {
  if (!path_exists(path)) return std::nullopt;
  results::Results entry = results::read(path);
  if (entry.cells.size() != 1)
    throw UsageError(path + ": this is not a journal entry", "remove it");
  return std::move(entry.cells[0]);
}

}  // namespace

OutputFolder::OutputFolder(std::string path) : path_(std::move(path)) {
  make_folders(path_);
  lock_ = OwnedFd(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock_.get() < 0 || access(path_.c_str(), W_OK) != 0) {
    throw UsageError(fmt::format("{}: cannot write there: {}", path_, std::strerror(errno)),
                     "choose another folder with --out");
  }
  // Any other error means a file system without locks, which is no reason to refuse.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw UsageError(path_ + ": another tare is writing to this folder",
                     "wait for it, or choose another folder with --out");
  }
}

bool OutputFolder::has_journal() const { return path_exists(journal("plan")); }

std::string OutputFolder::journal(const std::string& name) const {
  return journal_entry(path_, name);
}

void OutputFolder::set_earlier_results_aside() {
  const std::string journal_folder = folder_of(journal("plan"));
  if (has_unfinished_run(path_)) {
    const std::string aside = journal_folder + ".previous";
    remove_tree(aside);
    move_path(journal_folder, aside);
    reports::print_notice("an unfinished run was not resumed; its journal is now " + aside);
  } else {
    discard_journal();
  }
  if (path_exists(results_path())) {
    const std::string previous = path_from(path_, "results.previous.json");
    for (unsigned number = 1; path_exists(previous); ++number) {
      const std::string older = path_from(path_, fmt::format("results.previous.{}.json", number));
      if (!path_exists(older)) move_path(previous, older);
    }
    set_traces_aside(path_);
    move_path(results_path(), previous);
    remove_tree(path_from(path_, "report.html"));  // It would be mistaken for the new report.
    reports::print_notice("the earlier results are kept as " + previous);
  }
}

void OutputFolder::start(const std::string& fingerprint) {
  set_earlier_results_aside();
  make_folders(folder_of(journal("plan")));
  write_file_atomically(journal("plan"), fingerprint);
}

std::vector<Measurements> OutputFolder::resume(const std::string& fingerprint, const Plan& plan) {
  const std::string difference =
      fingerprint_difference(read_file(journal("plan"), kLargestFingerprintBytes), fingerprint);
  if (!difference.empty()) {
    throw UsageError(fmt::format("cannot resume the run in {}: {}", path_, difference),
                     "repeat that run's command, or leave out --resume to start again");
  }
  remove_tree(journal("finished"));  // It may get more rounds.
  std::vector<Measurements> measured(plan.cells.size());
  for (std::size_t cell = 0; cell < measured.size(); ++cell) {
    std::vector<launch::Repetition>& rounds = measured[cell].rounds;
    while (auto round = read_entry(journal(round_entry(cell, rounds.size()))))
      rounds.push_back(std::move(*round));
    measured[cell].simulation = read_entry(journal(simulation_entry(cell)));
  }
  return measured;
}

std::string OutputFolder::stage_trace() const {
  remove_tree(journal("staged"));  // A kill may have left part of a dump.
  make_folders(journal("staged"));
  return absolute_path(journal("staged/trace"));
}

void OutputFolder::keep_staged_trace(const std::string& name) const {
  make_folders(folder_of(path_from(path_, name)));
  move_path(journal("staged/trace"), path_from(path_, name));
}

void OutputFolder::record_round(std::size_t cell, std::size_t round,
                                const launch::Repetition& repetition) {
  write_entry(journal(round_entry(cell, round)), repetition);
}

void OutputFolder::record_simulation(std::size_t cell, const launch::Repetition& repetition) {
  write_entry(journal(simulation_entry(cell)), repetition);
}

void OutputFolder::record_finished() { write_file_atomically(journal("finished"), ""); }

void OutputFolder::discard_journal() {
  remove_tree(journal("plan"));  // First: without it, a partly removed journal counts as absent.
  remove_tree(folder_of(journal("plan")));
}

void add_missing_from_journal(const std::string& file, results::Results& saved) {
  const std::string folder = folder_of(file);
  if (std::filesystem::path(file).filename() != "results.json" || !saved.missing.empty() ||
      !has_unfinished_run(folder)) {
    return;
  }
  const std::string plan = read_file(journal_entry(folder, "plan"), kLargestFingerprintBytes);
  for (const std::string& name : cells_planned_in(plan)) {
    if (results::find(saved.cells, name) != nullptr) continue;
    saved.missing.push_back({name, results::kNotFinished});
  }
}

}  // namespace tare::measure
