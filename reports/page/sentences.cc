#include "reports/page/sentences.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostNamed = 4;      // In a sentence; of more, it names the two ends.
constexpr std::size_t kMostSentences = 6;  // Of one kind.

}  // namespace

Cells ranked(const Cells& cells, std::string_view metric) {
  Cells sorted = with_metric(cells, metric);
  std::sort(sorted.begin(), sorted.end(), [&](const Cell* a, const Cell* b) {
    return std::pair(*value_of(*a, metric), a) < std::pair(*value_of(*b, metric), b);
  });
  return sorted;
}

std::string span_of(const Cells& sorted, const std::function<std::string(const Cell&)>& describe) {
  if (sorted.size() > kMostNamed) {
    return fmt::format("from {} to {}, among {} compared", describe(*sorted.front()),
                       describe(*sorted.back()), sorted.size());
  }
  std::vector<std::string> parts;
  for (const Cell* cell : sorted) parts.push_back(describe(*cell));
  return join_as_prose(parts);
}

void append_capped(std::vector<std::string>& findings, const std::vector<std::string>& sentences) {
  const std::size_t shown = std::min(sentences.size(), kMostSentences);
  for (std::size_t i = 0; i < shown; ++i) findings.push_back(sentences[i]);
  if (shown < sentences.size()) {
    findings.push_back(fmt::format("The tables have {} of this kind.",
                                   count_of(sentences.size() - shown, "more comparison")));
  }
}

}  // namespace tare::reports
