#include "workloads/json/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "workloads/json/generator.h"

namespace tare {
namespace json {
namespace {

constexpr std::uint64_t kDefaultLiveBytes = 100 * kMiB;

// Depends on the document and `live` alone, so the work is the same for every plug-in. Costs are in
// units of a byte of text.
std::uint64_t automatic_passes(const Document& document, std::uint64_t live_bytes,
                               std::uint64_t retained) {
  constexpr std::uint64_t kTokenCost = 32;
  constexpr std::uint64_t kDocumentCost = 64;
  constexpr std::uint64_t kTotalCost = 150'000'000;
  const std::uint64_t tokens = document.summary.values + document.summary.keys;
  const std::uint64_t cost = document.text.size() + tokens * kTokenCost + kDocumentCost;
  const std::uint64_t total =
      kTotalCost * (std::max(live_bytes, kDefaultLiveBytes) / kMiB) / (kDefaultLiveBytes / kMiB);
  const std::uint64_t passes = std::max<std::uint64_t>(1, total / cost);
  // Tries to replace more than all the retained trees, at up to three times the passes. Otherwise
  // no collection might fall in the timed region.
  return std::clamp(retained + retained / 8 + 1, passes, 3 * passes);
}

}  // namespace
}  // namespace json

WorkloadInfo JsonWorkload::describe() {
  return {.family = "allocation-heavy",
          .summary = "parses a JSON document into the collected heap and writes it back",
          .input = "a JSON document in UTF-8, of up to 256 MiB and 1000 levels of nesting",
          .uses_heap = true,
          .parameters =
              {
                  {.name = "live",
                   .help = "parsed documents to retain, as bytes of objects; at least one is",
                   .value = "100MiB",
                   .smoke = "256KiB"},
                  {.name = "workers", .help = "threads, which share the passes", .value = "1"},
                  {.name = "passes",
                   .help = "timed round trips; auto fits them to the document's size and to live",
                   .value = "auto",
                   .smoke = "8"},
                  {.name = "document",
                   .help = "the size of the generated document",
                   .value = "2MB",
                   .smoke = "20kB"},
                  noise_parameter(),
              },
          .work_parameters = {"passes"}};
}

JsonWorkload::JsonWorkload(const WorkloadConfig& config)
    : workers_(config.settings.count("workers", 1, 256)),
      stall_options_(config.settings, workers_) {
  const Settings& settings = config.settings;
  const std::uint64_t live_bytes = settings.bytes("live", 0, 1024 * kGiB);
  const std::uint64_t generated_bytes = settings.bytes("document", 1, json::kMaxDocumentBytes);
  const bool automatic = settings.text("passes") == "auto";
  if (!automatic) passes_ = settings.count("passes", 1, 1'000'000'000);
  if (config.input.empty()) {
    document_.text = json::generate_document(config.seed, generated_bytes);
    document_.summary = json::summarise(document_.text);
  } else {
    document_ = json::read_document(config.input);
  }
  retained_ = std::max<std::uint64_t>(1, live_bytes / (document_.summary.tree_bytes + kWordBytes));
  if (automatic) passes_ = json::automatic_passes(document_, live_bytes, retained_);
  fills_ = 1 + room_in_live_sizes(settings, retained_ * document_.summary.tree_bytes);
}

std::uint64_t JsonWorkload::pending_slots() const noexcept {
  return std::bit_ceil(
      std::max<std::uint64_t>(document_.summary.most_pending, json::kFirstPendingSlots));
}

// The tree, and each size of the stack of pending values.
std::uint64_t JsonWorkload::allocations_per_pass() const noexcept {
  return document_.summary.values + document_.summary.keys +
         static_cast<std::uint64_t>(std::bit_width(pending_slots() / json::kFirstPendingSlots));
}

MemoryNeeds JsonWorkload::memory_needs() const {
  const json::Summary& summary = document_.summary;
  // While the stack of pending values doubles, the old one is live too.
  const std::uint64_t in_progress = summary.tree_bytes + (pending_slots() * 3 / 2 + 3) * kWordBytes;
  // Outside the heap: the input, the first output, and each worker's output and unescaped string.
  return {.live_bytes = retained_ * (summary.tree_bytes + kWordBytes) + workers_ * in_progress,
          .other_bytes = (2 + workers_) * document_.text.size() + workers_ * summary.string_bytes};
}

json::Summary JsonWorkload::verify_first(std::string_view written, MutatorThread& thread) const {
  const BlockingRegion outside_the_heap(thread);
  json::Summary summary;
  try {
    summary = json::summarise(written);
  } catch (const json::SyntaxError& error) {
    throw CheckFailure(fmt::format("json: the text written back is broken at byte {}: {}",
                                   error.offset, error.what()));
  }
  for (const auto& [name, check] : json::kChecks) {
    if (summary.*check == document_.summary.*check) continue;
    throw CheckFailure(fmt::format("json: the text written back has {} = {}, but the input has {}",
                                   name, summary.*check, document_.summary.*check));
  }
  return summary;
}

void JsonWorkload::require_same(std::string_view written, std::string_view expected,
                                MutatorThread& thread, StallClock& clock) {
  for (std::size_t done = 0; done <= expected.size(); done += json::kPieceBytes) {
    thread.safepoint();
    clock.tick();
    if (written.substr(done, json::kPieceBytes) == expected.substr(done, json::kPieceBytes))
      continue;
    const auto difference =
        std::mismatch(written.begin(), written.end(), expected.begin(), expected.end());
    throw CheckFailure(
        fmt::format("json: a tree in the heap differs from the input at byte {} of "
                    "its text",
                    difference.first - written.begin()));
  }
}

}  // namespace tare
