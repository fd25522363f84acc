// The checks' results, for a terminal and for a CI system.
#pragma once

#include <string>

#include "harness/conform/conform.h"

namespace tare::conform {

// A matrix for each kind, then every failure with its evidence and command, then the totals.
std::string terminal_matrix(const Checks& checks);
// Each check once, with the promises that it follows and what it requires.
std::string terminal_list(const Checks& checks);

std::string junit_xml(const Checks& checks);

}  // namespace tare::conform
