// The event shapes that the tracer microscopes emit, filled with seeded full-range values.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/base/random.h"
#include "tare/workload.h"

namespace tare::shapes {

enum class Shape : std::uint8_t { kEmpty, kInts, kString, kPacket };

inline Shape shape_of(const Settings& settings) {
  return static_cast<Shape>(settings.choice("shape", {"empty", "ints", "string", "packet"}));
}

// tare gives every workload this parameter.
inline std::uint64_t budget_of(const Settings& settings) {
  return settings.bytes("budget", kLeastBudgetBytes, kMostBudgetBytes);
}

// Calls visit(E{}) with the shape's event type.
template <class Visit>
void with_event_type(Shape shape, Visit&& visit) {
  switch (shape) {
    case Shape::kEmpty:
      return visit(events::Empty{});
    case Shape::kInts:
      return visit(events::Ints{});
    case Shape::kString:
      return visit(events::String{});
    case Shape::kPacket:
      return visit(events::Packet{});
  }
}

inline void fill(events::Empty& /*event*/, Random& /*random*/) {}
void fill(events::Ints& event, Random& random);
void fill(events::String& event, Random& random);  // 16 printable bytes, in static storage.
void fill(events::Packet& event, Random& random);

// Equal for an event and for the record that is read back from it.
std::uint64_t fingerprint(const EventInfo& event, std::span<const FieldValue> fields);

template <Event E>
std::uint64_t fingerprint(const E& event) {
  return event.apply([](auto... fields) {
    return fingerprint(E::kInfo, std::array<FieldValue, sizeof...(fields)>{widen(fields)...});
  });
}

}  // namespace tare::shapes
