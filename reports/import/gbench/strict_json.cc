#include "reports/import/gbench/strict_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/formats/encoding.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare::gbench {
namespace {

// The length of the token at the start of `text` if it is not finite, and otherwise 0. Early
// versions wrote what printf does.
std::size_t non_finite_length(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (const std::string_view token : {"NaN", "Infinity", "nan(ind)", "nan", "inf"}) {
    if (text.substr(sign).starts_with(token)) return sign + token.size();
  }
  return 0;
}

bool is_escape(std::string_view after_backslash) {
  if (after_backslash.starts_with('u')) {
    return after_backslash.substr(1, 4).find_first_not_of("0123456789abcdefABCDEF") ==
           std::string_view::npos;
  }
  return after_backslash.find_first_of("\"\\/bfnrt") == 0;
}

// Copies the string that opens at `at`, and returns the place of its closing quote.
std::size_t copy_string(std::string_view text, std::size_t at, std::string& out) {
  out += text[at];
  while (++at < text.size()) {
    out += text[at];
    if (text[at] == '"') break;
    if (text[at] == '\\') out += is_escape(text.substr(at + 1, 5)) ? text[++at] : '\\';
  }
  return at;
}

std::size_t line_breaks_in(std::string_view text) {
  return static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
}

// Skipping a second document, or the rest of a damaged one, would leave benchmarks unjudged.
void refuse_results_outside(std::string_view text, std::size_t start, std::size_t end,
                            const std::string& origin) {
  for (const std::string_view key : {R"("benchmarks":)", R"("real_time":)"}) {
    const std::size_t at = std::min(text.substr(0, start).find(key), text.find(key, end));
    if (at == std::string_view::npos) continue;
    throw UsageError(fmt::format("{}:{}: there are more results here, outside the JSON document",
                                 origin, line_breaks_in(text.substr(0, at)) + 1),
                     "save each program's results in a file of its own, and name their folder");
  }
}

}  // namespace

// The program may print other JSON with a "context". The library's is known by its indentation.
std::optional<std::size_t> find_opening(std::string_view text) {
  constexpr std::string_view kMember = R"(  "context": {)";
  for (auto at = text.find(kMember, 1); at != std::string_view::npos;
       at = text.find(kMember, at + 1)) {
    if (text[at - 1] != '\n' && text[at - 1] != '\r') continue;
    const std::size_t brace = text.find_last_not_of(" \t\r\n", at);
    if (brace != std::string_view::npos && text[brace] == '{') return brace;
  }
  return std::nullopt;
}

std::string to_strict_json(std::string_view text, const std::string& origin) {
  text = require_utf8(text, origin);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw UsageError(origin + ": the file is empty",
                     "check that the program ran, and that its filter matched a benchmark");
  }
  const std::size_t start = find_opening(text).value_or(0);
  const bool is_object = trim(text.substr(start)).starts_with('{');
  // What comes before the document is blanked, so that an error in it has the right position.
  std::string out(text.substr(0, start));
  std::ranges::replace_if(out, [](char letter) { return letter != '\n'; }, ' ');
  out.reserve(text.size());
  int depth = 0;
  for (std::size_t at = start; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      at = copy_string(text, at, out);
    } else if (const std::size_t length = letter == ' ' ? 0 : non_finite_length(text.substr(at))) {
      out += "null";
      at += length - 1;
    } else {
      out += letter;
      if (letter == '}' || letter == ']') --depth;
      if (letter == '}' && depth == 0 && is_object) {
        refuse_results_outside(text, start, at, origin);
        break;
      }
      if (letter == '{' || letter == '[') ++depth;
      if (std::cmp_greater(depth, kJsonDepthLimit)) return out;  // parse_json() refuses it.
    }
  }
  if (depth > 0) {
    throw UsageError(
        fmt::format("{}:{}: the file ends before its JSON does", origin, line_breaks_in(text) + 1),
        "the program probably crashed or was stopped: run it again");
  }
  return out;
}

}  // namespace tare::gbench
