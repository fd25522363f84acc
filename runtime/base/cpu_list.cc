#include "runtime/base/cpu_list.h"

#include <fmt/core.h>
#include <sched.h>

#include <set>

#include "runtime/base/errors.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"

namespace tare {

std::vector<unsigned> parse_cpu_list(std::string_view text) {
  std::set<unsigned> cpus;
  for (const std::string& range : split(text, ',')) {
    const Strings ends = split(range, '-');
    const auto first = parse_count(ends.front());
    const auto last = parse_count(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last || *last >= CPU_SETSIZE) {
      throw UsageError(fmt::format("'{}' is not a CPU or a range of CPUs", range));
    }
    for (auto cpu = static_cast<unsigned>(*first); cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return {cpus.begin(), cpus.end()};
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
