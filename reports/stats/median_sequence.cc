#include "reports/stats/median_sequence.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>

namespace tare::stats {
namespace {

constexpr std::size_t kLongestForecast = 10'000'000;
constexpr double kUnbounded = std::numeric_limits<double>::infinity();

// A stake of s is the best one when a share (1 + s) / 2 of the samples falls on the side bet on.
// Most of the capital is on stakes that decide within a hundred samples.
struct Bet {
  double stake;
  double capital;
};
constexpr std::array<Bet, 6> kBets{
    {{0.9, 0.2}, {0.65, 0.3}, {0.42, 0.27}, {0.24, 0.14}, {0.11, 0.06}, {0.04, 0.03}}};

// Works in logarithms, because the factor for the wins alone could overflow.
bool rules_out(double wins, double losses, double risk) {
  double capital = 0;
  for (const Bet& bet : kBets) {
    capital +=
        bet.capital * std::exp(wins * std::log1p(bet.stake) + losses * std::log1p(-bet.stake));
  }
  return capital * risk >= 1;
}

// Bisects for the least number in [0, end) for which `holds` is true, and returns `end` if there is
// none. `holds` must be true for all greater numbers too.
std::size_t least_for_which(std::size_t end, auto holds) {
  return *std::ranges::partition_point(
      std::views::iota(std::size_t{0}, end),
      [&](std::size_t number) { return !holds(static_cast<double>(number)); });
}

}  // namespace

std::size_t samples_to_rule_out(std::size_t count, double risk) {
  return least_for_which(count + 1, [&](double wins) {
    return rules_out(wins, static_cast<double>(count) - wins, risk);
  });
}

// The capital is convex in the count and starts below 1/risk, so it crosses 1/risk only once.
std::optional<std::size_t> count_to_rule_out(double share, double risk) {
  const std::size_t count = least_for_which(kLongestForecast, [&](double samples) {
    return rules_out(share * samples, (1 - share) * samples, risk);
  });
  return count < kLongestForecast ? std::optional(count) : std::nullopt;
}

void MedianSequence::add(double sample) {
  sorted_.insert(std::upper_bound(sorted_.begin(), sorted_.end(), sample), sample);
}

double MedianSequence::median() const {
  const double below = sorted_.at((count() - 1) / 2);
  const double above = sorted_.at(count() / 2);
  return std::isinf(below) ? below : below / 2 + above / 2;
}

double MedianSequence::share_below(double value) const {
  const auto below = std::lower_bound(sorted_.begin(), sorted_.end(), value) - sorted_.begin();
  return static_cast<double>(below) / static_cast<double>(count());
}

double MedianSequence::lower_bound(double risk) const {
  const std::size_t above = samples_to_rule_out(count(), risk);
  return above <= count() ? sorted_[count() - above] : -kUnbounded;
}

double MedianSequence::upper_bound(double risk) const {
  const std::size_t below = samples_to_rule_out(count(), risk);
  return below <= count() ? sorted_[below - 1] : kUnbounded;
}

}  // namespace tare::stats
