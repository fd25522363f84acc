#include "reports/traces/profile/profile.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "runtime/base/errors.h"

namespace tare::cli {
namespace {

Exit profile_calls(const Arguments& arguments) {
  const Strings paths = arguments.find_all("PATH");
  if (paths.empty()) {
    throw UsageError("profile needs a kw tracing folder or a compact trace",
                     "see tare profile --help");
  }
  ignore_write_signals();
  profile::Request request{.input = {.paths = paths,
                                     .since = arguments.find("--since"),
                                     .until = arguments.find("--until"),
                                     .last = arguments.find("--last"),
                                     .json_document = arguments.json},
                           .full = arguments.find("--full") == "true",
                           .summary = arguments.find("--summary") == "true",
                           .folded = arguments.find("--folded") == "true"};
  request.input.tasks = arguments.find_all("--task");
  request.input.symbol_folders = arguments.find_all("--symbols");
  return present(profile::profile(request));
}

}  // namespace

Command profile_command() {
  return {.name = "profile",
          .summary = "Show the calls in a kw tracing folder, or the scopes in compact traces",
          .options = {{"PATH", "PATH...",
                       "One kw folder, or any number of dumps, flight files and core dumps", true},
                      {"--full", "", "Every entry and return, with the time between them"},
                      {"--summary", "", "Each function's own time in nanoseconds, largest first"},
                      {"--folded", "", "Folded stacks, for flame graphs"},
                      {"--task", "LIST", "Only these tasks of a compact trace", true},
                      kSince,
                      kUntil,
                      kLast,
                      kSymbols},
          .examples =
              "  tare profile --summary ~/.local/share/kw/tracing/2023-10-18_14-42-34\n"
              "  tare profile --full server.trace --last 2ms\n"
              "  tare profile --folded server.trace | flamegraph.pl --countname ns > flame.svg",
          .run = profile_calls};
}

}  // namespace tare::cli
