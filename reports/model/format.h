// What the writer and the reader of results.json share.
#pragma once

#include "reports/formats/json_reader.h"

namespace tare::results {

inline constexpr JsonFormat kFormat{"tare-results", 1, "tare's results",
                                    "give the results.json that 'tare run' wrote"};

}  // namespace tare::results
