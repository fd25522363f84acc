#include "reports/traces/profile/profile.h"

#include <csignal>

#include "harness/cli/command.h"
#include "reports/terminal/progress.h"
#include "runtime/base/errors.h"

namespace tare::cli {
namespace {

Exit profile_calls(const Arguments& arguments) {
  const std::optional<std::string> path = arguments.find("PATH");
  if (!path) {
    throw UsageError("profile needs a kw tracing folder or a compact trace",
                     "see tare profile --help");
  }
  // So that a closed pipe, or a limit on file size, is a write that fails.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  profile::Request request{.input = {.dump = *path,
                                     .since = arguments.find("--since"),
                                     .until = arguments.find("--until"),
                                     .last = arguments.find("--last"),
                                     .json_document = arguments.json},
                           .full = arguments.find("--full") == "true",
                           .summary = arguments.find("--summary") == "true",
                           .folded = arguments.find("--folded") == "true"};
  for (const Arguments::Given& option : arguments.given) {
    if (option.name == "--task") request.input.tasks.push_back(option.value);
  }
  const decode::DecodeResult outcome = profile::profile(request);
  for (const std::string& notice : outcome.notices) reports::print_notice(notice);
  return outcome.damaged ? Exit::kFailed : Exit::kFine;
}

}  // namespace

Command profile_command() {
  return {.name = "profile",
          .summary = "Show the calls in a kw tracing folder, or the scopes in a compact trace",
          .options = {{"PATH", "PATH", "The folder, dump or flight file"},
                      {"--full", "", "Every entry and return, with the time between them"},
                      {"--summary", "", "Each function's own time in nanoseconds, largest first"},
                      {"--folded", "", "Folded stacks, for flame graphs"},
                      {"--task", "LIST", "Only these tasks of a compact trace", true},
                      {"--since", "TIME", "From this UTC time, like 2025-03-01T14:05:09.25Z"},
                      {"--until", "TIME", "Up to this UTC time"},
                      {"--last", "DURATION", "Only this long before the newest event, like 250ms"}},
          .examples =
              "  tare profile --summary ~/.local/share/kw/tracing/2023-10-18_14-42-34\n"
              "  tare profile --full server.trace --last 2ms\n"
              "  tare profile --folded server.trace | flamegraph.pl --countname ns > flame.svg",
          .run = profile_calls};
}

}  // namespace tare::cli
