#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "tracers/compact/format.h"

namespace tare::compact {

// A client, from Module::client(). An event that has one among its arguments belongs to it.
//
// A module numbers its first clients, and keeps their names in its dictionary. Once the dictionary
// is full, a Client carries its own name, and each of its events stores that name. So a later
// client costs the module nothing beyond its events, and a Client stays valid however long it is
// held.
class Client {
 public:
  Client() = default;  // Stands for no client.

  // kUnnumberedClient if the module didn't number this client.
  std::uint16_t id() const noexcept { return id_; }
  template <std::integral Integer>
  explicit operator Integer() const noexcept {
    return static_cast<Integer>(id_);
  }

  friend std::strong_ordering operator<=>(const Client&, const Client&) = default;

 private:
  friend class ModuleBase;
  friend struct std::hash<Client>;

  explicit Client(std::uint16_t id) noexcept : id_(id) {}
  explicit Client(std::string_view name) : id_(kUnnumberedClient), name_(name) {}

  std::uint16_t id_ = 0;
  std::string name_;  // Empty if it is numbered.
};

// Stands for a numbered client in an event.
enum class ClientId : std::uint16_t {};

// The argument, if it is a client whose name an event has to store; otherwise null.
template <class T>
[[gnu::always_inline]] inline const Client* if_unnumbered(const T& argument) noexcept {
  if constexpr (std::same_as<T, Client>) {
    if (argument.id() == kUnnumberedClient) return &argument;
  }
  return nullptr;
}

}  // namespace tare::compact

template <>
struct std::hash<tare::compact::Client> {
  std::size_t operator()(const tare::compact::Client& client) const noexcept {
    return std::hash<std::string>()(client.name_) + client.id_;
  }
};
