#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace tare {

// The rank, counting from 1, of a percentile among `count` sorted values: that of the smallest
// value which at least `per_mille` thousandths of them don't exceed.
constexpr std::size_t nearest_rank(std::size_t count, std::size_t per_mille) {
  return std::max<std::size_t>(1, (count * per_mille + 999) / 1000);
}

// By nearest rank. `values` must not be empty, and is reordered.
template <class T>
T percentile(std::vector<T>& values, std::size_t per_mille) {
  const std::size_t rank = nearest_rank(values.size(), per_mille);
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(rank - 1);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace tare
