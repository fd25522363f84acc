// The only file that includes Boost.JSON. It compiles the library from its headers, so nothing
// links libboost_json.
//
// Those headers may be of a newer Boost than the rest of the program uses: Debian 12's own has no
// JSON. Renaming the namespace keeps the linker from mixing the two versions' inline functions.
#define boost tare_boost
#define BOOST_NO_USER_CONFIG  // Its path is a macro, which the line above would change.
#include <fmt/core.h>

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>
#include <charconv>
#include <cmath>

#include "reports/formats/encoding.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"

namespace tare {
namespace {

// The handler of boost::json::basic_parser. Each function returns false to stop the parser.
class JsonBuilder {
 public:
  using Error = boost::system::error_code;
  using Text = boost::json::string_view;

  static constexpr std::size_t max_array_size = -1;
  static constexpr std::size_t max_object_size = -1;
  static constexpr std::size_t max_string_size = -1;
  static constexpr std::size_t max_key_size = -1;

  Json take_document() { return std::move(document_); }

  bool on_document_begin(Error&) { return true; }
  bool on_document_end(Error&) { return true; }
  bool on_array_begin(Error&) { return open(Json::array()); }
  bool on_array_end(std::size_t, Error&) { return close(); }
  bool on_object_begin(Error&) { return open(Json::object()); }
  bool on_object_end(std::size_t, Error&) { return close(); }
  bool on_key_part(Text part, std::size_t, Error&) { return gather(part); }
  bool on_key(Text last, std::size_t, Error&) {
    gather(last);
    member_ = &(*open_.back())[parts_];
    parts_.clear();
    return true;
  }
  bool on_string_part(Text part, std::size_t, Error&) { return gather(part); }
  bool on_string(Text last, std::size_t, Error&) {
    gather(last);
    add(parts_);
    parts_.clear();
    return true;
  }
  // The parser is given the whole text at once, so only a number that is cut short comes in parts.
  bool on_number_part(Text, Error&) { return true; }
  bool on_int64(std::int64_t value, Text, Error&) { return add(value); }
  bool on_uint64(std::uint64_t value, Text, Error&) { return add(value); }
  // Boost's own conversion is often off in the last digits, so it only tells large from small.
  bool on_double(double roughly, Text text, Error& error) {
    double exactly = std::copysign(0.0, roughly);
    const auto result = std::from_chars(text.data(), text.data() + text.size(), exactly);
    if (result.ec == std::errc() || std::abs(roughly) < 1) return add(exactly);
    error = boost::json::error::exponent_overflow;
    return false;
  }
  bool on_bool(bool value, Error&) { return add(value); }
  bool on_null(Error&) { return add(nullptr); }
  bool on_comment_part(Text, Error&) { return true; }
  bool on_comment(Text, Error&) { return true; }

 private:
  // Not inlined, because the parser's templates would hold hundreds of copies.
  [[gnu::noinline]] bool gather(Text part) {
    parts_.append(part.data(), part.size());
    return true;
  }
  [[gnu::noinline]] bool add(Json value) {
    const bool is_element = !open_.empty() && open_.back()->is_array();
    last_ =
        is_element ? &open_.back()->push_back(std::move(value)) : &(*member_ = std::move(value));
    return true;
  }
  [[gnu::noinline]] bool open(Json container) {
    add(std::move(container));
    open_.push_back(last_);
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  Json document_;
  std::vector<Json*> open_;    // The arrays and objects that have begun and not ended.
  Json* member_ = &document_;  // Where the next value goes, unless an array is open.
  Json* last_ = nullptr;
  std::string parts_;  // A key or a string comes in parts if it has escapes.
};

std::string describe_syntax_error(std::string_view text, std::size_t at, std::string_view cause) {
  const std::string_view before = text.substr(0, at);
  const bool can_show = at < text.size() && text[at] > ' ' && text[at] <= '~';
  return fmt::format("parse error at line {}, column {}: {}{}",
                     std::ranges::count(before, '\n') + 1, at + 1 - (before.rfind('\n') + 1), cause,
                     can_show ? fmt::format(" at '{}'", text[at]) : "");
}

}  // namespace

Json parse_json(std::string_view text, std::string_view origin, std::size_t depth_limit) {
  text = require_utf8(text, origin);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw UsageError(located(origin, "the file is empty"));
  }
  boost::json::parse_options options;
  options.max_depth = depth_limit;
  boost::json::basic_parser<JsonBuilder> parser(options);
  JsonBuilder::Error error;
  const std::size_t end = parser.write_some(false, text.data(), text.size(), error);
  if (!error && end == text.size()) return parser.handler().take_document();
  if (error == boost::json::error::too_deep) {
    throw UsageError(located(
        origin, fmt::format("at byte {}: nested deeper than the limit of {}", end, depth_limit)));
  }
  if (!error) error = boost::json::error::extra_data;
  if (error == boost::json::error::syntax && end == text.size()) {
    error = boost::json::error::incomplete;
  }
  throw UsageError(located(origin, describe_syntax_error(text, end, error.message())));
}

}  // namespace tare
