#include "harness/gate/output/gate_result.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness/gate/output/formats.h"
#include "reports/terminal/progress.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"

namespace tare::gate {
namespace {

constexpr const char* kNothingGated = "no figure could be gated";

// A summary that can't be written costs a notice, not the verdict.
void append_step_summary(const GateResult& outcome) {
  const char* path = std::getenv("GITHUB_STEP_SUMMARY");
  if (path == nullptr || *path == '\0') return;
  const std::string text = '\n' + outcome_markdown(outcome);
  std::FILE* file = std::fopen(path, "ae");
  const bool written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    reports::print_notice(std::string("could not append to GITHUB_STEP_SUMMARY, ") + path);
  }
}

void write_outcome(const GateResult& outcome, const std::string& folder) {
  make_folders(folder);
  const auto write = [&](const char* name, const std::string& text) {
    const std::string path = path_from(folder, name);
    if (!text.empty()) return write_file_atomically(path, text);
    // An earlier gate's figures must not be taken for this one's.
    if (unlink(path.c_str()) != 0 && errno != ENOENT) {
      throw UsageError(path + ": cannot remove it: " + std::strerror(errno));
    }
  };
  write("junit.xml", outcome_junit(outcome));
  write("summary.md", outcome_markdown(outcome));
  write("bencher.json", bencher_json(outcome, 0));
  write("bencher-v1.json", bencher_json(outcome, 1));
  write("benchmark-smaller.json", action_benchmark_json(outcome, Better::kLower));
  write("benchmark-bigger.json", action_benchmark_json(outcome, Better::kHigher));
  write("gate.json", outcome_json(outcome));
}

}  // namespace

bool says_nothing_was_gated(const Row& row) { return row.notes == Strings{kNothingGated}; }

Published publish(GateResult outcome, const std::optional<std::string>& folder, bool as_json) {
  // Conformance says nothing of performance, so it can't pass a gate alone.
  const auto decides = [](const Row& row) {
    return row.kind != Kind::kShown &&
           (row.kind != Kind::kConformance || row.verdict != Verdict::kPass);
  };
  if (std::none_of(outcome.rows.begin(), outcome.rows.end(), decides)) {
    outcome.rows.push_back({.name = "(all)",
                            .metric = "presence",
                            .kind = Kind::kPresence,
                            .verdict = Verdict::kInconclusive,
                            .notes = {kNothingGated}});
  }
  if (folder) write_outcome(outcome, *folder);
  append_step_summary(outcome);
  return {.text = as_json ? outcome_json(outcome) : outcome_table(outcome),
          .exit_code = exit_code(worst_of(outcome.rows), outcome.on_inconclusive)};
}

}  // namespace tare::gate
