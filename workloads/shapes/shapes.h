// The event shapes that the tracer microscopes emit, filled with seeded full-range values.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/base/random.h"
#include "tare/added_events.h"
#include "tare/workload.h"

namespace tare::shapes {

template <Event... Added>
EventList<events::Empty, events::Ints, events::String, events::Packet, Added...> after_built_in(
    EventList<Added...>);
using ShapeList = decltype(after_built_in(events::added_list{}));

// An index into ShapeList.
enum class Shape : std::uint8_t {};

Shape shape_of(const Settings& settings);
const EventInfo& info_of(Shape shape);
// The names of the shapes for which `suits` holds, as "a, b or c".
std::string names_in_words(bool (*suits)(const EventInfo&));

// Reads the parameter `budget`, which tare gives every workload.
inline std::uint64_t budget_of(const Settings& settings) {
  return settings.bytes("budget", kLeastBudgetBytes, kMostBudgetBytes);
}

// Calls visit(E{}) with the shape's event type.
template <class Visit>
void with_event_type(Shape shape, Visit&& visit) {
  [&]<Event... E>(EventList<E...> /*list*/) {
    std::uint8_t at = 0;
    static_cast<void>(((Shape{at++} == shape && (visit(E{}), true)) || ...));
  }(ShapeList{});
}

inline void fill(events::Empty& /*event*/, Random& /*random*/) {}
void fill(events::Ints& event, Random& random);
void fill(events::String& event, Random& random);  // 16 printable bytes, in static storage.
void fill(events::Packet& event, Random& random);

// 16 letters, in static storage. None can be mistaken for punctuation in the format of a user's
// event.
std::string_view random_word(Random& random);

template <class Field>
Field random_field(Random& random) {
  if constexpr (std::same_as<Field, std::string_view>) {
    return random_word(random);
  } else if constexpr (std::floating_point<Field>) {
    // From 0 to 1000, using every digit.
    return static_cast<Field>(static_cast<double>(random.next()) * 0x1p-64 * 1000);
  } else {
    return static_cast<Field>(random.next());
  }
}

// For the events of tare_add_events.
template <Event E>
void fill(E& event, Random& random) {
  event = event.apply(
      [&]<class... Fields>(Fields... /*old*/) { return E{random_field<Fields>(random)...}; });
}

// A hash that is equal for an event and for the record that is read back from it.
std::uint64_t fingerprint(const EventInfo& event, std::span<const FieldValue> fields);

template <Event E>
std::uint64_t fingerprint(const E& event) {
  return event.apply([](auto... fields) {
    return fingerprint(E::kInfo, std::array<FieldValue, sizeof...(fields)>{widen(fields)...});
  });
}

}  // namespace tare::shapes
