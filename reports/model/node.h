// Reading one of tare's JSON documents, with errors that name the file and the place.
#pragma once

#include <fmt/core.h>

#include <limits>

#include "reports/model/format.h"
#include "reports/model/results.h"
#include "runtime/base/errors.h"

namespace tare::results {

// Throws UsageError, naming `origin`.
Json parse_document(std::string_view text, const std::string& origin);

// A JSON value that can say where it is. A member that is absent reads as null.
class Node {
 public:
  Node(const Json& json, const std::string& origin) : json_(&json), step_(origin) {}

  bool is_null() const { return json_->is_null(); }
  const std::string& key() const { return step_; }

  [[noreturn]] void fail(const std::string& cause) const {
    throw UsageError(fmt::format("{}: {}", place(), cause));
  }

  void require(bool holds, std::string_view wanted) const {
    if (holds) return;
    fail(fmt::format("expected {}, found {}", wanted, is_null() ? "nothing" : json_->type_name()));
  }

  Node operator[](const char* name) const {
    static const Json absent;
    require(json_->is_object(), "an object");
    const auto found = json_->find(name);
    return {found == json_->end() ? absent : *found, this, name};
  }

  template <class Decode>
  auto members(Decode decode) const {
    require(is_null() || json_->is_object(), "an object");
    return children(decode);
  }

  template <class Decode>
  auto elements(Decode decode) const {
    require(is_null() || json_->is_array(), "an array");
    return children(decode);
  }

  std::string text() const {
    require(json_->is_string(), "a string");
    return json_->get<std::string>();
  }
  std::string text_or_empty() const { return is_null() ? "" : text(); }

  std::uint64_t whole() const {
    // Some tools save 3 as 3.0.
    const bool exact = json_->is_number_float() && is_whole(number()) && number() >= 0;
    require(json_->is_number_unsigned() || exact, "a whole number that isn't negative");
    return json_->get<std::uint64_t>();
  }

  std::uint64_t whole_or(std::uint64_t absent) const { return is_null() ? absent : whole(); }
  unsigned small_or(unsigned absent) const {
    require(whole_or(absent) <= std::numeric_limits<unsigned>::max(), "a number below 2^32");
    return static_cast<unsigned>(whole_or(absent));
  }

  bool flag_or(bool absent) const {
    require(is_null() || json_->is_boolean(), "true or false");
    return is_null() ? absent : json_->get<bool>();
  }

  std::optional<double> number_or_empty() const {
    if (is_null()) return std::nullopt;
    require(json_->is_number(), "a number or null");
    return json_->get<double>();
  }
  double number() const {
    return number_or_empty().value_or(std::numeric_limits<double>::quiet_NaN());
  }

  Value value() const {
    require(is_null() || json_->is_string() || json_->is_number(), "a number or a string");
    return json_->is_string() ? Value(text()) : Value(number());
  }

 private:
  Node(const Json& json, const Node* parent, std::string step)
      : json_(&json), parent_(parent), step_(std::move(step)) {}

  template <class Decode>
  auto children(Decode decode) const {
    std::vector<decltype(decode(*this))> list;
    for (auto child = json_->begin(); child != json_->end(); ++child) {
      list.push_back(decode(
          Node(*child, this, json_->is_object() ? child.key() : std::to_string(list.size()))));
    }
    return list;
  }

  std::string place() const {
    if (parent_ == nullptr) return step_;
    if (parent_->json_->is_array()) return fmt::format("{}[{}]", parent_->place(), step_);
    return parent_->place() + (parent_->parent_ == nullptr ? ": " : ".") + step_;
  }

  const Json* json_;
  const Node* parent_ = nullptr;
  std::string step_;  // The key or index within the parent; for the root, the file's name.
};

}  // namespace tare::results
