#include "reports/traces/decode/decode.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "reports/traces/decode/inputs.h"
#include "reports/traces/decode/notices.h"
#include "reports/traces/decode/selection.h"
#include "reports/traces/decode/writers.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "runtime/base/strings.h"

namespace tare::decode {
namespace {

struct Format {
  const char* name;
  // One of these two writes it, and returns notices.
  Strings (*write_stream)(const Events&, Output&) = nullptr;
  Strings (*write_folder)(const Events&, const std::string& folder) = nullptr;
  const char* file = nullptr;  // The stream's name, in the folder of --out.
  bool is_lines = false;       // It is a line for each event.
  bool is_binary = false;
};

template <TimelineFormat kFormat>
Strings write_timeline_as(const Events& events, Output& output) {
  return write_timeline(events, kFormat, output);
}

constexpr std::array<Format, 6> kFormats{{
    {.name = "text", .write_stream = write_text, .file = "trace.txt", .is_lines = true},
    {.name = "json", .write_stream = write_json_lines, .file = "trace.jsonl", .is_lines = true},
    {.name = "ctf", .write_folder = write_ctf},
    {.name = "kw", .write_folder = write_kw},
    {.name = "perfetto",
     .write_stream = write_timeline_as<TimelineFormat::kJson>,
     .file = "trace.perfetto.json"},
    {.name = "pftrace",
     .write_stream = write_timeline_as<TimelineFormat::kProtobuf>,
     .file = "trace.pftrace",
     .is_binary = true},
}};

const Format& format_of(const Request& request) {
  const std::string name = request.format.value_or("text");
  const auto* format = std::ranges::find(kFormats, name, &Format::name);
  if (format == kFormats.end()) throw unknown_name("--format", "format", name, format_names());
  if (format->is_lines) return *format;
  if (!request.out && format->write_folder != nullptr) {
    throw UsageError("--format " + name + " writes a folder", "name one with --out DIR");
  }
  if (!request.out && request.json_document) {
    throw UsageError("--format " + name + " and --json can't share standard output",
                     "add --out DIR");
  }
  if (!request.out && format->is_binary && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("--format " + name + " is binary, and standard output is a terminal",
                     std::string("add > ") + format->file + ", or --out DIR");
  }
  if (request.group_by) {
    throw UsageError("--format " + name + " can't be grouped, since its readers need its own order",
                     "leave out --group-by, or pick one group with --task, --cpu or --client");
  }
  return *format;
}

compact::Order order_of(const Request& request) {
  if (!request.group_by) return compact::Order::kByTime;
  if (request.group_by == "task") return compact::Order::kByTask;
  if (request.group_by == "cpu") return compact::Order::kByCpu;
  if (request.group_by == "client") return compact::Order::kByClient;
  throw unknown_name("--group-by", "grouping", *request.group_by, {"task", "cpu", "client"});
}

// Returns the path of what it wrote.
std::string write_to_folder(const Events& events, const Format& format, const std::string& folder,
                            Strings& notices) {
  make_folders(folder);
  if (format.write_folder != nullptr) {
    notices = format.write_folder(events, folder);
    return folder;
  }
  Output file(folder, format.file);
  notices = format.write_stream(events, file);
  file.finish();
  return file.name();
}

}  // namespace

Strings format_names() {
  Strings names;
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return names;
}

DecodeResult decode(const Request& request) {
  const Format& format = format_of(request);
  const compact::Order order = order_of(request);
  Filters filters = parse_filters(request);
  if (request.out == "") throw UsageError("--out needs the name of a folder");

  const Inputs inputs = open_traces(request.paths, request.symbol_folders);
  const Events events(inputs.traces, order, std::move(filters));
  DecodeResult result{.notices = inputs.notices, .damaged = inputs.is_damaged()};
  Strings& notices = result.notices;
  try {
    std::optional<std::string> written;
    Strings writer_notices;
    if (request.out) written = write_to_folder(events, format, *request.out, writer_notices);
    Output standard;
    if (request.json_document) {
      write_json_document(events, inputs, written, standard);
    } else if (!written) {
      writer_notices = format.write_stream(events, standard);
    }
    standard.finish();
    for (std::string& sentence : events.unmatched()) notices.push_back(std::move(sentence));
    for (std::size_t trace = 0; trace < inputs.traces.size(); ++trace) {
      add_totals_notices(events, trace, notices);
      add_thread_notices(events, trace, notices);
    }
    notices.insert(notices.end(), writer_notices.begin(), writer_notices.end());
    if (written) notices.push_back("wrote " + *written);
  } catch (const PipeClosed&) {
    notices.clear();
  }
  add_damage_notices(inputs, notices);
  return result;
}

}  // namespace tare::decode
