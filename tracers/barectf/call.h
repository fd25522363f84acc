// Passes an event to a tracing function of barectf. For the generated calls.cc.
#pragma once

#include <array>
#include <bit>

#include "tracers/barectf/stream.h"
#include "tracers/support/cut.h"

namespace tare::barectf {

// barectf takes only C strings. An event's string is followed by a NUL, so it needs a copy only if
// it has to be cut.
class Terminated {
 public:
  explicit Terminated(std::string_view text) noexcept : text_(text.empty() ? "" : text.data()) {
    if (text.size() > kLongestPeerString) [[unlikely]] {
      cut_[text.copy(cut_.data(), kLongestPeerString)] = '\0';
      text_ = cut_.data();
    }
  }
  Terminated(const Terminated&) = delete;
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator const char*() const noexcept { return text_; }

 private:
  const char* text_;
  std::array<char, kLongestPeerString + 1> cut_;
};

// A float is passed as its bits. For a real field that isn't aligned to its size, barectf 3.1
// declares a uint64_t parameter, which would drop the fraction and the sign.
inline std::uint32_t argument_for(float real) noexcept {
  return std::bit_cast<std::uint32_t>(real);
}
inline std::uint64_t argument_for(double real) noexcept {
  return std::bit_cast<std::uint64_t>(real);
}
inline Terminated argument_for(std::string_view text) noexcept { return Terminated(text); }
auto argument_for(std::integral auto number) noexcept { return number; }

template <auto kFunction, class Context, Event E>
void call(Context& context, const E& event) noexcept {
  const auto pass = [&](auto&&... arguments) {
    // The callback is set already. Setting it again here lets the compiler call it directly.
    context.parent.cbs.ticks_clock_get_value = time_of_stream;
    kFunction(&context, arguments...);
  };
  event.apply([&](auto... fields) { pass(argument_for(fields)...); });
}

}  // namespace tare::barectf
