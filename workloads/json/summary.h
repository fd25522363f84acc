#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace tare::json {

// What a document holds, whatever its whitespace and escapes.
struct Summary {
  std::uint64_t values = 0;  // Containers and scalars, but not keys.
  std::uint64_t objects = 0;
  std::uint64_t arrays = 0;
  std::uint64_t strings = 0;       // Not keys.
  std::uint64_t string_bytes = 0;  // Of those, as UTF-8.
  std::uint64_t checksum = 0;      // Of every token, in order.
  std::uint64_t keys = 0;
  std::uint64_t tree_bytes = 0;    // Its objects in the heap: whole words, and at least two each.
  std::uint64_t most_pending = 0;  // How many values and keys ever wait for their containers.
};

inline constexpr std::array<std::pair<std::string_view, std::uint64_t Summary::*>, 6> kChecks{{
    {"values", &Summary::values},
    {"objects", &Summary::objects},
    {"arrays", &Summary::arrays},
    {"strings", &Summary::strings},
    {"string_bytes", &Summary::string_bytes},
    {"checksum", &Summary::checksum},
}};

// From the text alone, with no tree. Throws SyntaxError.
Summary summarise(std::string_view text);

}  // namespace tare::json
