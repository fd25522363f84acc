// Sets of CPUs in the form that users and the kernel write: "0,2-5".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/affinity.h"

namespace tare {

// The numbers in rising order, each once. Empty if the text is malformed, or has a number of
// `limit` or more. The kernel writes sets of bits in this form too.
std::vector<unsigned> parse_ranges(std::string_view text, unsigned limit = kMostCpus);

std::string format_cpu_list(const std::vector<unsigned>& cpus);

}  // namespace tare
