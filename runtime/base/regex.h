// A POSIX extended regular expression that a user gave.
#pragma once

#include <regex.h>

#include <array>
#include <string>

#include "runtime/base/errors.h"

namespace tare {

class Regex {
 public:
  // Throws UsageError("ORIGIN: CAUSE", fix) if the pattern is malformed.
  Regex(const std::string& pattern, const std::string& origin, const std::string& fix) {
    if (const int error = regcomp(&compiled_, pattern.c_str(), REG_EXTENDED); error != 0) {
      std::array<char, 128> cause{};
      regerror(error, &compiled_, cause.data(), cause.size());
      throw UsageError(located(origin, cause.data()), fix);
    }
  }
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex() { regfree(&compiled_); }

  bool is_found_in(const std::string& text) const {
    return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }
  bool matches_all_of(const std::string& text) const {
    regmatch_t match{};
    return regexec(&compiled_, text.c_str(), 1, &match, 0) == 0 &&
           static_cast<std::size_t>(match.rm_eo - match.rm_so) == text.size();
  }

 private:
  regex_t compiled_{};
};

}  // namespace tare
