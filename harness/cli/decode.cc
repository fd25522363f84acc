#include "reports/traces/decode/decode.h"

#include <csignal>

#include "harness/cli/command.h"
#include "harness/measure/output_folder.h"
#include "reports/terminal/progress.h"
#include "runtime/base/errors.h"

namespace tare::cli {
namespace {

std::vector<std::string> values_of(const Arguments& arguments, std::string_view name) {
  std::vector<std::string> values;
  for (const Arguments::Given& option : arguments.given) {
    if (option.name == name) values.push_back(option.value);
  }
  return values;
}

Exit decode_dump(const Arguments& arguments) {
  const std::optional<std::string> dump = arguments.find("DUMP");
  if (!dump) throw UsageError("decode needs a dump or a flight file", "see tare decode --help");
  // So that a closed pipe, or a limit on file size, is a write that fails.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A folder that decode makes itself has no other writer, and a refusal must leave none behind.
  const auto out = arguments.find("--out");
  const std::optional<measure::OutputFolder> held(out && is_folder(*out) ? out : std::nullopt);
  const decode::DecodeResult outcome = decode::decode({.dump = *dump,
                                                       .format = arguments.find("--format"),
                                                       .out = out,
                                                       .group_by = arguments.find("--group-by"),
                                                       .grep = arguments.find("--grep"),
                                                       .since = arguments.find("--since"),
                                                       .until = arguments.find("--until"),
                                                       .last = arguments.find("--last"),
                                                       .tasks = values_of(arguments, "--task"),
                                                       .cpus = values_of(arguments, "--cpu"),
                                                       .clients = values_of(arguments, "--client"),
                                                       .sources = values_of(arguments, "--source"),
                                                       .json_document = arguments.json});
  for (const std::string& notice : outcome.notices) reports::print_notice(notice);
  return outcome.damaged ? Exit::kFailed : Exit::kFine;
}

}  // namespace

Command decode_command() {
  return {.name = "decode",
          .summary = "Read a compact trace: a dump, or the flight file of a live or dead process",
          .options = {{"DUMP", "FILE", "The dump or flight file"},
                      {"--format",
                       "NAME",
                       "text (the default), json (one event a line), ctf, kw or perfetto",
                       false,
                       {"text", "json", "ctf", "kw", "perfetto"}},
                      {"--out", "DIR", "Write there, not to standard output; ctf and kw need it"},
                      {"--group-by",
                       "KEY",
                       "task, cpu or client (default: merge by time)",
                       false,
                       {"task", "cpu", "client"}},
                      {"--task", "LIST", "Only the events of these tasks", true},
                      {"--cpu", "LIST", "Only the events of these CPUs", true},
                      {"--client", "NAME", "Only this client's events; repeatable", true},
                      {"--source", "WHERE", "Only this FILE, FILE:LINE or event name; repeatable",
                       true},
                      {"--grep", "TEXT", "Only events whose message contains this text"},
                      {"--since", "TIME", "From this UTC time, like 2025-03-01T14:05:09.25Z"},
                      {"--until", "TIME", "Up to this UTC time"},
                      {"--last", "DURATION", "Only this long before the newest event, like 250ms"}},
          .examples =
              "  tare decode server.trace --last 2s\n"
              "  tare decode server.trace --group-by client --grep timeout\n"
              "  tare decode server.trace --format perfetto > timeline.json\n"
              "  tare decode server.trace --format ctf --out ctf && babeltrace2 ctf",
          .run = decode_dump};
}

}  // namespace tare::cli
