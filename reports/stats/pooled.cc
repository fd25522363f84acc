#include "reports/stats/pooled.h"

#include <algorithm>
#include <boost/histogram/axis/regular.hpp>
#include <boost/histogram/make_histogram.hpp>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <span>

namespace tare::stats {
namespace {

namespace bh = boost::histogram;

constexpr double kRiskOfEachSide = (1 - kConfidence) / 2;

// It keeps its greatest value, so that every percentile is one of the observations.
struct Bucket {
  double weight = 0;
  double greatest = 0;

  void operator()(double value, double added) {
    weight += added;
    greatest = std::max(greatest, value);
  }
};

// Buckets 1% wide from a nanosecond to a day, and one for each side beyond.
class Pool {
 public:
  explicit Pool(std::span<const Observations> processes) {
    for (const Observations& process : processes) {
      for (const auto& [value, weight] : process) {
        histogram_(value, bh::sample(value, weight));
        weight_ += weight;
      }
    }
  }

  double weight() const { return weight_; }
  int bucket_of(double value) const { return histogram_.axis().index(value); }

  struct Place {
    int bucket = 0;
    double value = 0;
    double share_beyond = 0;  // Of that bucket's weight, the part that lies beyond the quantile.
  };

  Place find(double quantile) const {
    constexpr double kRounding = 1 - 1e-12;
    Place place;
    double passed = 0;
    for (int index = -1; index <= histogram_.axis().size(); ++index) {
      const Bucket& bucket = histogram_.at(index);
      if (bucket.weight <= 0) continue;
      passed += bucket.weight;
      place = {index, bucket.greatest, (passed - quantile * weight_) / bucket.weight};
      if (passed >= quantile * weight_ * kRounding) break;
    }
    return place;
  }

 private:
  using Axis = bh::axis::regular<double, bh::axis::transform::log>;

  bh::histogram<std::tuple<Axis>, bh::dense_storage<Bucket>> histogram_ =
      bh::make_histogram_with(bh::dense_storage<Bucket>(), Axis(3250, 1, 1e14));
  double weight_ = 0;
};

// How many independent observations would make the share beyond the quantile vary as much as it
// does between these processes.
double effective_count(const std::vector<Observations>& processes, const Pool& pool,
                       double quantile) {
  const Pool::Place place = pool.find(quantile);
  double squares = 0;
  for (const Observations& process : processes) {
    double surplus = 0;
    for (const auto& [value, weight] : process) {
      const int bucket = pool.bucket_of(value);
      const double beyond = bucket == place.bucket ? place.share_beyond : bucket > place.bucket;
      surplus += weight * (beyond - (1 - quantile));
    }
    squares += surplus * surplus;
  }
  const auto count = static_cast<double>(processes.size());
  const double variance = count / (count - 1) * squares / (pool.weight() * pool.weight());
  return quantile * (1 - quantile) / std::max(variance, 1e-300);
}

double t_for(double samples) {
  return quantile(boost::math::students_t(std::max(samples - 1, 1.0)), 1 - kRiskOfEachSide);
}

}  // namespace

std::uint64_t observations_needed(double quantile) {
  return static_cast<std::uint64_t>(std::ceil(std::log(kRiskOfEachSide) / std::log(quantile)));
}

Estimate estimate_pooled(const std::vector<Observations>& processes, std::uint64_t count,
                         double quantile) {
  const Pool pool(processes);
  Estimate estimate{.value = pool.find(quantile).value};
  if (processes.size() < 2) return estimate;
  const auto observations = static_cast<double>(count);
  const double discount =
      std::pow(t_for(observations) / t_for(static_cast<double>(processes.size())), 2);
  // A few processes often lack the rare one with a long tail, and then seem alike at a high
  // percentile. How they differ shows better where ten times as many observations lie beyond.
  const double nearer = std::max(1 - 10 * (1 - quantile), 0.5);
  const double independent =
      std::min({observations, discount * effective_count(processes, pool, quantile),
                discount * effective_count(processes, pool, nearer)});
  const double below = quantile * independent;
  const double beyond = independent - below;
  using Beta = boost::math::beta_distribution<>;
  estimate.low = pool.find(boost::math::quantile(Beta(below, beyond + 1), kRiskOfEachSide)).value;
  estimate.high =
      pool.find(1 - boost::math::quantile(Beta(beyond, below + 1), kRiskOfEachSide)).value;
  // That is too wary of a few processes that agree. Each has about an even chance, or more, that
  // its own percentile is under the true one, so the least of those is a bound too.
  double least = estimate.value;
  for (const Observations& process : processes) {
    least = std::min(least, Pool({&process, 1}).find(quantile).value);
  }
  estimate.low = std::max(*estimate.low, least);
  // If the processes differ far more than the observations of one, each is like a single sample.
  estimate.confidence = std::min(kConfidence, interval_confidence(processes.size()));
  return estimate;
}

}  // namespace tare::stats
