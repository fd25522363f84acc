#include "reports/stats/proportion.h"

#include <boost/math/distributions/binomial.hpp>

namespace tare::stats {

Proportion estimate_proportion(std::size_t hits, std::size_t trials) {
  constexpr double kEachTail = 0.025;
  const auto n = static_cast<double>(trials);
  const auto k = static_cast<double>(hits);
  return {.value = k / n,
          .low = boost::math::binomial::find_lower_bound_on_p(n, k, kEachTail),
          .high = boost::math::binomial::find_upper_bound_on_p(n, k, kEachTail)};
}

}  // namespace tare::stats
