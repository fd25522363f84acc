// An event's fields: numbers in 8 bytes each, and a string as a length byte, its text and a NUL.
#pragma once

#include <array>
#include <vector>

#include "tare/events.h"

namespace tare::mutants {

// Numbers and short strings always fit. A longer string is kept elsewhere, or cut.
using Payload = std::array<char, 336>;

// Returns whether a string was cut.
bool encode(const EventInfo& event, std::span<const FieldValue> fields, Payload& payload) noexcept;
// Strings are views into the payload. Nothing beyond the payload is read, even if it is corrupt.
std::vector<FieldValue> decode(const EventInfo& event, const Payload& payload);

}  // namespace tare::mutants
