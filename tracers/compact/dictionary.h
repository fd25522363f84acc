// Adds sources and clients to a module's dictionary. Each kind has half of its capacity, and no
// entry is ever recycled, so an ID means one thing for as long as the module lives. Callers that
// add hold the module's lock. Readers need none: dictionary_bytes is published last.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tracers/compact/hash_index.h"
#include "tracers/compact/site.h"
#include "tracers/compact/storage.h"

namespace tare::compact {

inline constexpr std::uint16_t kRefusedId = 0xffff;

// A hash of everything that the source's entry would hold.
std::uint64_t hash_of_source(const Site& site, std::span<const Type> types) noexcept;

class Dictionary {
 public:
  // Throws UsageError.
  explicit Dictionary(const Storage& storage) : storage_(storage) {}

  // Each returns the entry's ID, or kRefusedId if there is no room. An equal entry is reused, as
  // after a library is loaded again.
  std::uint16_t add_source(const Site& site, std::span<const Type> types) noexcept;
  std::uint16_t add_client(std::string_view name) noexcept;

  // What add_client() would give, or nothing if it would add an entry. It needs no lock.
  std::optional<std::uint16_t> find_client(std::string_view name) const noexcept;

 private:
  using Index = HashIndex<2 * std::size_t{kRefusedId}>;  // Its values are the entries' offsets.

  // What one kind of entry has used.
  struct Share {
    std::uint16_t next_id;
    std::size_t bytes = 0;
  };

  Index& index() const noexcept { return *reinterpret_cast<Index*>(index_.data()); }

  // `describe` passes each piece of the entry's body to its argument. It may be called several
  // times.
  std::optional<std::uint16_t> find(const Share& share, const auto& describe) const noexcept;
  std::uint16_t add(Share& share, const auto& describe) noexcept;

  const Storage& storage_;
  Reservation index_{sizeof(Index)};
  Share sources_{kFirstSource};
  Share clients_{1};
};

}  // namespace tare::compact
