#include "reports/traces/decode/decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/selection.h"
#include "reports/traces/decode/times.h"
#include "reports/traces/decode/writers.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"

namespace tare::decode {
namespace {

enum class Format : std::uint8_t { kText, kJson, kCtf, kKw, kPerfetto };
constexpr std::array<std::string_view, 5> kFormatNames{"text", "json", "ctf", "kw", "perfetto"};

Format format_of(const Request& request) {
  const std::string name = request.format.value_or("text");
  const auto* found = std::ranges::find(kFormatNames, name);
  if (found == kFormatNames.end()) {
    throw unknown_name("--format", "format", name, {kFormatNames.begin(), kFormatNames.end()});
  }
  const auto format = static_cast<Format>(found - kFormatNames.begin());
  if (format == Format::kText || format == Format::kJson) return format;
  if (!request.out && format != Format::kPerfetto) {
    throw UsageError("--format " + name + " writes a folder", "name one with --out DIR");
  }
  if (!request.out && request.json_document) {
    throw UsageError("--format perfetto and --json can't share standard output", "add --out DIR");
  }
  if (request.group_by) {
    throw UsageError("--format " + name + " can't be grouped, since its readers need its own order",
                     "leave out --group-by, or pick one group with --task, --cpu or --client");
  }
  return format;
}

compact::Order order_of(const Request& request) {
  if (!request.group_by) return compact::Order::kByTime;
  if (request.group_by == "task") return compact::Order::kByTask;
  if (request.group_by == "cpu") return compact::Order::kByCpu;
  if (request.group_by == "client") return compact::Order::kByClient;
  throw unknown_name("--group-by", "grouping", *request.group_by, {"task", "cpu", "client"});
}

void write_stream(const Events& events, Format format, Output& output,
                  std::vector<std::string>& notices) {
  if (format == Format::kText) write_text(events, output);
  if (format == Format::kJson) write_json_lines(events, output);
  if (format == Format::kPerfetto) notices = write_perfetto(events, output);
}

// Returns the path of what it wrote.
std::string write_to_folder(const Events& events, Format format, const std::string& folder,
                            std::vector<std::string>& notices) {
  make_folders(folder);
  if (format == Format::kCtf) write_ctf(events, folder);
  if (format == Format::kKw) notices = write_kw(events, folder);
  if (format == Format::kCtf || format == Format::kKw) return folder;
  Output file(folder, format == Format::kText   ? "trace.txt"
                      : format == Format::kJson ? "trace.jsonl"
                                                : "trace.perfetto.json");
  write_stream(events, format, file, notices);
  file.finish();
  return file.name();
}

void add_totals_notices(const Events& events, std::vector<std::string>& notices) {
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

void add_count_notice(std::uint64_t count, std::string_view what,
                      std::vector<std::string>& notices) {
  if (count != 0) notices.push_back(fmt::format("{} {}", count, what));
}

void add_damage_notices(const std::string& path, const compact::Totals& totals,
                        std::vector<std::string>& notices) {
  if (totals.damage.empty()) return;
  notices.push_back(fmt::format("{} is damaged: {} page(s) intact, {} lost", path,
                                totals.intact_pages, totals.damaged_pages));
  notices.insert(notices.end(), totals.damage.begin(), totals.damage.end());
}

DecodeResult decode(const Request& request) {
  const Format format = format_of(request);
  const compact::Order order = order_of(request);
  Filters filters = parse_filters(request);
  if (request.out == "") throw UsageError("--out needs the name of a folder");

  const compact::Reader reader(request.dump);
  const Events events(reader, order, std::move(filters));
  const compact::Totals& totals = reader.totals();
  DecodeResult result{.notices = events.unmatched(), .damaged = !totals.damage.empty()};
  try {
    std::optional<std::string> written;
    std::vector<std::string> writer_notices;
    if (request.out) written = write_to_folder(events, format, *request.out, writer_notices);
    Output standard;
    if (request.json_document) {
      write_json_document(events, written, standard);
    } else if (!written) {
      write_stream(events, format, standard, writer_notices);
    }
    standard.finish();
    add_totals_notices(events, result.notices);
    result.notices.insert(result.notices.end(), writer_notices.begin(), writer_notices.end());
    if (written) result.notices.push_back("wrote " + *written);
  } catch (const PipeClosed&) {
    result.notices.clear();
  }
  add_damage_notices(request.dump, totals, result.notices);
  return result;
}

}  // namespace tare::decode
