#include "reports/plots/palette.h"

#include "tare/traits.h"

namespace tare::reports {
namespace {

// gnuplot's filled shapes. One less is the same shape, hollow.
enum Shape : int { kSquare = 5, kCircle = 7, kUp = 9, kDown = 11, kDiamond = 13, kPentagon = 15 };

struct OwnedStyle {
  std::string_view owner;  // Empty for a style that no built-in plug-in has.
  std::string_view colour;
  int point;
};

// From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol. No dozen colours stay
// distinct for every reader, so those that are alike differ in shape.
constexpr OwnedStyle kStyles[] = {
    {"", "000000", kDiamond},
    {"", "6699CC", kPentagon},
    {"tracer=quill", "999933", kPentagon},
    {"tracer=lttng", "CC79A7", kDown},
    {"tracer=spdlog", "E69F00", kUp},
    {"tracer=barectf", "882255", kDiamond},
    {"tracer=barectf-coarse", "AA4499", kPentagon},
    {"tracer=compact-tlv", "44AA99", kSquare},
    {"tracer=compact-coarse-nt", "117733", kDown},
    {"tracer=compact-nt", "332288", kUp},
    {"tracer=compact-recoded", "DDCC77", kPentagon},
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
// The order in which other plug-ins take the unused styles: the most distinct colours first.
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
  for (const auto& [owner, colour, point] : kStyles) {
    if (std::erase(owners, owner) == 0) continue;
    styles_.push_back({std::string(owner), {colour, point}});
    colours.emplace_back(colour);
  }
  std::vector<Style> unused;
  for (const std::size_t i : kSpareOrder) {
    if (contains(colours, kStyles[i].colour)) continue;
    unused.push_back({kStyles[i].colour, kStyles[i].point});
    colours.emplace_back(kStyles[i].colour);
  }
  for (std::size_t i = 0; i < owners.size(); ++i) {
    styles_.push_back({owners[i], unused[i % unused.size()]});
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
  return variant_of(results::find(styles_, owner_of(cell, kind))->value, variant);
}

Style variant_of(Style first, std::size_t step) {
  constexpr int kShapes = 6;
  constexpr int kDashes = 5;
  const int steps = static_cast<int>(step);
  const int shape = kSquare + 2 * (((first.point - kSquare) / 2 + steps / 2) % kShapes);
  return {.colour = first.colour, .point = shape - steps % 2, .dash = 1 + steps % kDashes};
}

}  // namespace tare::reports
