// Passes the arguments of TARE_TRACE to a module.
//
// They usually go by reference, which keeps the length of an array and copies no string. But no
// reference can bind to a volatile bit-field, or to a volatile member of a packed structure. So in
// a call that has a volatile argument, the scalars go by value.
#pragma once

#include <concepts>
#include <type_traits>

#include "tracers/compact/site.h"

namespace tare::compact {

template <class... Parameters>
struct [[gnu::visibility("hidden")]] Call
    : Signature<FieldOf<std::remove_reference_t<Parameters>>...> {
  [[gnu::always_inline]] static void emit(auto& target, Site& site, Parameters... args) noexcept {
    target.emit(site, args...);
  }
};

// Whether an argument of this type can be deduced by value without changing how it is stored.
template <class T>
concept DeducibleByValue = std::is_scalar_v<T> || std::copy_constructible<T> ||
                           std::same_as<std::remove_extent_t<T>, char>;

template <class T>
using ParameterFor =
    std::conditional_t<std::same_as<T, const char*> || std::same_as<T, char*>, CString,
                       std::conditional_t<std::is_scalar_v<T>, T, const T&>>;

// These are only ever named in decltype. The caller passes 0, so the first overload is chosen
// wherever its constraint holds.
template <class... Args>
  requires(!((std::is_volatile_v<Args> || ...) && (DeducibleByValue<Args> && ...)))
Call<const Args&...> call_of(int, const Args&...);
template <class... Args>
Call<ParameterFor<Args>...> call_of(long, Args...);

}  // namespace tare::compact
