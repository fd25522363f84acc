#include "reports/figures/claim.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/figures/cell_values.h"
#include "reports/model/labels/display.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

void require_idle_machine(const Cells& cells, double cpus, Evidence& evidence) {
  std::vector<double> shares;
  for (const Cell* cell : with_metric(with_metric(cells, metrics::kCpuNs), metrics::kWallNs)) {
    const double threads = std::max(1.0, std::min(amount(*cell, "workers"), cpus));
    const double share =
        *value_of(*cell, metrics::kCpuNs) / *value_of(*cell, metrics::kWallNs) / threads;
    if (std::isfinite(share)) shares.push_back(share);
  }
  if (shares.empty()) return;
  constexpr double kLeastShare = 0.75;
  const double share = stats::median(shares);
  evidence.needs(
      share >= kLeastShare,
      fmt::format("The machine was busy: the process got only {} of a CPU for each worker.",
                  share_text(share)),
      "Stop other work, or keep it off the CPUs that --cpus names.");
}

}  // namespace

std::string_view to_string(Kind kind) {
  constexpr std::array kNames{"shown", "spoken", "extension"};
  return kNames[static_cast<std::size_t>(kind)];
}

Measurements::Measurements(results::Results saved, std::string results_folder)
    : results(for_display(std::move(saved))),
      folder(std::move(results_folder)),
      palette(all_cells(results)) {}

std::optional<double> Measurements::machine(std::string_view fact) const {
  const auto* found = results::find(results.machine, fact);
  const double* number = found != nullptr ? std::get_if<double>(&found->value) : nullptr;
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

const std::vector<Claim>& all_claims() {
  static const std::vector<Claim> kClaims{pause_vs_heap_claim(),
                                          pause_zoom_claim(),
                                          splay_headroom_claim(),
                                          json_headroom_claim(),
                                          timeline_claim(),
                                          binary_vs_text_claim(),
                                          events_per_line_claim(),
                                          cache_footprint_claim(),
                                          non_temporal_claim(),
                                          retention_claim(),
                                          line_rate_claim(),
                                          safepoint_claim(),
                                          herd_claim()};
  return kClaims;
}

Assessment assess(const Claim& claim, const Measurements& saved) {
  const auto is_ok = [](const Cell& cell) { return cell.status == results::Status::kOk; };
  const Cells used = filter(all_cells(saved.results), claim.uses);
  const Cells succeeded = filter(used, is_ok);
  Assessment assessment;
  if (assessment.evidence.needs(!succeeded.empty(), "None of its cells was measured.",
                                kMeasureAgain)) {
    claim.assess(succeeded, saved, assessment);
  }
  if (claim.needs_idle_machine) {
    require_idle_machine(succeeded, saved.machine("cpu_count").value_or(1), assessment.evidence);
  }
  for (const Cell* cell : used) {
    if (is_ok(*cell)) continue;
    assessment.evidence.note(fmt::format("Left out, as {}: {} ({}).", to_string(cell->status),
                                         cell->name, cell->reason));
  }
  for (Plot& plot : assessment.plots) {
    plot.name = plot.name.empty() ? claim.name : fmt::format("{}-{}", claim.name, plot.name);
  }
  return assessment;
}

}  // namespace tare::reports::figures
