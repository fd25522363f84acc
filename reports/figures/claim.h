// A claim, the rule that judges it, and the code that draws and judges it from saved results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/figures/evidence.h"
#include "reports/model/labels/cells.h"
#include "reports/plots/plot.h"

namespace tare::reports::figures {

// Whether the source shows a figure for the claim or only states it, or the claim is tare's own.
enum class Kind : std::uint8_t { kShown, kSpoken, kExtension };

// "shown", "spoken" or "extension".
std::string_view to_string(Kind kind);

// The saved results that the claims are judged on.
struct Measurements {
  Measurements(results::Results saved, std::string results_folder);
  Measurements(const Measurements&) = delete;

  std::optional<double> machine(std::string_view fact) const;

  results::Results results;  // As for_display() names them.
  std::string folder;        // The cells' trace paths are relative to this.
  Palette palette;
};

struct Assessment {
  std::vector<Plot> plots;  // The first is the figure itself.
  Evidence evidence;
};

struct Claim {
  std::string_view name;
  Kind kind = Kind::kShown;
  std::string_view source;
  std::string_view claim;
  std::string_view rule;
  bool (*uses)(const Cell&) = nullptr;
  // Draws and judges the claim. It gets the cells that `uses` accepts and that succeeded, of which
  // there is at least one.
  void (*assess)(const Cells&, const Measurements&, Assessment&) = nullptr;
  // Whether the rule is about time and the workers never wait. If so, a low CPU share means that
  // the machine was busy, and the claim is not measurable.
  bool needs_idle_machine = true;
};

inline constexpr std::string_view kGoTalk = "Rick Hudson's talk on Go's collector, GopherCon 2015";
inline constexpr std::string_view kTracingTalk = "the talk on always-on binary tracing in Linux";
inline constexpr std::string_view kJuliaManual = "the page on probes in Julia's manual";

// In the order in which they are shown.
const std::vector<Claim>& all_claims();

// Draws and judges the claim, and notes which of its cells did not succeed, and why.
Assessment assess(const Claim& claim, const Measurements& saved);

Claim pause_vs_heap_claim();
Claim pause_zoom_claim();
Claim splay_headroom_claim();
Claim json_headroom_claim();
Claim timeline_claim();
Claim binary_vs_text_claim();
Claim events_per_line_claim();
Claim cache_footprint_claim();
Claim non_temporal_claim();
Claim retention_claim();
Claim line_rate_claim();
Claim safepoint_claim();
Claim herd_claim();

}  // namespace tare::reports::figures
