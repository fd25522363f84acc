// The JSON document: its context, and each entry of its benchmarks.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>

#include "reports/formats/json_reader.h"
#include "reports/import/gbench/cells.h"
#include "reports/import/gbench/gbench.h"
#include "reports/import/gbench/strict_json.h"
#include "reports/import/gbench/threads.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/strings.h"
#include "tare/metric_table.h"

namespace tare::gbench {
namespace {

std::string text_at(const Json& object, const char* key) {
  const Json& value = object[key];
  return value.is_string() ? value.text() : "";
}

std::optional<double> number_at(const Json& object, const char* key) {
  const Json& value = object[key];
  return value.is_number() ? std::optional(value.number()) : std::nullopt;
}

double ns_per_unit(const Json& json, const std::string& place) {
  const std::string unit = text_at(json, "time_unit");
  if (unit == "ns" || !json.contains("time_unit")) return 1;
  if (unit == "us") return 1e3;
  if (unit == "ms") return 1e6;
  if (unit == "s") return 1e9;
  throw UsageError(fmt::format("{}.time_unit: '{:.20}' is not ns, us, ms or s", place, unit));
}

void name_entry(const Json& json, Entry& entry) {
  entry.benchmark = text_at(json, "name");
  const std::string run_type = text_at(json, "run_type");
  if (run_type == "iteration") return;
  // Old versions write neither "run_type" nor "aggregate_name". Then only the suffix marks an
  // aggregate.
  Strings suffixes{"mean", "median", "stddev", "BigO", "RMS"};
  if (run_type == "aggregate") {
    entry.aggregate = text_at(json, "aggregate_name");
    if (!entry.aggregate->empty()) suffixes = {*entry.aggregate};
  }
  for (const std::string& suffix : suffixes) {
    if (!entry.benchmark.ends_with("_" + suffix)) continue;
    entry.aggregate = suffix;
    entry.benchmark.resize(entry.benchmark.size() - suffix.size() - 1);
    break;
  }
  entry.is_fraction = text_at(json, "aggregate_unit") == "percentage" || entry.aggregate == "cv";
}

void add_figures(const Json& json, const std::string& place, Entry& entry) {
  static const Strings kNoFigures{"family_index", "per_family_instance_index", "repetitions",
                                  "repetition_index", "threads"};
  const double ns = entry.is_fraction ? 1 : ns_per_unit(json, place);
  for (const auto& [key, member] : json.members()) {
    const bool holds_time = key == "real_time" || key == "cpu_time";
    if (!member.is_number() && !member.is_null()) {
      if (!holds_time) continue;
      throw UsageError(
          fmt::format("{}.{}: expected a number, found {}", place, key, member.type_name()));
    }
    // An aggregate's "iterations" are its repetitions.
    if (contains(kNoFigures, key) || (key == "iterations" && entry.aggregate)) continue;
    const double value = member.is_null() ? std::nan("") : member.number();
    if (holds_time) {
      entry.figures.push_back(
          {key == "real_time" ? metrics::kWallNs : metrics::kCpuNs, value * ns});
    } else if (is_time(key)) {
      entry.figures.push_back({"counter_" + key, value});
    } else {
      entry.figures.push_back(
          {key, key.ends_with("_coefficient") && entry.aggregate == "BigO" ? value * ns : value});
    }
  }
}

Entry entry_of(const Json& json, const std::string& place) {
  if (text_at(json, "name").empty()) throw UsageError(place + ": expected an object with a name");
  Entry entry{.instance = {number_at(json, "family_index").value_or(0),
                           number_at(json, "per_family_instance_index").value_or(0)},
              .label = text_at(json, "label"),
              .big_o = text_at(json, "big_o"),
              .threads = number_at(json, "threads").value_or(1)};
  name_entry(json, entry);
  if (json["error_occurred"] == true) {
    entry.status = results::Status::kFailed;
    entry.message = text_at(json, "error_message");
  } else if (json["skipped"] == true) {
    entry.status = results::Status::kSkipped;
    entry.message = text_at(json, "skip_message");
  } else if (!entry.aggregate && number_at(json, "iterations") == 0.0) {
    entry.status = results::Status::kFailed;
    entry.message = "it ran no iterations";
  } else {
    add_figures(json, place, entry);
    std::sort(entry.figures.begin(), entry.figures.end(), [](const auto& left, const auto& right) {
      const auto rank = [](const std::string& name) {
        return std::tuple(name != metrics::kWallNs, name != metrics::kCpuNs,
                          std::string_view(name));
      };
      return rank(left.name) < rank(right.name);
    });
  }
  return entry;
}

// Empty unless the date has an offset, which early versions left out.
std::string date_in_utc(const std::string& date) {
  std::tm time{};
  const char* end = strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S%z", &time);
  if (end == nullptr || *end != '\0') return "";
  const long offset_s = time.tm_gmtoff;
  const std::time_t instant = timegm(&time) - offset_s;
  if (gmtime_r(&instant, &time) == nullptr) return "";
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", time.tm_year + 1900, time.tm_mon + 1,
                     time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
}

void add_caches(const Json& caches, results::Results& results) {
  for (const Json& cache : caches) {
    const std::string type = text_at(cache, "type");
    const char* side = type == "Data" ? "d" : type == "Instruction" ? "i" : "";
    const auto name = fmt::format("l{}{}_cache_bytes", number_at(cache, "level").value_or(0), side);
    const std::optional<double> bytes = number_at(cache, "size");
    if (bytes && results::find(results.machine, name) == nullptr) {
      results.machine.push_back({name, *bytes});
    }
  }
}

// Facts about the machine get the names that tare uses for them. All other keys, including those
// that the user added, become facts about the build.
void add_context(const Json& context, results::Results& results) {
  for (const auto& [key, member] : context.members()) {
    if (key == "caches") add_caches(member, results);
    if (!member.is_scalar() || member.is_null()) continue;
    results::Value value = member.is_string() ? member.text() : member.dump();
    if (member.is_number()) value = member.number();
    if (key == "num_cpus") {
      results.machine.push_back({"cpu_count", value});
    } else if (contains({"host_name", "mhz_per_cpu", "cpu_scaling_enabled"}, key)) {
      results.machine.push_back({key, value});
    } else {
      results.build.push_back({key, value});
    }
  }
  results.command = text_at(context, "executable");
  results.started = date_in_utc(text_at(context, "date"));
}

Json parse_document(std::string_view text, const std::string& origin) {
  const std::string strict = to_strict_json(text, origin);
  try {
    return parse_json(strict, origin);
  } catch (const UsageError& error) {
    throw UsageError(
        error.what(),
        "write the file with --benchmark_out=FILE, so that nothing else is printed into it, and "
        "under LC_ALL=C if the program sets a locale");
  }
}

}  // namespace

bool is_gbench(std::string_view text) {
  if (find_opening(text)) return true;
  text = without_bom(text);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos || text[start] != '{') return false;
  const auto has_key = [text](std::string_view quoted) {
    for (auto at = text.find(quoted); at != std::string_view::npos;
         at = text.find(quoted, at + 1)) {
      if (trim(text.substr(at + quoted.size(), 8)).starts_with(':')) return true;
    }
    return false;
  };
  // tare's own results may hold a key of any name, as a parameter or a metric.
  return has_key(R"("benchmarks")") && !(has_key(R"("cells")") && has_key(R"("format")"));
}

results::Results from_json(std::string_view text, const std::string& origin) {
  Json json = parse_document(text, origin);
  const Json& benchmarks = std::as_const(json)["benchmarks"];
  if (!benchmarks.is_array()) {
    throw UsageError(origin + R"(: not Google Benchmark's JSON: it lacks the list "benchmarks")",
                     "run the program with --benchmark_out=FILE");
  }
  results::Results results;
  add_context(std::as_const(json)["context"], results);
  std::vector<Entry> entries;
  entries.reserve(benchmarks.size());
  for (const Json& entry : benchmarks) {
    entries.push_back(entry_of(entry, fmt::format("{}: benchmarks[{}]", origin, entries.size())));
  }
  json = nullptr;  // Frees the document before the cells are made, which lowers the peak memory.
  results.cells = cells_of(entries);
  // The version goes into the cell too, so that it survives when results of several files are
  // joined.
  const std::string version = library_version(results, {});
  for (results::Cell& cell : results.cells) {
    if (is_threaded(cell) && !version.empty()) cell.params.push_back({kLibraryVersion, version});
  }
  return results;
}

results::Results read(const std::string& path) {
  return from_json(read_file(path, kMostBytes), path);
}

}  // namespace tare::gbench
