// Adds sources and clients to a module's dictionary, which only grows and is never recycled.
// Callers hold the module's lock. Readers need none: dictionary_bytes is published last.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tracers/compact/site.h"
#include "tracers/compact/storage.h"

namespace tare::compact {

inline constexpr std::uint16_t kRefusedId = 0xffff;

class Dictionary {
 public:
  explicit Dictionary(const Storage& storage) noexcept : storage_(storage) {}

  // Each gives the ID of an equal entry if there is one, as after a library is loaded again, and
  // kRefusedId if there is no room.
  std::uint16_t add_source(const Site& site, std::span<const Type> types) noexcept;
  std::uint16_t add_client(std::string_view name) noexcept;

 private:
  // `describe` passes the pieces of the body to its argument, and may be called several times.
  std::uint16_t add(std::uint16_t& next_id, const auto& describe) noexcept;

  const Storage& storage_;
  std::uint16_t next_source_ = kFirstSource;
  std::uint16_t next_client_ = 1;
};

}  // namespace tare::compact
