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
  std::uint64_t string_bytes = 0;  // The size of those strings, as UTF-8.
  std::uint64_t checksum = 0;      // Of every token, in order.
  std::uint64_t keys = 0;
  // The size of the tree's objects in the heap, each in whole words and at least two.
  std::uint64_t tree_bytes = 0;
  // The most values and keys that ever wait for their containers to close.
  std::uint64_t most_pending = 0;
};

inline constexpr std::array<std::pair<std::string_view, std::uint64_t Summary::*>, 6> kChecks{{
    {"values", &Summary::values},
    {"objects", &Summary::objects},
    {"arrays", &Summary::arrays},
    {"strings", &Summary::strings},
    {"string_bytes", &Summary::string_bytes},
    {"checksum", &Summary::checksum},
}};

// Summarises the text without building a tree. Throws SyntaxError.
Summary summarise(std::string_view text);

}  // namespace tare::json
