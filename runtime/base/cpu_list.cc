#include "runtime/base/cpu_list.h"

#include <fmt/core.h>

#include <set>

#include "runtime/base/integers.h"
#include "runtime/base/strings.h"

namespace tare {

std::vector<unsigned> parse_ranges(std::string_view text, unsigned limit) {
  std::set<unsigned> numbers;
  for (const std::string& range : split(text, ',')) {
    const Strings ends = split(range, '-');
    const auto first = parse_integer<unsigned>(ends.front());
    const auto last = parse_integer<unsigned>(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last || *last >= limit) return {};
    for (unsigned number = *first; number <= *last; ++number) numbers.insert(number);
  }
  return {numbers.begin(), numbers.end()};
}

std::string format_cpu_list(const std::vector<unsigned>& cpus) {
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(cpus[first])
                                   : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return join(ranges, ",");
}

}  // namespace tare
