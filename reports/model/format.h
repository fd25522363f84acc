// What the writer and the reader of results.json share.
#pragma once

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

namespace tare::results {

using Json = nlohmann::ordered_json;

inline constexpr const char* kFormat = "tare-results";
inline constexpr std::uint64_t kVersion = 1;

// Whether an integer would read back as exactly this. Negative zero would not.
inline bool is_whole(double number) {
  return std::abs(number) < 0x1p53 && number == std::trunc(number) &&
         !(number == 0 && std::signbit(number));
}

inline std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tare::results
