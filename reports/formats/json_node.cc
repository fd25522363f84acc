#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "reports/formats/json_reader.h"
#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare {
namespace {

// The path from `from` down to `target`, like ".cells[0]". It is searched for only after a failure,
// so that reading a good document spends nothing on paths.
std::optional<std::string> json_path(const Json& from, const Json* target) {
  if (&from == target) return "";
  for (const auto& [key, value] : from.members()) {
    if (const auto rest = json_path(value, target)) return fmt::format(".{}{}", key, *rest);
  }
  for (const Json& value : from) {
    if (const auto rest = json_path(value, target)) {
      return fmt::format("[{}]{}", &value - from.begin(), *rest);
    }
  }
  return std::nullopt;
}

}  // namespace

void JsonNode::fail(std::string_view cause) const {
  // A member may be absent from the document, but its parent never is.
  std::string place = parent_ != nullptr && parent_->is_object()
                          ? fmt::format("{}.{}", *json_path(*document_, parent_), key_)
                          : *json_path(*document_, json_);
  if (place.starts_with('.')) place.erase(0, 1);
  throw UsageError(located(origin_, located(place, cause)));
}

void JsonNode::require(bool holds, std::string_view wanted) const {
  if (holds) return;
  fail(fmt::format("expected {}, found {}", wanted, is_null() ? "nothing" : json_->type_name()));
}

void JsonNode::require_format(const JsonFormat& format) const {
  if (json()["format"] != format.name) {
    throw UsageError(located(origin_, fmt::format(R"(not {}: it lacks "format": "{}")",
                                                  format.description, format.name)),
                     std::string(format.fix));
  }
  if (const std::uint64_t version = (*this)["version"].whole(); version != format.version) {
    throw UsageError(
        located(origin_, fmt::format("the document is version {}, and this tare reads version {}",
                                     version, format.version)),
        version > format.version ? "read it with a newer tare" : "");
  }
}

JsonNode JsonNode::operator[](const char* key) const {
  require(json_->is_object(), "an object");
  return child(json()[key], key);
}

std::string JsonNode::text() const {
  require(json_->is_string(), "a string");
  return json_->text();
}

std::size_t JsonNode::one_of(const Strings& choices) const {
  const auto found = std::ranges::find(choices, text());
  if (found == choices.end()) fail("expected one of " + join(choices));
  return static_cast<std::size_t>(found - choices.begin());
}

double JsonNode::number() const {
  require(json_->is_number(), "a number");
  return json_->number();
}

std::optional<double> JsonNode::number_or_null() const {
  if (is_null()) return std::nullopt;
  require(json_->is_number(), "a number or null");
  return json_->number();
}

double JsonNode::number_or_nan() const {
  return number_or_null().value_or(std::numeric_limits<double>::quiet_NaN());
}

std::variant<double, std::string> JsonNode::number_or_text() const {
  if (json_->is_string()) return json_->text();
  require(is_null() || json_->is_number(), "a number or a string");
  return number_or_nan();
}

std::uint64_t JsonNode::whole() const {
  require(json_->is_whole(), "a whole number that isn't negative");
  return json_->whole();
}

unsigned JsonNode::unsigned_or(unsigned absent) const {
  require(whole_or(absent) <= std::numeric_limits<unsigned>::max(), "a number below 2^32");
  return static_cast<unsigned>(whole_or(absent));
}

bool JsonNode::flag_or(bool absent) const {
  require(is_null() || json_->is_bool(), "true or false");
  return is_null() ? absent : json() == true;
}

}  // namespace tare
