#include "reports/decode/decode.h"

#include <fmt/core.h>

#include "reports/decode/selection.h"
#include "reports/decode/times.h"
#include "reports/decode/words.h"
#include "reports/decode/writers.h"
#include "runtime/base/errors.h"

namespace tare::decode {
namespace {

enum class Format : std::uint8_t { kText, kJson, kCtf };

Format format_of(const Request& request) {
  const std::string name = request.format.value_or("text");
  if (name == "text") return Format::kText;
  if (name == "json") return Format::kJson;
  if (name != "ctf") {
    throw UsageError("--format: there is no format '" + name + "'", "choose from: text, json, ctf");
  }
  if (!request.out) throw UsageError("--format ctf writes a folder", "name one with --out DIR");
  if (request.group_by) {
    throw UsageError("--format ctf can't be grouped, since its readers merge events by time",
                     "leave out --group-by, or pick one group with --task, --cpu or --client");
  }
  return Format::kCtf;
}

compact::Order order_of(const Request& request) {
  if (!request.group_by) return compact::Order::kByTime;
  if (request.group_by == "task") return compact::Order::kByTask;
  if (request.group_by == "cpu") return compact::Order::kByCpu;
  if (request.group_by == "client") return compact::Order::kByClient;
  throw UsageError("--group-by: there is no grouping '" + *request.group_by + "'",
                   "choose from: task, cpu, client");
}

// Returns the path of what it wrote.
std::string write_to_folder(const Events& events, Format format, const std::string& folder) {
  make_folders(folder);
  if (format == Format::kCtf) {
    write_ctf(events, folder);
    return folder;
  }
  Output file(folder, format == Format::kText ? "trace.txt" : "trace.jsonl");
  format == Format::kText ? write_text(events, file) : write_json_lines(events, file);
  file.finish();
  return file.name();
}

void add_summary(const Events& events, std::vector<std::string>& notices) {
  const compact::TraceInfo& info = events.reader().info();
  const compact::Totals& totals = events.reader().totals();
  notices.push_back(fmt::format("module '{}' of process {} ({}{})", escaped(info.module), info.pid,
                                name_of(info.origin), info.frozen ? ", frozen" : ""));
  notices.push_back(fmt::format("events: {} readable, {} aged out, {} lost; {} written",
                                totals.readable_events, totals.aged_out_events, totals.lost_events,
                                events.visited()));
  if (totals.complete_since_utc_ns != 0) {
    notices.push_back(
        fmt::format("none aged out after {}", UtcFormatter()(totals.complete_since_utc_ns)));
  }
}

}  // namespace

Outcome decode(const Request& request) {
  const Format format = format_of(request);
  const compact::Order order = order_of(request);
  Filters filters = parse_filters(request);
  if (request.out == "") throw UsageError("--out needs the name of a folder");

  const compact::Reader reader(request.dump);
  const Events events(reader, order, std::move(filters));
  const compact::Totals& totals = reader.totals();
  Outcome outcome{.notices = events.unmatched(), .damaged = !totals.damage.empty()};
  try {
    std::optional<std::string> written;
    if (request.out) written = write_to_folder(events, format, *request.out);
    Output standard;
    if (request.json_document) {
      write_json_document(events, written, standard);
    } else if (!written) {
      format == Format::kText ? write_text(events, standard) : write_json_lines(events, standard);
    }
    standard.finish();
    add_summary(events, outcome.notices);
    if (written) outcome.notices.push_back("wrote " + *written);
  } catch (const PipeClosed&) {
    outcome.notices.clear();
  }
  if (outcome.damaged) {
    outcome.notices.push_back(fmt::format("{} is damaged: {} page(s) intact, {} lost", request.dump,
                                          totals.intact_pages, totals.damaged_pages));
    outcome.notices.insert(outcome.notices.end(), totals.damage.begin(), totals.damage.end());
  }
  return outcome;
}

}  // namespace tare::decode
