#include "harness/measure/repetition/setups.h"

#include <exception>
#include <utility>

#include "harness/launch/process.h"
#include "reports/terminal/progress.h"

namespace tare::measure {
namespace {

// Only the values that the text uses are passed, so that equal commands have equal words.
Strings words_for(const std::string& text, const PlannedCell& cell) {
  if (text.empty()) return {};
  command::Values values = cell.cell.params;
  std::erase_if(values,
                [&](const auto& value) { return !command::has_placeholder(text, value.name); });
  return command::process_words(text, values);
}

}  // namespace

Setups::~Setups() {
  try {
    leave();
  } catch (const std::exception& error) {
    reports::print_notice(located("--cleanup", error.what()));
  }
}

std::string Setups::enter(const PlannedCell& cell) {
  if (!cell.users_command) return {};
  InForce wanted{words_for(cell.users_command->setup, cell),
                 words_for(cell.users_command->cleanup, cell), cell.timeout_s};
  if (in_force_ && in_force_->setup == wanted.setup && in_force_->cleanup == wanted.cleanup) {
    return in_force_->failure;
  }
  leave();
  InForce& entered = in_force_.emplace(std::move(wanted));
  if (entered.setup.empty()) return {};
  const launch::LaunchResult ended =
      launch::run_process({entered.setup, entered.timeout_s}, ScratchFolder());
  if (ended.exit_code != 0) entered.failure = ended.message("the command of --setup");
  return entered.failure;
}

// run_process() would refuse to start it after an interruption, or past the deadline.
void Setups::leave() {
  const std::optional<InForce> left = std::exchange(in_force_, std::nullopt);
  // After a failed setup, what the cleanup removes may be the user's own.
  if (!left || left->cleanup.empty() || !left->failure.empty()) return;
  const ProgramResult ended = run_program(left->cleanup, {.leads_group = true}, left->timeout_s);
  if (ended.status.code == 0) return;
  reports::print_notice(launch::LaunchResult{.how = launch::how_it_exited(ended.status),
                                             .errors = without_controls(trim(ended.errors))}
                            .message("the command of --cleanup"));
}

}  // namespace tare::measure
