#include "reports/plots/palette.h"

#include <algorithm>
#include <array>

#include "reports/formats/text.h"
#include "tare/traits.h"

namespace tare::reports {
namespace {

// gnuplot's filled shapes. One less is the same shape, hollow.
enum Shape : int { kSquare = 5, kCircle = 7, kUp = 9, kDown = 11, kDiamond = 13, kPentagon = 15 };

struct Look {
  std::string_view owner;
  std::string_view colour;
  int point;
};

// From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol. No dozen colours stay
// distinct for every reader, so those that are alike differ in shape.
constexpr Look kLooks[] = {
    {"", "000000", kDiamond},
    {"", "6699CC", kPentagon},
    {"tracer=quill", "999933", kPentagon},
    {"tracer=lttng", "CC79A7", kDown},
    {"tracer=spdlog", "E69F00", kUp},
    {"tracer=barectf", "882255", kDiamond},
    {"tracer=barectf-coarse", "AA4499", kPentagon},
    {"tracer=compact-tlv", "44AA99", kSquare},
    {"tracer=compact-nt", "332288", kUp},
    {"tracer=compact-coarse", "56B4E9", kDiamond},
    {"tracer=ring", "009E73", kUp},
    {"tracer=text", "D55E00", kSquare},
    {"tracer=compact", "0072B2", kCircle},
    {"tracer=null", "777777", kCircle},
    {"collector=go", "56B4E9", kDown},
    {"collector=boehm", "E69F00", kDiamond},
    {"collector=epsilon", "777777", kUp},
    {"collector=stw", "AA4499", kSquare},
    {"collector=concurrent", "117733", kCircle},
    {"probes=count", "997700", kDown},
    {"probes=trace", "CC6677", kCircle},
    {"probes=bpftrace", "661100", kSquare},
};
constexpr std::size_t kLookCount = std::size(kLooks);
// The order in which strangers take the looks that are free: the most distinct colours first.
constexpr std::size_t kSpareOrder[] = {0, 11, 12, 4, 10, 3, 9, 5, 2, 8, 7, 1, 6, 18, 19, 20, 21};

std::string owner_of(const Cell& cell, std::string_view kind) {
  return std::string(kind) + "=" + setting(cell, kind);
}

}  // namespace

Palette::Palette(const Cells& cells) {
  std::vector<std::string> owners;
  for (const Cell* cell : cells) {
    if (is_log(*cell)) {
      add_once(owners, owner_of(*cell, "input"));
      continue;
    }
    add_once(owners, owner_of(*cell, "tracer"));
    add_once(owners, owner_of(*cell, "collector"));
    if (cell->probes != kNoProbes) add_once(owners, owner_of(*cell, "probes"));
  }
  std::vector<std::string> colours;
  for (std::size_t i = 0; i < kLookCount; ++i) {
    const std::string owner(kLooks[i].owner);
    if (std::erase(owners, owner) == 0) continue;
    looks_.push_back({owner, i});
    colours.emplace_back(kLooks[i].colour);
  }
  std::vector<std::size_t> unused;
  for (const std::size_t i : kSpareOrder) {
    if (contains(colours, kLooks[i].colour)) continue;
    unused.push_back(i);
    colours.emplace_back(kLooks[i].colour);
  }
  for (std::size_t i = 0; i < owners.size(); ++i) {
    looks_.push_back({owners[i], unused[i % unused.size()]});
  }
}

Style Palette::style(const Cell& cell, const Dimensions& dimensions, std::string_view subject,
                     std::size_t variant) const {
  std::string_view kind = subject;
  if (subject == "collector" && !contains(dimensions, "collector") &&
      contains(dimensions, "tracer")) {
    kind = "tracer";
  }
  if (kind == "tracer" && cell.probes != kNoProbes &&
      (cell.tracer == kBaselineTracer || !contains(dimensions, "tracer"))) {
    kind = "probes";
  }
  if (is_log(cell)) kind = "input";
  const Look& look = kLooks[results::find(looks_, owner_of(cell, kind))->value];
  return variant_of({.colour = look.colour, .point = look.point}, variant);
}

Style variant_of(Style first, std::size_t step) {
  constexpr int kShapes = 6;
  constexpr int kDashes = 5;
  const int steps = static_cast<int>(step);
  const int shape = kSquare + 2 * (((first.point - kSquare) / 2 + steps / 2) % kShapes);
  return {.colour = first.colour, .point = shape - steps % 2, .dash = 1 + steps % kDashes};
}

}  // namespace tare::reports
