// A source's format, parsed once, so that append_message() has only to fill in the values.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tare::compact {

struct Source;
struct Specification;

// Literal text, and then one value.
struct Slot {
  std::string prefix;
  std::uint8_t field = 0;                              // The value's first field.
  bool hex = false;                                    // It is an integer, written as {:x}.
  std::shared_ptr<const Specification> specification;  // Null for one field as {} or {:x}.
};

// In a source's own plan, the literal text is already escaped.
struct MessagePlan {
  std::vector<Slot> slots;
  std::string suffix;
};

// Sets source.plan. `arguments` is as in Site. False if they, the format and the fields disagree.
bool plan_message(Source& source, std::string_view arguments, std::uint32_t version);

}  // namespace tare::compact
