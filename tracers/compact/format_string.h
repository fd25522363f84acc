// Splits a format in fmt's syntax into text and replacement fields. fmt itself judges and applies
// each specification: arguments.h has it check them, and reader/message.cc has it apply them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "tracers/compact/fields.h"

namespace tare::compact {

// Formats that repeat their parts could multiply a message without limit. So a format has a weight,
// which is the sum of an argument's weight for each replacement field.
inline constexpr std::size_t kMaxWeight = 256;

// The weight of an argument that has a format of its own. Any other weighs 1.
constexpr std::size_t weight_of_parts(std::string_view format, std::size_t format_weight) {
  return 1 + format.size() / kPageBytes + format_weight;
}

// A width or a precision. Each member is -1 if the format doesn't give it that way.
struct Amount {
  int number = -1;
  int argument = -1;
};

// {argument:[align][flags][width][.precision][rest]}
struct Replacement {
  int argument = -1;
  std::string_view inside;         // Everything between the braces.
  std::string_view specification;  // Everything after the colon.
  std::string_view align;          // With its fill.
  std::string_view flags;          // The sign, # and 0.
  Amount width;
  Amount precision;
  std::string_view rest;  // L and the type, or chrono's conversions.
};

// Takes pieces from the start of a format.
class FormatScanner {
 public:
  constexpr explicit FormatScanner(std::string_view format) : rest_(format) {}

  constexpr std::string_view rest() const { return rest_; }
  // What has been taken since rest() was `earlier`.
  constexpr std::string_view since(std::string_view earlier) const {
    return earlier.substr(0, earlier.size() - rest_.size());
  }

  constexpr std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  constexpr std::string_view take_until(std::string_view letters) {
    return take(rest_.find_first_of(letters));
  }
  constexpr std::string_view take_any(std::string_view letters) {
    return take(rest_.find_first_not_of(letters));
  }
  constexpr bool skip(std::string_view text) {
    return rest_.starts_with(text) && !take(text.size()).empty();
  }

  // -1 if there are no digits. A number that is too large for an int gives the largest one.
  constexpr int take_number() {
    std::int64_t number = -1;
    for (const char digit : take_any("0123456789")) {
      number = std::min<std::int64_t>(std::max<std::int64_t>(number, 0) * 10 + (digit - '0'),
                                      std::numeric_limits<int>::max());
    }
    return static_cast<int>(number);
  }

 private:
  std::string_view rest_;
};

class FormatParser : FormatScanner {
 public:
  using FormatScanner::FormatScanner;

  // Calls text(piece) for literal text and field(replacement) for each replacement field, which
  // returns whether to go on. Returns false if it didn't, or if the braces are wrong.
  constexpr bool parse(auto&& text, auto&& field) {
    while (!rest().empty()) {
      if (rest().starts_with("{{") || rest().starts_with("}}")) {
        text(take(2).substr(1));
      } else if (skip("{")) {
        const std::string_view start = rest();
        Replacement replacement{.argument = take_argument()};
        if (skip(":") && !take_specification(replacement)) return false;
        replacement.inside = since(start);
        if (!skip("}") || !field(replacement)) return false;
      } else if (rest().starts_with('}')) {
        return false;
      } else {
        text(take_until("{}"));
      }
    }
    return true;
  }

 private:
  constexpr int take_argument() {
    const int number = take_number();
    return number >= 0 ? number : next_argument_++;
  }

  constexpr bool take_amount(Amount& amount) {
    if (!skip("{")) {
      amount.number = take_number();
      return true;
    }
    amount.argument = take_argument();
    return skip("}");
  }

  constexpr std::string_view take_align() {
    if (rest().empty() || rest().starts_with('{') || rest().starts_with('}')) return {};
    const auto is_align = [&](std::size_t at) {
      return at < rest().size() && (rest()[at] == '<' || rest()[at] == '>' || rest()[at] == '^');
    };
    const std::size_t fill_bytes =
        std::clamp(std::countl_one(static_cast<unsigned char>(rest()[0])), 1, 4);
    return take(is_align(fill_bytes) ? fill_bytes + 1 : is_align(0) ? 1 : 0);
  }

  constexpr bool take_specification(Replacement& replacement) {
    const std::string_view start = rest();
    replacement.align = take_align();
    const std::string_view flags = rest();
    if (!skip("+") && !skip("-")) skip(" ");
    skip("#");
    skip("0");
    replacement.flags = since(flags);
    if (!take_amount(replacement.width)) return false;
    if (skip(".") && !take_amount(replacement.precision)) return false;
    replacement.rest = take_until("{}");
    replacement.specification = since(start);
    return true;
  }

  int next_argument_ = 0;
};

// Whether the format uses every argument and no other, and takes widths and precisions only from
// integers.
constexpr bool format_fits(std::string_view format, std::span<const Type> arguments) {
  if (arguments.size() > kMaxFields) return false;
  std::uint32_t used = 0;
  const auto use = [&](int argument) {
    if (static_cast<std::size_t>(argument) >= arguments.size()) return false;
    used |= 1U << argument;
    return true;
  };
  const auto fits = [&](const Amount& amount) {
    return amount.argument < 0 || (use(amount.argument) && is_integer(arguments[amount.argument]));
  };
  const bool parsed = FormatParser(format).parse(
      [](std::string_view) {},
      [&](const Replacement& field) {
        return use(field.argument) && fits(field.width) && fits(field.precision);
      });
  return parsed && used + 1 == 1U << arguments.size();
}

}  // namespace tare::compact
