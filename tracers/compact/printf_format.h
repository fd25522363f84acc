// Splits a format in printf's syntax, with glibc's extensions, into text and conversions.
#pragma once

#include <string_view>

#include "tracers/compact/format_string.h"

namespace tare::compact {

// %[argument$][flags][width][.precision][length]letter
struct Conversion {
  std::string_view whole;
  int argument = -1;  // Counted from 0. %m has none.
  std::string_view flags;
  Amount width;
  Amount precision;
  std::string_view length;
  char letter = 0;
};

// The size of the integer that a conversion of that length prints.
constexpr std::size_t integer_bytes_of(std::string_view length) {
  return length.empty() ? 4 : length == "hh" ? 1 : length == "h" ? 2 : 8;
}

// It allocates nothing, so a signal handler may use it.
class PrintfParser : FormatScanner {
 public:
  using FormatScanner::FormatScanner;

  // Calls text(piece) for literal text, which includes any unknown conversion, and
  // convert(conversion) for each of the others.
  constexpr void parse(auto&& text, auto&& convert) {
    for (text(take_until("%")); !rest().empty(); text(take_until("%"))) {
      const Conversion conversion = take_conversion();
      if (conversion.letter == '%') {
        text("%");
      } else if (conversion.argument >= 0 || conversion.letter == 'm') {
        convert(conversion);
      } else {
        text(conversion.whole);
      }
    }
  }

 private:
  // The argument that "N$" names, or -1.
  constexpr int take_position() {
    FormatScanner ahead(rest());
    const int number = ahead.take_number();
    if (number < 1 || !ahead.skip("$")) return -1;
    take(ahead.since(rest()).size());
    return number - 1;
  }

  constexpr int or_next(int position) { return position >= 0 ? position : next_argument_++; }

  constexpr Amount take_amount(int least) {
    if (skip("*")) return {.argument = or_next(take_position())};
    return {.number = std::max(take_number(), least)};
  }

  constexpr Conversion take_conversion() {
    const std::string_view start = rest();
    skip("%");
    const int position = take_position();
    Conversion conversion{.flags = take_any("-+ #0'I"), .width = take_amount(-1)};
    if (skip(".")) conversion.precision = take_amount(0);
    conversion.length = take_any("hlLqjzZt");
    const std::string_view letter = take(1);
    if (!letter.empty()) conversion.letter = letter[0];
    if (letter.find_first_of("diouxXbBeEfFgGaAcCsSpn") == 0)
      conversion.argument = or_next(position);
    conversion.whole = since(start);
    return conversion;
  }

  int next_argument_ = 0;
};

}  // namespace tare::compact
