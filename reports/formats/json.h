// A JSON value, and writing one as text. json_reader.h has the reading side. It is a separate
// library, so that subjects, which only write JSON, link neither Boost.JSON nor ICU.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tare {

struct JsonStyle {
  unsigned indent = 0;               // Spaces for each level. With 0, all is on one line.
  bool compact_flat_arrays = false;  // An array that holds only scalars stays on one line.
  bool whole_as_integer = false;     // 3.0 is written as 3, if that reads back as the same double.
};

// An object keeps its members in the order in which they were added, and finds one in constant
// time. Integers keep all 64 bits.
class Json {
 public:
  struct Member;

  // NOLINTBEGIN(google-explicit-constructor): a document is written as a literal.
  Json() = default;
  Json(std::nullptr_t) {}
  template <std::integral Integer>
  Json(Integer value) : kind_(Kind::kUnsigned), held_{.bits = static_cast<std::uint64_t>(value)} {
    if constexpr (std::same_as<Integer, bool>) {
      kind_ = Kind::kBool;
    } else if (std::cmp_less(value, 0)) {
      kind_ = Kind::kNegative;
    }
  }
  Json(double value) : kind_(Kind::kDouble), held_{.real = value} {}
  Json(std::string text);
  Json(std::string_view text);
  Json(const char* text);
  Json(std::initializer_list<Member> members);
  template <class T>
  Json(const std::vector<T>& list) : Json(array()) {
    for (const T& element : list) push_back(element);
  }
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  template <class... T>
  Json(const std::variant<T...>& value)
      : Json(std::visit([](const auto& held) { return Json(held); }, value)) {}
  // NOLINTEND(google-explicit-constructor)
  static Json array();
  static Json object();

  Json(const Json& other);
  Json(Json&& other) noexcept
      : kind_(std::exchange(other.kind_, Kind::kNull)), held_(other.held_) {}
  Json& operator=(Json other) noexcept;
  ~Json();

  bool is_null() const { return kind_ == Kind::kNull; }
  bool is_bool() const { return kind_ == Kind::kBool; }
  bool is_number() const { return kind_ >= Kind::kUnsigned && kind_ <= Kind::kDouble; }
  bool is_string() const { return kind_ == Kind::kString; }
  bool is_array() const { return kind_ == Kind::kArray; }
  bool is_object() const { return kind_ == Kind::kObject; }
  bool is_scalar() const { return !is_array() && !is_object(); }
  // Whether it is a whole number that isn't negative. That includes 3.0, as some tools save 3 so.
  bool is_whole() const;
  // "null", "boolean", "number", "string", "array" or "object".
  const char* type_name() const;

  // These throw std::logic_error for a value of another type. JsonNode reads users' files.
  double number() const;
  std::uint64_t whole() const;
  const std::string& text() const;

  // Each is empty for a value of another type.
  std::span<const Member> members() const;
  std::span<const Json> elements() const;
  const Json* begin() const { return elements().data(); }
  const Json* end() const { return begin() + elements().size(); }
  std::size_t size() const;  // Of an array or an object.
  bool empty() const { return size() == 0; }

  // What is absent is nullptr for find(), null for [], and std::out_of_range for at().
  const Json* find(std::string_view key) const;
  bool contains(std::string_view key) const { return find(key) != nullptr; }
  const Json& operator[](std::string_view key) const;
  const Json& at(std::string_view key) const;
  const Json& operator[](std::size_t index) const;  // Throws std::out_of_range.

  // These turn null into an object or an array. Adding invalidates references to the siblings.
  Json& operator[](std::string_view key);  // Adds the member, as null, if it is absent.
  Json& operator[](std::size_t index);
  Json& push_back(Json element);
  void update(const Json& object);  // Sets each member that `object` has.

  // Doubles read back exactly, but those that aren't finite are written as null.
  std::string dump(JsonStyle style = {}) const;

  // Numbers are compared by value, and objects whatever the order of their members.
  bool operator==(const Json& other) const;
  friend std::ostream& operator<<(std::ostream& out, const Json& json);

 private:
  enum class Kind { kNull, kBool, kUnsigned, kNegative, kDouble, kString, kArray, kObject };
  struct Object;

  void require(bool holds, const char* wanted) const;
  void write(std::string& out, const JsonStyle& style, std::size_t depth) const;

  // 16 bytes in all, because a results file is mostly arrays of numbers. The pointers own.
  Kind kind_ = Kind::kNull;
  union {
    std::uint64_t bits;
    double real;
    std::string* string;
    std::vector<Json>* array;
    Object* object;
  } held_{};
};

struct Json::Member {
  std::string key;
  Json value;
};

enum class JsonEscapes {
  // Only what JSON requires, in its short forms such as \n. Each bad UTF-8 sequence is one U+FFFD.
  kMinimal,
  // For the bytes in a trace, which may be anything and are often printed on a terminal. Every
  // control character, with DEL and U+0080 to U+009F, is \u00XX. Each bad byte is \ufffd.
  kForTerminal,
};

// Appends `text` in quotes, for a writer that streams. Returns whether it was valid UTF-8.
bool append_json_string(std::string& out, std::string_view text, JsonEscapes escapes);

}  // namespace tare
