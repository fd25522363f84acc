// Reading JSON, with errors that name the file and the place. Everything here throws UsageError.
// `origin` is the file's name, with which each message starts unless it is empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "reports/formats/json.h"
#include "runtime/base/strings.h"

namespace tare {

// Values are copied and freed recursively, so deep enough nesting would overflow the stack.
inline constexpr std::size_t kJsonDepthLimit = 32;

// Reads strict JSON in UTF-8, after a byte-order mark if there is one. Doubles are read exactly.
// A key that is repeated keeps its first position and its last value.
Json parse_json(std::string_view text, std::string_view origin = {},
                std::size_t depth_limit = kJsonDepthLimit);

// One of tare's own documents, which names its "format" and "version".
struct JsonFormat {
  std::string_view name;
  std::uint64_t version = 1;
  std::string_view description;  // Completes "FILE: not ...".
  std::string_view fix = {};     // What to do about a file of another format.
};

// A value in a document, whose accessors refuse a wrong type. A member that is absent reads as
// null. The document and `origin` must outlive the node.
class JsonNode {
 public:
  explicit JsonNode(const Json& document, std::string_view origin = {})
      : document_(&document), origin_(origin), json_(&document) {}

  const Json& json() const { return *json_; }
  bool is_null() const { return json_->is_null(); }
  std::string key() const { return std::string(key_); }

  // "ORIGIN: PLACE: CAUSE", with a place like cells[0].name.
  [[noreturn]] void fail(std::string_view cause) const;
  // Unless it holds, fails with "expected WANTED, found TYPE".
  void require(bool holds, std::string_view wanted) const;
  void require_format(const JsonFormat& format) const;

  JsonNode operator[](const char* key) const;
  // The same node, having refused one that is absent or no array.
  JsonNode required_array() const {
    require(json_->is_array(), "an array");
    return *this;
  }

  // What `decode` makes of each child; by default, the children themselves. Null has none.
  template <class Decode = std::identity>
  auto members(Decode decode = {}) const {
    require(is_null() || json_->is_object(), "an object");
    std::vector<std::decay_t<std::invoke_result_t<Decode&, JsonNode>>> list;
    list.reserve(json_->size());
    for (const auto& [key, value] : json_->members()) {
      list.push_back(std::invoke(decode, child(value, key)));
    }
    return list;
  }
  template <class Decode = std::identity>
  auto elements(Decode decode = {}) const {
    require(is_null() || json_->is_array(), "an array");
    std::vector<std::decay_t<std::invoke_result_t<Decode&, JsonNode>>> list;
    list.reserve(json_->size());
    for (const Json& value : json_->elements()) list.push_back(std::invoke(decode, child(value)));
    return list;
  }

  std::string text() const;
  std::string text_or(const char* absent) const { return is_null() ? absent : text(); }
  Strings texts() const { return elements(&JsonNode::text); }
  // The index of the node's text among `choices`.
  std::size_t one_of(const Strings& choices) const;

  double number() const;
  std::optional<double> number_or_null() const;
  double number_or_nan() const;  // A number that isn't finite is written as null.
  std::variant<double, std::string> number_or_text() const;  // Null is NaN.
  std::uint64_t whole() const;
  std::uint64_t whole_or(std::uint64_t absent) const { return is_null() ? absent : whole(); }
  unsigned unsigned_or(unsigned absent) const;
  bool flag_or(bool absent) const;

 private:
  JsonNode child(const Json& value, std::string_view key = {}) const {
    JsonNode node(*document_, origin_);
    node.parent_ = json_;
    node.json_ = &value;
    node.key_ = key;
    return node;
  }

  const Json* document_;
  std::string_view origin_;
  const Json* parent_ = nullptr;
  const Json* json_;
  std::string_view key_;
};

}  // namespace tare
