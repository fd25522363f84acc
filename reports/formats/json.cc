#include "reports/formats/json.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <unordered_map>

namespace tare {
namespace {

// Up to this many members, searching an object costs less than keeping an index of it.
constexpr std::size_t kMostMembersSearched = 32;

// Whether an integer would read back as exactly this double. Negative zero would not.
bool is_exact_integer(double number) {
  return std::abs(number) < 0x1p53 && number == std::trunc(number) &&
         !(number == 0 && std::signbit(number));
}

void append_chars(std::string& out, auto... arguments) {
  std::array<char, 32> text{};
  out.append(text.data(), std::to_chars(text.begin(), text.end(), arguments...).ptr);
}

// The fewest digits that read back exactly, with a point or an exponent to show that it's a double.
void append_double(std::string& out, double number) {
  if (!std::isfinite(number)) {
    out += "null";
  } else if (number != 0 && (std::abs(number) < 1e-4 || std::abs(number) >= 1e15)) {
    append_chars(out, number, std::chars_format::scientific);
  } else {
    append_chars(out, number, std::chars_format::fixed);
    if (number == std::trunc(number)) out += ".0";
  }
}

}  // namespace

struct Json::Object {
  std::vector<Member> members;
  std::unique_ptr<std::unordered_map<std::string, std::size_t>> index;  // Only in a large object.

  Json* find(std::string_view key) {
    if (index) {
      const auto found = index->find(std::string(key));
      return found == index->end() ? nullptr : &members[found->second].value;
    }
    for (Member& member : members) {
      if (member.key == key) return &member.value;
    }
    return nullptr;
  }

