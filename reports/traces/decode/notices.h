// What `tare decode` and `tare profile` say about a trace, on standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/traces/decode/inputs.h"
#include "reports/traces/decode/selection.h"

namespace tare::decode {

// Adds "COUNT WHAT", unless the count is 0.
void add_count_notice(std::uint64_t count, std::string_view what,
                      std::vector<std::string>& notices);
// Adds what the trace is, and how many of its events the last Events::for_each() visited.
void add_totals_notices(const Events& events, std::size_t trace, std::vector<std::string>& notices);
// Adds how many of those read no clock, if any.
void add_batch_notice(const Events& events, std::size_t trace, std::vector<std::string>& notices);
// Adds each live thread's name, open scopes and last event.
void add_thread_notices(const Events& events, std::size_t trace, std::vector<std::string>& notices);
// Adds what is wrong with the files, if anything is.
void add_damage_notices(const Inputs& inputs, std::vector<std::string>& notices);

}  // namespace tare::decode
