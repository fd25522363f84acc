#include "workloads/retention/survival.h"

#include <algorithm>

namespace tare::retention {

std::uint64_t gap_free_events(const std::vector<bool>& survives) {
  return static_cast<std::uint64_t>(std::find(survives.rbegin(), survives.rend(), false) -
                                    survives.rbegin());
}

Series survival_by_age(const std::vector<bool>& survives) {
  Series series{.name = "survival", .columns = {"age_events", "surviving_ratio"}};
  const auto events = static_cast<std::ptrdiff_t>(survives.size());
  for (std::ptrdiff_t youngest = 0, end = 0; youngest < events; youngest = end) {
    end = std::min(events, youngest + std::max<std::ptrdiff_t>(256, youngest / 12));
    const auto surviving = std::count(survives.rbegin() + youngest, survives.rbegin() + end, true);
    series.rows.push_back({static_cast<double>(end - 1),
                           static_cast<double>(surviving) / static_cast<double>(end - youngest)});
  }
  return series;
}

}  // namespace tare::retention
