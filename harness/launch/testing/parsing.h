// Support for the tests of parsers.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "runtime/base/random.h"
#include "runtime/base/strings.h"

namespace tare {

// Every damaged copy is read or refused with an Error: nothing else is thrown, and nothing crashes.
template <class Error, class Parse>
void expect_damage_is_survived(const std::string& original, Parse parse) {
  const Strings splices{"null", "[]",   "{}", "-1", "1e999", "\"\"", "true",
                        "\n",   "\xff", "=",  ",",  "[[",    "0.5"};
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = original;
    for (unsigned edits = 1 + random.below(2); edits > 0; --edits) {
      text.replace(random.below(static_cast<std::uint32_t>(text.size())), random.below(12),
                   splices[random.below(static_cast<std::uint32_t>(splices.size()))]);
    }
    try {
      parse(text);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_LT(refused, 3000);
}

// The message of the Error that `parse` throws.
template <class Error, class Parse>
std::string complaint(Parse parse) {
  try {
    parse();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace tare
