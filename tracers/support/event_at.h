// Names an event's struct by its ID, for generated code.
#pragma once

#include <tuple>

#include "tare/catalogue.h"

namespace tare {

template <Event... Events>
std::tuple<Events...> as_tuple(EventList<Events...> list);

template <std::size_t kId>
using EventAt = std::tuple_element_t<kId, decltype(as_tuple(events::Catalogue{}))>;

}  // namespace tare
