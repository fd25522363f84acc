// The JSON documents of docs/subject-protocol.md.
#pragma once

#include <string>

#include "harness/subject/definition.h"
#include "harness/subject/outcome.h"

namespace tare::subject {

std::string description_json(const Definition& definition);
std::string result_json(const Outcome& outcome);

}  // namespace tare::subject
