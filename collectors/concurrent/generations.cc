#include "collectors/concurrent/generations.h"

#include <algorithm>

namespace tare::gc {
namespace {

constexpr std::uint64_t kLeastNurseryBytes = 4 << 20;
constexpr std::uint64_t kLeastNurseriesPerPeriod = 6;
constexpr std::uint64_t kMostPeriodsPerFullCycle = 8;
// In units of marking work: a cycle's pauses and wakes, and a store that the barrier has to check.
constexpr double kWorkPerCycle = 256 << 10;
constexpr double kWorkPerCheckedStore = 16;
// Survivors stay where they are, so the program has to allocate in the gaps between them. On
// `server` that costs it more than marking them costs the collector.
constexpr double kWorkPerSurvivingByte = 1.5;
// As shares of a full cycle's work: what it adds to the balance, and the most that is kept.
constexpr double kStake = 1.0 / 64;
constexpr double kMostBalance = 1.0 / 8;
// The nursery doubles if a young cycle costs more than the first share of the work that it spares,
// and halves if it costs less than the second.
constexpr double kGrowAbove = 1.0 / 8;
constexpr double kShrinkBelow = 1.0 / 32;

}  // namespace

void Generations::end_full(std::uint64_t work, std::uint64_t period_bytes) noexcept {
  full_work_ = static_cast<double>(work);
  period_bytes_ = period_bytes;
  allocated_bytes_ = 0;
  balance_ = std::min(balance_ + kStake * full_work_, kMostBalance * full_work_);
}

void Generations::end_young(const YoungResult& result) noexcept {
  const auto young_bytes = static_cast<double>(result.young_bytes + 1);
  const double full_work_per_byte = full_work_ / static_cast<double>(period_bytes_ + 1);
  const double spared = (young_bytes - static_cast<double>(result.kept_bytes)) * full_work_per_byte;
  const double cost = static_cast<double>(result.work) + kWorkPerCycle;
  const double mutator_cost = kWorkPerCheckedStore * static_cast<double>(result.checked_stores) +
                              kWorkPerSurvivingByte * static_cast<double>(result.surviving_bytes);
  balance_ = std::min(balance_ + spared - cost - mutator_cost, kMostBalance * full_work_);
  allocated_bytes_ += result.young_bytes;
  nursery_bytes_ = nursery_bytes();
  // A cycle that a large allocation begins early has the roots' work and few young bytes.
  work_per_young_byte_ =
      static_cast<double>(result.work) / std::max(young_bytes, static_cast<double>(nursery_bytes_));
  if (cost > kGrowAbove * spared) nursery_bytes_ *= 2;
  if (cost < kShrinkBelow * spared) nursery_bytes_ /= 2;
}

bool Generations::wanted() const noexcept {
  if (mode_ != Mode::kAuto) return mode_ == Mode::kOn;
  return balance_ > 0 && period_bytes_ >= kLeastNurseriesPerPeriod * kLeastNurseryBytes;
}

bool Generations::needs_full() const noexcept {
  return allocated_bytes_ > kMostPeriodsPerFullCycle * period_bytes_;
}

std::uint64_t Generations::nursery_bytes() const noexcept {
  return std::min(std::max(nursery_bytes_, kLeastNurseryBytes),
                  period_bytes_ / kLeastNurseriesPerPeriod);
}

std::uint64_t Generations::expected_work(std::uint64_t young_bytes) const noexcept {
  return static_cast<std::uint64_t>(work_per_young_byte_ * static_cast<double>(young_bytes));
}

}  // namespace tare::gc
