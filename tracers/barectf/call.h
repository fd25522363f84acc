// Passes an event to a tracing function of barectf. For the generated calls.cc.
#pragma once

#include <cstring>

#include "tracers/barectf/stream.h"
#include "tracers/support/cut.h"

namespace tare::barectf {

// barectf takes only C strings.
class Terminated {
 public:
  explicit Terminated(std::string_view text) noexcept {
    text = cut_if_string(text);
    // A size that the compiler knows to be small would get a slow inline `rep movs`.
    std::size_t size = text.size();
    asm("" : "+r"(size));
    if (size != 0) std::memcpy(bytes_.data(), text.data(), size);
    bytes_[size] = '\0';
  }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator const char*() const noexcept { return bytes_.data(); }

 private:
  std::array<char, kLongestPeerString + 1> bytes_;
};

template <auto kFunction, class Context, Event E>
void call(Context& context, const E& event) noexcept {
  const auto pass = [&](auto&&... arguments) {
    // Set already; said again so that the compiler calls it directly.
    context.parent.cbs.ticks_clock_get_value = time_of_stream;
    kFunction(&context, arguments...);
  };
  event.apply([&]<class... Fields>(Fields... fields) {
    pass(std::conditional_t<std::same_as<Fields, std::string_view>, Terminated, Fields>(fields)...);
  });
}

}  // namespace tare::barectf
