// Passes the arguments of TARE_TRACE to a module.
//
// They usually go by reference, which keeps the length of an array and copies no string. But no
// reference can bind to a volatile bit-field, or to a volatile member of a packed structure. So in
// a call that has a volatile argument, the scalars go by value.
#pragma once

#include <concepts>
#include <type_traits>

#include "tracers/compact/arguments.h"
#include "tracers/compact/site.h"

namespace tare::compact {

// Emits the arguments, with each that has parts replaced by those. The first kPending have yet to
// be looked at, and each moves to the end once it has been. The calls nest, so that the parts live
// until the event is written.
template <std::size_t kPending, class First, class... Rest>
[[gnu::always_inline]] inline void emit_parts(auto& target, Site& site, const First& first,
                                              const Rest&... rest) noexcept;

template <std::size_t kPending, std::size_t... kIndices>
[[gnu::always_inline]] inline void emit_tuple(auto& target, Site& site, const auto& parts,
                                              std::index_sequence<kIndices...>,
                                              const auto&... rest) noexcept {
  if constexpr (sizeof...(kIndices) + sizeof...(rest) == 0) {
    target.emit(site);
  } else {
    emit_parts<kPending + sizeof...(kIndices)>(target, site, std::get<kIndices>(parts)..., rest...);
  }
}

template <std::size_t kPending, class First, class... Rest>
[[gnu::always_inline]] inline void emit_parts(auto& target, Site& site, const First& first,
                                              const Rest&... rest) noexcept {
  using Plain = std::remove_volatile_t<First>;
  if constexpr (kPending == 0) {
    target.emit(site, first, rest...);
  } else if constexpr (!HasParts<Plain>) {
    emit_parts<kPending - 1>(target, site, rest..., first);
  } else if constexpr (std::is_volatile_v<First>) {
    emit_parts<kPending>(target, site, Plain(first), rest...);
  } else {
    emit_tuple<kPending - 1>(target, site, Traced<First>::parts(first), PartIndices<First>(),
                             rest...);
  }
}

template <class... Parameters>
struct [[gnu::visibility("hidden")]] Call {
  using List = Arguments<std::remove_cvref_t<Parameters>...>;

  [[gnu::always_inline]] static void emit(auto& target, Site& site, Parameters... args) noexcept {
    if constexpr (List::kAnyHasParts) {
      emit_parts<sizeof...(args)>(target, site, args...);
    } else {
      target.emit(site, args...);
    }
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
