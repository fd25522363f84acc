#include "harness/gate/diagnosis/culprits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tare::gate {
namespace {

constexpr std::size_t kMostCulprits = 5;
constexpr double kLeastCulpritShare = 0.05;
constexpr double kStandardErrors = 3;
constexpr std::size_t kMostAddressesPlaced = 200;

// The part of a function that came from one inlined function, or from none.
struct InlinedPart {
  double cost = 0;
  std::map<std::pair<std::string, unsigned>, double> lines;
};

std::map<std::string, InlinedPart> parts_of(const FunctionProfile& profile, const std::string& name,
                                            ObjectFiles& files) {
  const auto function = profile.functions.find(name);
  if (function == profile.functions.end()) return {};
  std::vector<std::pair<CodeAddress, double>> hottest(function->second.addresses.begin(),
                                                      function->second.addresses.end());
  std::ranges::sort(hottest, std::greater(), &std::pair<CodeAddress, double>::second);
  hottest.resize(std::min(hottest.size(), kMostAddressesPlaced));
  std::map<std::string, InlinedPart> parts;
  for (const auto& [address, cost] : hottest) {
    const SourcePlace place = files[address.first].source_of(address.second);
    InlinedPart& part = parts[place.inlined];
    part.cost += cost / profile.total;
    part.lines[{place.file, place.line}] += cost;
  }
  return parts;
}

}  // namespace

std::vector<Culprit> find_culprits(const BothSides<FunctionProfile>& profiles, Slowdown slowdown) {
  const double ratio = slowdown.cpu_ratio;
  std::vector<Culprit> culprits;
  if (slowdown.waiting > 0) culprits.push_back({"(waiting, off the CPU)", slowdown.waiting});
  double explained = slowdown.waiting;
  for (const auto& [name, function] : profiles[kNew].functions) {
    const double before = profiles[kOld].share_of(name);
    const double after = profiles[kNew].share_of(name);
    const double variance = before * (1 - before) / std::max(profiles[kOld].total, 1.0) +
                            ratio * ratio * after * (1 - after) / profiles[kNew].total;
    const double growth = ratio * after - before;
    if (growth <= kStandardErrors * std::sqrt(variance)) continue;
    culprits.push_back({name, growth});
    explained += growth;
  }
  for (Culprit& culprit : culprits)
    culprit.share /= std::max(explained, ratio - 1 + slowdown.waiting);
  std::erase_if(culprits, [](const Culprit& one) { return one.share < kLeastCulpritShare; });
  std::ranges::sort(culprits, std::greater(), &Culprit::share);
  culprits.resize(std::min(culprits.size(), kMostCulprits));
  return culprits;
}

void place_in_source(Culprit& culprit, const BothSides<FunctionProfile>& profiles, double ratio,
                     ObjectFiles& files) {
  std::map<std::string, InlinedPart> before = parts_of(profiles[kOld], culprit.function, files);
  const std::map<std::string, InlinedPart> after =
      parts_of(profiles[kNew], culprit.function, files);
  if (after.empty()) return;
  const auto& [inlined, part] = *std::ranges::max_element(
      after, {}, [&](const auto& one) { return ratio * one.second.cost - before[one.first].cost; });
  std::tie(culprit.file, culprit.line) =
      std::ranges::max_element(part.lines, {}, [](const auto& line) { return line.second; })->first;
  if (!inlined.empty())
    culprit.function = fmt::format("{}, inlined in {}", inlined, culprit.function);
}

}  // namespace tare::gate
