#include "harness/measure/repetition/preflight.h"

#include <fmt/core.h>

#include "harness/measure/repetition/checks.h"
#include "runtime/base/paths.h"
#include "runtime/base/units.h"

namespace tare::measure {
namespace {

void require_input_and_tools(const PlannedCell& planned) {
  if (!planned.cell.input.empty() && is_stream(planned.cell.input)) {
    throw UsageError(
        fmt::format("{}: a pipe or a device can't be the input, as every repetition reads it again",
                    planned.cell.input),
        "save it to a file first");
  }
  if (planned.simulate == Simulate::kAlways && find_program("valgrind").empty()) {
    throw UsageError("--simulate needs valgrind, which is not on PATH", "apt install valgrind");
  }
}

}  // namespace

void skip_if_too_large(results::Cell& cell, std::uint64_t needed_bytes,
                       std::optional<std::uint64_t> available_bytes) {
  if (!available_bytes || needed_bytes <= *available_bytes) return;
  cell.status = results::Status::kSkipped;
  cell.reason = fmt::format("it needs about {} of memory, and {} is available",
                            format_bytes(needed_bytes), format_bytes(*available_bytes));
}

std::vector<std::uint64_t> preflight(Plan& plan, const Launcher& launcher) {
  for (const PlannedCell& planned : plan.cells) require_input_and_tools(planned);
  std::vector<std::uint64_t> memory_bytes(plan.cells.size());
  for (std::size_t index = 0; index < plan.cells.size(); ++index) {
    PlannedCell& planned = plan.cells[index];
    if (planned.cell.status != results::Status::kOk) continue;
    const Launcher::Validation validation = launcher.validate(planned);
    memory_bytes[index] = validation.memory_bytes;
    for (const std::string& notice : validation.notices) add_once(plan.notices, notice);
    if (validation.refusal && planned.asked_for) throw UsageError(*validation.refusal);
    const std::string skip = validation.refusal ? validation.refusal->what() : validation.skip;
    if (validation.refusal || !skip.empty()) {
      discard_figures(planned.cell, results::Status::kSkipped, skip);
    } else if (!validation.fault.empty()) {
      discard_figures(planned.cell, results::Status::kFailed, validation.fault);
    }
  }
  return memory_bytes;
}

}  // namespace tare::measure
