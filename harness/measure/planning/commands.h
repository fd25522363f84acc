// Makes subjects of a selection's commands, one for each command and collector. They all run
// tare-command (harness/command/invocation.h).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/command/invocation.h"
#include "harness/launch/registry.h"
#include "harness/measure/planning/request.h"

namespace tare::measure {

struct CommandSubject {
  launch::Subject subject;  // Its one workload has the command's name.
  command::Invocation invocation;
  std::string setup;  // tare runs these two itself: see repetition/setups.h.
  std::string cleanup;
  Strings programs;  // The files that its command runs, as far as its words show.

  const launch::WorkloadDescription& workload() const {
    return subject.description()->workloads.front();
  }
};

// The names and texts of the commands. One with no name gets its program's, or else its whole text.
// Throws UsageError for a name that is given twice.
std::vector<command::NamedCommand> named_commands(const NameList& commands);

// By command, and then by collector. `given` has no defaults yet. Throws UsageError.
std::vector<std::vector<std::shared_ptr<const CommandSubject>>> command_subjects(
    const Selection& given);

// Throws UsageError if a selection with no command has an option that only commands take.
void refuse_options_of_commands(const Selection& given);

}  // namespace tare::measure
