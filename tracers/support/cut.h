// For peers whose records have to fit a buffer of a fixed size.
#pragma once

#include <string_view>

namespace tare {

// A stored string of this length stands for any that is as long or longer. RecordSorter returns it
// a byte shorter and flagged as cut, so a writer pays nothing to record the flag.
inline constexpr std::size_t kLongestPeerString = 255;

constexpr std::string_view cut_if_string(std::string_view text) noexcept {
  return text.substr(0, kLongestPeerString);
}
constexpr auto cut_if_string(auto number) noexcept { return number; }

}  // namespace tare
