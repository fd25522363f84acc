// Sets of CPUs in the form that users and the kernel write: "0,2-5".
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare {

// In rising order, each CPU once. Throws UsageError.
std::vector<unsigned> parse_cpu_list(std::string_view text);
std::string format_cpu_list(const std::vector<unsigned>& cpus);

}  // namespace tare
