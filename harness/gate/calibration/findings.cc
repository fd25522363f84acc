#include "harness/gate/calibration/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/json.h"
#include "reports/formats/text.h"
#include "reports/stats/median.h"
#include "reports/stats/proportion.h"

namespace tare::gate {
namespace {

constexpr const char* kNoAdvice =
    "too few gates passed at any tolerance: record for longer with --max-time";

double median_change_percent(const Stream& stream) {
  std::vector<double> ratios;
  ratios.reserve(stream.pairs.size());
  for (const RecordedPair& pair : stream.pairs) {
    const double old_ns = pair.figures[kOld].front().value_or(0);
    ratios.push_back(old_ns > 0 ? pair.figures[kNew].front().value_or(0) / old_ns : 1);
  }
  return 100 * (stats::median(ratios) - 1);
}

std::string rate_line(const std::string& what, const Tally& tally, std::size_t hits) {
  const std::string head =
      fmt::format("{:<31}{:>8}%{:>7} s", what + (tally.is_scaled ? " (scaled)" : ""),
                  tally.scenario.tolerance_percent, tally.scenario.max_time_s);
  if (tally.gates() == 0) return head + "   too few pairs for one gate\n";
  const stats::Proportion rate = stats::estimate_proportion(hits, tally.gates());
  return fmt::format("{}{:>14}{:>8.1f}%   {:.1f}–{:.1f}%\n", head,
                     fmt::format("{} of {}", hits, tally.gates()), 100 * rate.value, 100 * rate.low,
                     100 * rate.high);
}

std::string rates_text(const std::vector<Tally>& rates) {
  std::string text = fmt::format("{:<31}{:>9}{:>9}{:>14}{:>9}   {}\n", "", "tolerance", "limit",
                                 "gates", "rate", "95% interval");
  for (const Tally& tally : rates) {
    if (tally.scenario.slowdown_percent == 0) {
      text += rate_line("identical, called a regression", tally, tally.regressions);
      text += rate_line("identical, passed", tally, tally.passes);
    } else {
      text += rate_line(fmt::format("+{}%, caught", tally.scenario.slowdown_percent), tally,
                        tally.regressions);
    }
  }
  if (std::ranges::any_of(rates,
                          [](const Tally& one) { return one.is_scaled && one.gates() > 0; })) {
    text += "(scaled): no extra work was done; the times of identical pairs were multiplied.\n";
  }
  return text;
}

std::string tolerances_text(const std::vector<Tally>& tolerances) {
  std::string text = fmt::format(
      "Identical programs, with a limit of {} s:\n"
      "tolerance   passed   inconclusive   regression   median time   longest\n",
      tolerances.front().scenario.max_time_s);
  for (const Tally& tally : tolerances) {
    text += fmt::format("{:>8}%", tally.scenario.tolerance_percent);
    text += tally.gates() == 0 ? "   too few pairs for one gate\n"
                               : fmt::format("{:>9}{:>15}{:>13}{:>12.1f} s{:>8.1f} s\n",
                                             tally.passes, tally.inconclusive, tally.regressions,
                                             stats::median(tally.seconds), tally.seconds.back());
  }
  return text;
}

Json rate_document(std::size_t hits, const Tally& tally) {
  Json rate{{"count", hits}, {"gates", tally.gates()}};
  if (tally.gates() == 0) {
    rate.update({{"rate", nullptr}, {"reason", "too few pairs for one gate"}});
  } else {
    const auto [value, low, high] = stats::estimate_proportion(hits, tally.gates());
    rate.update({{"rate", value}, {"low", low}, {"high", high}});
  }
  return rate;
}

Json tally_documents(const std::vector<Tally>& tallies) {
  Json all = Json::array();
  for (const Tally& tally : tallies) {
    const bool any = tally.gates() > 0;
    all.push_back({{"slowdown_percent", tally.scenario.slowdown_percent},
                   {"scaled", tally.is_scaled},
                   {"tolerance_percent", tally.scenario.tolerance_percent},
                   {"max_time_s", tally.scenario.max_time_s},
                   {"pass", rate_document(tally.passes, tally)},
                   {"regression", rate_document(tally.regressions, tally)},
                   {"inconclusive", rate_document(tally.inconclusive, tally)},
                   {"median_s", any ? Json(stats::median(tally.seconds)) : Json()},
                   {"longest_s", any ? Json(tally.seconds.back()) : Json()}});
  }
  return all;
}

}  // namespace

std::string calibration_text(const Recording& recording, const Calibration& calibration) {
  std::string text =
      fmt::format("{} on {}, {}\n", reports::printable(recording.benchmark),
                  reports::printable(recording.machine),
                  recording.is_loaded ? "with the other CPUs loaded" : "with no load added");
  for (const Stream& stream : recording.streams) {
    if (stream.pairs.empty()) continue;
    text += fmt::format("  {} with {}% more work took {:+.1f}% time\n",
                        reports::count_of(stream.pairs.size(), "pair"), stream.slowdown_percent,
                        median_change_percent(stream));
  }
  text += fmt::format("\n{}\n{}\n", rates_text(calibration.rates),
                      tolerances_text(calibration.tolerances));
  if (!calibration.advice) return text + fmt::format("No advice: {}.\n", kNoAdvice);
  return text +
         fmt::format(
             "Use --tolerance {} or more for times here, and {} s of --max-time for each benchmark "
             "like this one.\n",
             calibration.advice->tolerance_percent, calibration.advice->max_time_s);
}

std::string calibration_json(const Recording& recording, const Calibration& calibration) {
  Json streams = Json::array();
  for (const Stream& stream : recording.streams) {
    if (stream.pairs.empty()) continue;
    streams.push_back({{"slowdown_percent", stream.slowdown_percent},
                       {"pairs", stream.pairs.size()},
                       {"measured_percent", median_change_percent(stream)}});
  }
  const Tally& identical = calibration.rates.front();
  Json document{{"format", "tare-calibration"},
                {"version", 1},
                {"benchmark", recording.benchmark},
                {"machine", recording.machine},
                {"loaded", recording.is_loaded},
                {"streams", streams},
                {"false_alarms", rate_document(identical.regressions, identical)},
                {"scenarios", tally_documents(calibration.rates)},
                {"tolerances", tally_documents(calibration.tolerances)},
                {"advice", nullptr}};
  if (calibration.advice) {
    document["advice"] = {{"tolerance_percent", calibration.advice->tolerance_percent},
                          {"max_time_s", calibration.advice->max_time_s}};
  } else {
    document["reason"] = kNoAdvice;
  }
  return document.dump({.indent = 1}) + "\n";
}

}  // namespace tare::gate
