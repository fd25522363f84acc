// The JSON documents of the subject protocol, which docs/formats.md describes.
#pragma once

#include <string>

#include "harness/subject/cell_result.h"
#include "harness/subject/definition.h"

namespace tare::subject {

std::string description_json(const Definition& definition);
std::string result_json(const CellResult& result);

}  // namespace tare::subject
