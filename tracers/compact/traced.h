// Arguments that are stored as their parts: a program's own types, durations, time points and error
// codes.
#pragma once

#include <chrono>
#include <concepts>
#include <string_view>
#include <system_error>
#include <tuple>
#include <type_traits>

#include "tracers/compact/field_format.h"

namespace tare::compact {

// Specialise this to trace a type of your own. A part may be of any type that can be traced.
//
//   template <>
//   struct tare::compact::Traced<Point> {
//     static constexpr std::string_view kFormat = "({}, {})";
//     static auto parts(const Point& point) { return std::tie(point.x, point.y); }
//   };
template <class T>
struct Traced {};

template <class T>
concept HasParts = requires(const T& value) { Traced<T>::parts(value); };

// The specialisations below have no format, as the reader knows how to show each kKind. fmt checks
// their specifications as it would those of a `Checked`.

template <class Rep, class Ratio>
struct Traced<std::chrono::duration<Rep, Ratio>> {
  static constexpr ArgumentKind kKind = ArgumentKind::kDuration;
  using Period = typename Ratio::type;
  using Count = std::conditional_t<std::same_as<Rep, long double>, double, Rep>;
  using Checked = std::chrono::duration<std::conditional_t<std::floating_point<Rep>, double, int>>;
  static_assert(std::is_arithmetic_v<Rep>, "a traced duration counts in integers or floats");

  static std::tuple<Count> parts(std::chrono::duration<Rep, Ratio> duration) noexcept {
    return {static_cast<Count>(duration.count())};
  }
};

// Most clocks have no date, so their time points read as the time since the clock's epoch.
template <class Clock, class Duration>
struct Traced<std::chrono::time_point<Clock, Duration>> : Traced<Duration> {
  static auto parts(std::chrono::time_point<Clock, Duration> time) noexcept {
    return Traced<Duration>::parts(time.time_since_epoch());
  }
};

template <class Duration>
struct Traced<std::chrono::sys_time<Duration>> : Traced<Duration> {
  static constexpr ArgumentKind kKind = ArgumentKind::kTime;
  using Checked = std::chrono::system_clock::time_point;

  static auto parts(std::chrono::sys_time<Duration> time) noexcept {
    return Traced<Duration>::parts(time.time_since_epoch());
  }
};

template <class Duration>
using FileTimeAsSystem =
    decltype(std::chrono::file_clock::to_sys(std::chrono::file_time<Duration>()));

template <class Duration>
struct Traced<std::chrono::file_time<Duration>> : Traced<FileTimeAsSystem<Duration>> {
  static auto parts(std::chrono::file_time<Duration> time) noexcept {
    return Traced<FileTimeAsSystem<Duration>>::parts(std::chrono::file_clock::to_sys(time));
  }
};

// The category is stored by name, which outlasts the library that defines it.
template <>
struct Traced<std::error_code> {
  static constexpr ArgumentKind kKind = ArgumentKind::kErrorCode;
  using Checked = std::string_view;

  static std::tuple<const char*, int> parts(const std::error_code& code) noexcept {
    return {code.category().name(), code.value()};
  }
};

}  // namespace tare::compact
