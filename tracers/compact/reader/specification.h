// How to show a value that needs more than {} or {:x}. Every function here appends raw text.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "tracers/compact/format_string.h"
#include "tracers/compact/reader/trace_model.h"

namespace tare::compact {

// Larger widths, and larger precisions of numbers, count as this. It bounds the size of a message.
inline constexpr int kMaxWidth = 4096;

// The pieces of a Replacement or of a Conversion. An Amount's argument is the index of a field.
struct Specification {
  ArgumentKind kind = ArgumentKind::kField;
  std::string align;
  std::string flags;
  Amount width;
  Amount precision;
  std::string rest;  // For kPrintf, the length and the letter.
  // For a duration or a time, one count is numerator / denominator seconds.
  std::int64_t numerator = 1;
  std::int64_t denominator = 1;
  std::shared_ptr<const MessagePlan> parts;
};

// A specification's width and precision for one event. A width of 0, or a negative precision, is
// none. A negative width aligns left under printf, and is none under fmt.
struct Amounts {
  int width;
  int precision;
};

// Appends a duration or a time, without padding.
void append_chrono(std::string& out, const Specification& specification, int precision, Type type,
                   const Value& value);

// Appends what printf would. False, having appended nothing, if the conversion doesn't suit `type`.
bool append_printf(std::string& out, const Specification& specification, Amounts amounts, Type type,
                   const Value& value);

}  // namespace tare::compact