  Json& add(std::string_view key) {
    members.push_back({std::string(key), Json()});
    if (members.size() > kMostMembersSearched) {
      if (!index) index = std::make_unique<decltype(index)::element_type>();
      while (index->size() < members.size()) {
        index->emplace(members[index->size()].key, index->size());
      }
    }
    return members.back().value;
  }
};

Json::Json(std::string text)
    : kind_(Kind::kString), held_{.string = new std::string(std::move(text))} {}
Json::Json(std::string_view text) : kind_(Kind::kString), held_{.string = new std::string(text)} {}
Json::Json(const char* text) : Json(std::string_view(text)) {}

Json::Json(std::initializer_list<Member> members) : Json(object()) {
  for (const Member& member : members) (*this)[member.key] = member.value;
}

Json Json::array() {
  Json json;
  json.held_.array = new std::vector<Json>;
  json.kind_ = Kind::kArray;
  return json;
}

Json Json::object() {
  Json json;
  json.held_.object = new Object;
  json.kind_ = Kind::kObject;
  return json;
}

Json::Json(const Json& other) : Json() {
  if (other.is_string()) {
    *this = other.text();
  } else if (other.is_array()) {
    *this = *other.held_.array;
  } else if (other.is_object()) {
    *this = object();
    update(other);
  } else {
    kind_ = other.kind_;
    held_ = other.held_;
  }
}

Json& Json::operator=(Json other) noexcept {
  std::swap(kind_, other.kind_);
  std::swap(held_, other.held_);
  return *this;
}

Json::~Json() {
  if (is_string()) {
    delete held_.string;
  } else if (is_array()) {
    delete held_.array;
  } else if (is_object()) {
    delete held_.object;
  }
}

bool Json::is_whole() const {
  return kind_ == Kind::kUnsigned ||
         (kind_ == Kind::kDouble && held_.real >= 0 && is_exact_integer(held_.real));
}

const char* Json::type_name() const {
  constexpr std::array kNames{"null",   "boolean", "number", "number",
                              "number", "string",  "array",  "object"};
  return kNames[static_cast<std::size_t>(kind_)];
}

void Json::require(bool holds, const char* wanted) const {
  if (!holds) throw std::logic_error(dump() + " is not " + wanted);
}

double Json::number() const {
  require(is_number(), "a number");
  if (kind_ == Kind::kNegative) return static_cast<double>(static_cast<std::int64_t>(held_.bits));
  return kind_ == Kind::kDouble ? held_.real : static_cast<double>(held_.bits);
}

std::uint64_t Json::whole() const {
  require(is_whole(), "a whole number");
  return kind_ == Kind::kDouble ? static_cast<std::uint64_t>(held_.real) : held_.bits;
}

const std::string& Json::text() const {
  require(is_string(), "a string");
  return *held_.string;
}

std::span<const Json::Member> Json::members() const {
  return is_object() ? held_.object->members : std::span<const Member>();
}

std::span<const Json> Json::elements() const {
  return is_array() ? *held_.array : std::span<const Json>();
}

std::size_t Json::size() const { return is_object() ? members().size() : elements().size(); }

const Json* Json::find(std::string_view key) const {
  return is_object() ? held_.object->find(key) : nullptr;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json kAbsent;
  const Json* found = find(key);
  return found != nullptr ? *found : kAbsent;
}

const Json& Json::at(std::string_view key) const {
  if (const Json* found = find(key)) return *found;
  throw std::out_of_range(dump() + " has no member " + std::string(key));
}

const Json& Json::operator[](std::size_t index) const {
  require(is_array(), "an array");
  return held_.array->at(index);
}

Json& Json::operator[](std::size_t index) {
  require(is_array(), "an array");
  return held_.array->at(index);
}

Json& Json::operator[](std::string_view key) {
  if (is_null()) *this = object();
  require(is_object(), "an object");
  Json* found = held_.object->find(key);
  return found != nullptr ? *found : held_.object->add(key);
}

Json& Json::push_back(Json element) {
  if (is_null()) *this = array();
  require(is_array(), "an array");
  return held_.array->emplace_back(std::move(element));
}

void Json::update(const Json& object) {
  for (const Member& member : object.members()) (*this)[member.key] = member.value;
}

bool Json::operator==(const Json& other) const {
  if (is_number() && other.is_number() && std::max(kind_, other.kind_) == Kind::kDouble) {
    return number() == other.number();
  }
  if (kind_ != other.kind_ || size() != other.size()) return false;
  if (is_string()) return text() == other.text();
  if (is_array()) return *held_.array == *other.held_.array;
  if (!is_object()) return is_null() || held_.bits == other.held_.bits;
  return std::ranges::all_of(members(), [&](const Member& member) {
    const Json* found = other.find(member.key);
    return found != nullptr && *found == member.value;
  });
}

void Json::write(std::string& out, const JsonStyle& style, std::size_t depth) const {
  switch (kind_) {
    case Kind::kNull:
      out += "null";
      return;
    case Kind::kBool:
      out += held_.bits != 0 ? "true" : "false";
      return;
    case Kind::kUnsigned:
      return append_chars(out, held_.bits);
    case Kind::kNegative:
      return append_chars(out, static_cast<std::int64_t>(held_.bits));
    case Kind::kDouble:
      return style.whole_as_integer && is_exact_integer(held_.real)
                 ? append_chars(out, static_cast<std::int64_t>(held_.real))
                 : append_double(out, held_.real);
    case Kind::kString:
      append_json_string(out, *held_.string, JsonEscapes::kMinimal);
      return;
    case Kind::kArray:
    case Kind::kObject:
      break;
  }
  const bool is_one_line = style.indent == 0 || empty() ||
                           (style.compact_flat_arrays && is_array() &&
                            std::ranges::all_of(elements(), &Json::is_scalar));
  const auto start_line = [&](std::size_t level) {
    if (!is_one_line) out.append("\n").append(level * style.indent, ' ');
  };
  out += is_array() ? '[' : '{';
  for (std::size_t at = 0, count = size(); at < count; ++at) {
    if (at > 0) out += ',';
    start_line(depth + 1);
    if (is_object()) {
      append_json_string(out, members()[at].key, JsonEscapes::kMinimal);
      out += is_one_line ? ":" : ": ";
    }
    (is_object() ? members()[at].value : elements()[at]).write(out, style, depth + 1);
  }
  start_line(depth);
  out += is_array() ? ']' : '}';
}

std::string Json::dump(JsonStyle style) const {
  std::string out;
  write(out, style, 0);
  return out;
}

std::ostream& operator<<(std::ostream& out, const Json& json) { return out << json.dump(); }

bool append_json_string(std::string& out, std::string_view text, JsonEscapes escapes) {
  constexpr std::string_view kWithShortForm = "\"\\\b\f\n\r\t";
  constexpr std::string_view kShortForms = "\"\\bfnrt";
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  const bool for_terminal = escapes == JsonEscapes::kForTerminal;
  bool is_valid = true;
  std::size_t copied = 0;
  out += '"';
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 code = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro.
    U8_NEXT(text, next, text.size(), code);  // A macro, so it needs no library. Negative if bad.
    const bool is_control = code < ' ' || (for_terminal && code >= 0x7f && code <= 0x9f);
    if (!is_control && code != '"' && code != '\\') continue;
    out.append(text, copied, start - copied);
    if (code < 0) {
      is_valid = false;
      out += for_terminal ? "\\ufffd" : "\uFFFD";
      if (for_terminal) next = start + 1;
    } else if (const std::size_t form = kWithShortForm.find(static_cast<char>(code));
               form != std::string_view::npos && !(for_terminal && is_control)) {
      out += {'\\', kShortForms[form]};
    } else {
      out += {'\\', 'u', '0', '0', kHexDigits[code >> 4], kHexDigits[code & 0xf]};
    }
    copied = next;
  }
  out.append(text, copied) += '"';
  return is_valid;
}

}  // namespace tare
