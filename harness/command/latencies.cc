#include "harness/command/latencies.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>

#include "harness/command/invocation.h"
#include "reports/formats/text.h"
#include "reports/import/line_reader.h"
#include "reports/import/pause_tally.h"
#include "reports/model/amounts.h"
#include "runtime/base/integers.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::command {
namespace {

constexpr double kLongestLatencyNs = 1e17;

constexpr auto kLatencyPercentiles =
    std::to_array<std::pair<const MetricInfo*, std::uint64_t>>({{&metrics::kLatencyP50Ns, 500},
                                                                {&metrics::kLatencyP99Ns, 990},
                                                                {&metrics::kLatencyP999Ns, 999},
                                                                {&metrics::kLatencyMaxNs, 1000}});

// wrk's "m" is minutes.
std::optional<double> wrk_time_ns(const std::string& word) {
  if (const auto minutes = number_before(word, "m")) return *minutes * 60e9;
  const std::optional<Amount> time = amount_in(word);
  return time && time->unit == "ns" ? std::optional(time->value) : std::nullopt;
}

struct WrkReport {
  std::optional<std::uint64_t> requests;
  std::uint64_t socket_errors = 0;
  std::uint64_t bad_responses = 0;
  std::map<std::uint64_t, double> latencies_ns;  // By thousandth.
};

// wrk2 may go on to print percentiles without its correction, so the first of each counts.
void read_wrk_line(const std::string& line, WrkReport& report) {
  const Strings words = split_words(line);
  if (words.size() > 3 && words[1] == "requests" && words[2] == "in") {
    report.requests = parse_integer(words[0]);
  } else if (words.size() == 5 && words[0] == "Latency") {
    if (const auto ns = wrk_time_ns(words[3])) report.latencies_ns.try_emplace(1000, *ns);
  } else if (const auto percent = words.size() == 2 ? number_before(words[0], "%") : std::nullopt) {
    if (const auto ns = wrk_time_ns(words[1]); ns && (*percent <= 99.9 || *percent == 100)) {
      report.latencies_ns.try_emplace(static_cast<std::uint64_t>(std::round(10 * *percent)), *ns);
    }
  } else if (line.starts_with("Socket errors:")) {
    for (const std::string& word : words) {
      report.socket_errors += parse_integer(word.substr(0, word.find(','))).value_or(0);
    }
  } else if (line.starts_with("Non-2xx or 3xx responses:")) {
    report.bad_responses = parse_integer(words.back()).value_or(0);
  }
}

}  // namespace

void add_wrk_figures(std::string_view output, results::Cell& cell) {
  if (output.find("Requests/sec:") == std::string_view::npos) return;
  WrkReport report;
  for (const std::string& line : split(output, '\n')) read_wrk_line(line, report);
  if (!report.requests) return;
  if (*report.requests <= report.bad_responses) {
    throw Failure(fmt::format("no request succeeded: wrk counted {} with an error's status, and {}",
                              reports::count_of(report.bad_responses, "response"),
                              reports::count_of(report.socket_errors, "socket error")));
  }
  for (const auto& [row, per_mille] : kLatencyPercentiles) {
    const auto found = report.latencies_ns.find(per_mille);
    Metric& metric = cell.metrics.emplace_back(
        found != report.latencies_ns.end() ? row->of(found->second)
        : per_mille == 999                 ? row->missing("wrk doesn't print this percentile")
                                           : row->missing("wrk prints it only with --latency"));
    metric.count = *report.requests;
  }
  cell.metrics.push_back(metrics::kOperations.of(*report.requests));
  cell.metrics.push_back(metrics::kRequestErrors.of(report.socket_errors + report.bad_responses));
}

void add_latency_file(const std::string& path, results::Cell& cell) {
  import::ValueCounts latencies;
  import::LineReader lines(path);
  while (const auto raw = lines.next()) {
    const std::string_view line = trim(*raw);
    if (line.empty() || line.starts_with('#')) continue;
    const Amount time = parse_integer(line) ? Amount{parse_number(line).value_or(0), "ns"}
                                            : amount_in(line).value_or(Amount{});
    if (time.unit != "ns" || time.value > kLongestLatencyNs) {
      throw Failure(
          fmt::format("line {} of the file of latencies is '{}', which is neither a time "
                      "with its unit, like 0.004s or 4ms, nor whole nanoseconds",
                      lines.line_number(), reports::elide(line, 40)));
    }
    latencies.add(static_cast<std::uint64_t>(std::round(time.value)));
  }
  if (latencies.total() == 0) throw Failure("the file of latencies is empty");
  for (const auto& [row, per_mille] : kLatencyPercentiles) {
    cell.metrics.emplace_back(row->of(latencies.percentile(per_mille))).count = latencies.total();
  }
  cell.metrics.push_back(metrics::kOperations.of(latencies.total()));
  cell.series.push_back(latencies.quantiles("latency", "latency_ns"));
}

}  // namespace tare::command
