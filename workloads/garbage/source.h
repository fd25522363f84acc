#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/random.h"

namespace tare::garbage {

// A generated file, and what its tree must be like. The generator works those figures out as it
// writes, with no parser and no heap.
struct Source {
  std::string text;
  std::uint64_t digest = 0;
  std::uint32_t nodes = 0;
  std::uint32_t objects = 0;  // Nodes, texts and arrays.
  std::uint32_t bytes = 0;    // The heap bytes requested for those objects.
  std::uint32_t first_function_bytes = 0;
};

Source generate_source(Random random);

}  // namespace tare::garbage
