#include "harness/gate/compare/stored_conformance.h"

#include <fmt/core.h>

namespace tare::gate {
namespace {

using results::CheckResult;
using results::ConformanceCheck;

template <class Predicate>
Strings checks_where(const results::Results& results, const std::string& kind,
                     const std::string& plugin, Predicate holds) {
  Strings names;
  for (const ConformanceCheck& check : results.conformance) {
    if (check.kind == kind && check.plugin == plugin && holds(check)) names.push_back(check.name);
  }
  return names;
}

std::optional<Row> stored_conformance_row(const results::Results& before,
                                          const results::Results& after, const std::string& kind,
                                          const std::string& plugin) {
  const auto broken = [](const ConformanceCheck& check) { return check.breaks_promise(); };
  const auto kept = [](const ConformanceCheck& check) {
    return check.promised && check.result == CheckResult::kPass;
  };
  const Strings kept_before = checks_where(before, kind, plugin, kept);
  Row row{.name = kind + " " + plugin, .metric = "conformance", .kind = Kind::kConformance};
  const auto find_fault = [&](Verdict verdict, const char* what, const Strings& checks) {
    if (!checks.empty()) worsen(row, verdict, fmt::format("{} {}", what, join(checks)));
  };
  find_fault(Verdict::kInvalid, "NEW fails", checks_where(after, kind, plugin, broken));
  find_fault(Verdict::kInvalid, "OLD fails", checks_where(before, kind, plugin, broken));
  find_fault(Verdict::kRegression, "NEW no longer promises to pass",
             checks_where(after, kind, plugin, [&](const ConformanceCheck& check) {
               return (!check.promised || check.result == CheckResult::kNotPromised) &&
                      contains(kept_before, check.name);
             }));
  find_fault(Verdict::kInconclusive, "OLD passed what NEW could not run:",
             checks_where(after, kind, plugin, [&](const ConformanceCheck& check) {
               return check.result == CheckResult::kSkipped && contains(kept_before, check.name);
             }));
  if (row.verdict != Verdict::kPass || !checks_where(after, kind, plugin, kept).empty()) return row;
  if (kept_before.empty()) return std::nullopt;
  worsen(row, Verdict::kInconclusive,
         "NEW's results hold no conformance checks, and OLD's do: run it with --conform");
  return row;
}

}  // namespace

Rows stored_conformance_rows(const results::Results& old_results,
                             const results::Results& new_results,
                             const std::vector<results::Cell>& cells) {
  Rows rows;
  for (const auto& [kind, role] : {std::pair("tracer", &results::Cell::tracer),
                                   std::pair("collector", &results::Cell::collector),
                                   std::pair("probes", &results::Cell::probes)}) {
    Strings plugins;
    for (const results::Cell& cell : cells) add_once(plugins, cell.*role);
    for (const std::string& plugin : plugins) {
      if (auto row = stored_conformance_row(old_results, new_results, kind, plugin)) {
        rows.push_back(std::move(*row));
      }
    }
  }
  return rows;
}

}  // namespace tare::gate
