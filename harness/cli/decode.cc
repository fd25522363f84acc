#include "reports/traces/decode/decode.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/measure/output_folder.h"
#include "runtime/base/errors.h"
#include "tracers/compact/field_format.h"

namespace tare::cli {
namespace {

Exit decode_dump(const Arguments& arguments) {
  const Strings paths = arguments.find_all("DUMP");
  if (paths.empty()) {
    throw UsageError("decode needs a dump, a flight file or a core dump", "see tare decode --help");
  }
  ignore_write_signals();
  // Only a folder that exists already is locked. Locking would create it, and a refused call must
  // leave no folder behind.
  const auto out = arguments.find("--out");
  const std::optional<measure::OutputFolder> lock(out && is_folder(*out) ? out : std::nullopt);
  const decode::DecodeResult result =
      decode::decode({.paths = paths,
                      .format = arguments.find("--format"),
                      .out = out,
                      .group_by = arguments.find("--group-by"),
                      .grep = arguments.find("--grep"),
                      .level = arguments.find("--level"),
                      .since = arguments.find("--since"),
                      .until = arguments.find("--until"),
                      .last = arguments.find("--last"),
                      .tasks = arguments.find_all("--task"),
                      .cpus = arguments.find_all("--cpu"),
                      .clients = arguments.find_all("--client"),
                      .sources = arguments.find_all("--source"),
                      .symbol_folders = arguments.find_all("--symbols"),
                      .json_document = arguments.json});
  return present(result);
}

}  // namespace

Command decode_command() {
  return {
      .name = "decode",
      .summary = "Read compact traces: dumps, flight files of live or dead processes, or cores",
      .options =
          {{"DUMP", "FILE...",
            "A dump, a core dump, or the flight file of a process that is running, has ended or "
            "was "
            "killed. Several are merged by time",
            true},
           {"--format", "NAME",
            "text, json (one event a line), ctf, kw, or a timeline for Perfetto: pftrace "
            "(protobuf) or "
            "perfetto (JSON) (default: text)",
            false, decode::format_names()},
           {"--out", "DIR",
            "Write trace.txt, trace.jsonl, trace.pftrace or trace.perfetto.json there, never "
            "replacing a file. ctf and kw need it, and a folder that is new or empty (default: "
            "standard output)"},
           {"--group-by",
            "KEY",
            "task, cpu or client, by rising ID, with events of no group last, in one trace after "
            "another. Only for text and json (default: merge all by time)",
            false,
            {"task", "cpu", "client"}},
           {"--task", "LIST", "Only the events of these tasks, like 3,17", true},
           {"--cpu", "LIST",
            "Only the events of these CPUs. An event has a task or a CPU, never both, so this adds "
            "to --task",
            true},
           {"--client", "NAME", "Only this client's events; repeatable", true},
           {"--source", "WHERE",
            "Only this event name, FILE or FILE:LINE; leading folders may be left out; repeatable",
            true},
           {"--grep", "TEXT", "Only events whose message contains this plain text"},
           {"--level",
            "NAME",
            "Only events that have this level or a higher one: trace, debug, info, warning, error "
            "or critical",
            false,
            {compact::kLevelNames.begin(), compact::kLevelNames.end()}},
           kSince,
           kUntil,
           kLast,
           kSymbols},
      .examples =
          "  tare decode server.trace --last 2s\n"
          "  tare decode server.trace --group-by client --grep timeout\n"
          "  tare decode server.trace client.trace --format pftrace > timeline.pftrace\n"
          "  tare decode core --level warning\n"
          "  tare decode server.trace --format ctf --out ctf && babeltrace2 ctf",
      .run = decode_dump};
}

}  // namespace tare::cli
