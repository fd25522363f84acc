// For tracers that keep only formatted text.
#pragma once

#include <string_view>
#include <vector>

#include "tare/events.h"

namespace tare {

// Recovers the fields from which `event`'s format made `message`. String fields are views into it.
// Returns false if the format could not have made it.
bool parse_message(const EventInfo& event, std::string_view message,
                   std::vector<FieldValue>& fields);

}  // namespace tare
