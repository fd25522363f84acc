#pragma once

#include <cstdint>
#include <string>

namespace tare::json {

// About `bytes` of JSON on one line, shaped like code.json of Go's benchmarks: a source tree in
// which each file and folder has a name, its children, a weight, a count and three times.
std::string generate_document(std::uint64_t seed, std::uint64_t bytes);

}  // namespace tare::json
