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

enum class Kind : std::uint8_t { kShown, kSpoken, kExtension };

// "shown", "spoken" or "extension".
std::string_view to_string(Kind kind);

// What a run saved.
struct Saved {
  Saved(results::Results saved, std::string results_folder);
  Saved(const Saved&) = delete;

  std::optional<double> machine(std::string_view fact) const;

  results::Results results;  // As for_display() names them.
  std::string folder;        // Where the cells' traces are found from.
  Palette palette;
};

struct Study {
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
  // Gets the cells that `uses` keeps and that succeeded, of which there is at least one.
  Study (*study)(const Cells&, const Saved&) = nullptr;
  // Its rule is about time, and its workers never wait, so other work on the machine would show.
  bool needs_idle_machine = true;
};

inline constexpr std::string_view kGoTalk = "Rick Hudson's talk on Go's collector, GopherCon 2015";
inline constexpr std::string_view kTracingTalk = "the talk on always-on binary tracing in Linux";
inline constexpr std::string_view kJuliaManual = "the page on probes in Julia's manual";

// In the order in which they are shown.
const std::vector<Claim>& all_claims();

// Also says which of the claim's cells have no figures, and why.
Study study_of(const Claim& claim, const Saved& saved);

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
