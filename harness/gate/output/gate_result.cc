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

// If the summary can't be written, this prints a notice and the verdict stands.
void append_step_summary(const GateResult& result) {
  const char* path = std::getenv("GITHUB_STEP_SUMMARY");
  if (path == nullptr || *path == '\0') return;
  const std::string text = '\n' + gate_markdown(result);
  std::FILE* file = std::fopen(path, "ae");
  const bool written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    reports::print_notice(std::string("could not append to GITHUB_STEP_SUMMARY, ") + path);
  }
}

void write_gate_files(const GateResult& result, const std::string& folder) {
  make_folders(folder);
  const auto write = [&](const char* name, const std::string& text) {
    const std::string path = path_from(folder, name);
    if (!text.empty()) return write_file_atomically(path, text);
    // An earlier gate's figures must not be taken for this one's.
    if (unlink(path.c_str()) != 0 && errno != ENOENT) {
      throw UsageError(path + ": cannot remove it: " + std::strerror(errno));
    }
  };
  write("junit.xml", gate_junit(result));
  write("summary.md", gate_markdown(result));
  write("bencher.json", bencher_json(result, 0));
  write("bencher-v1.json", bencher_json(result, 1));
  write("benchmark-smaller.json", action_benchmark_json(result, Better::kLower));
  write("benchmark-bigger.json", action_benchmark_json(result, Better::kHigher));
  write("gate.json", gate_json(result));
}

}  // namespace

bool says_nothing_was_gated(const Row& row) { return row.notes == Strings{kNothingGated}; }

Published publish(GateResult result, const std::optional<std::string>& folder, bool as_json) {
  // Conformance says nothing of performance, so it can't pass a gate alone.
  const auto decides = [](const Row& row) {
    return row.kind != Kind::kShown &&
           (row.kind != Kind::kConformance || row.verdict != Verdict::kPass);
  };
  if (std::ranges::none_of(result.rows, decides)) {
    result.rows.push_back(unmeasured_row("(all)", kNothingGated));
  }
  if (folder) write_gate_files(result, *folder);
  append_step_summary(result);
  return {.text = as_json ? gate_json(result) : gate_table(result),
          .exit_code = exit_code(worst_of(result.rows), result.on_inconclusive)};
}

}  // namespace tare::gate
