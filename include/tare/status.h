// How a cell, or one repetition of it, ended.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tare::results {

// Only the runner skips a cell: a subject reports one of the other three.
enum class Status : std::uint8_t { kOk, kFailed, kOutOfMemory, kSkipped };

inline constexpr std::array<std::string_view, 4> kStatusNames{"ok", "failed", "out-of-memory",
                                                              "skipped"};

constexpr std::string_view to_string(Status status) {
  return kStatusNames[static_cast<std::size_t>(status)];
}

constexpr std::optional<Status> parse_status(std::string_view text) {
  for (std::size_t index = 0; index < kStatusNames.size(); ++index) {
    if (kStatusNames[index] == text) return static_cast<Status>(index);
  }
  return std::nullopt;
}

}  // namespace tare::results
