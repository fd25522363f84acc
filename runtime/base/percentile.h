#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace tare {

// By nearest rank: the smallest value that at least `per_mille` thousandths of them don't exceed.
// `values` must not be empty, and is reordered.
template <class T>
T percentile(std::vector<T>& values, std::size_t per_mille) {
  const std::size_t rank = std::max<std::size_t>(1, (values.size() * per_mille + 999) / 1000);
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(rank - 1);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace tare
