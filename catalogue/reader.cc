#include "catalogue/reader.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>

#include "runtime/base/errors.h"

namespace tare::catalogue {
namespace {

constexpr std::array<std::string_view, 11> kTypes{"u8",  "u16", "u32", "u64", "i8",    "i16",
                                                  "i32", "i64", "f32", "f64", "string"};

UsageError error_at(const toml::source_region& place, std::string_view cause) {
  return UsageError(fmt::format("{}:{}: {}", *place.path, place.begin.line, cause));
}

std::string trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return std::string(text);
}

// Names become identifiers in generated code.
template <class Spec>
void require_new_name(const toml::node& place, const std::string& name,
                      const std::vector<Spec>& earlier) {
  if (name.empty() || name[0] < 'a' || name[0] > 'z' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw error_at(place.source(),
                   fmt::format("'{}' is not a name of lower-case letters, digits and _", name));
  }
  if (std::any_of(earlier.begin(), earlier.end(),
                  [&](const Spec& it) { return it.name == name; })) {
    throw error_at(place.source(), fmt::format("the name '{}' is used twice", name));
  }
}

FieldSpec read_field(const toml::node& node) {
  const std::string text = node.value_or(std::string());
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) throw error_at(node.source(), "a field is \"name: type\"");
  FieldSpec field{trimmed(text.substr(0, colon)), trimmed(text.substr(colon + 1))};
  if (std::find(kTypes.begin(), kTypes.end(), field.type) == kTypes.end()) {
    throw error_at(node.source(), fmt::format("there is no type '{}'; the types are: {}",
                                              field.type, fmt::join(kTypes, ", ")));
  }
  return field;
}

void require_one_placeholder_per_field(const toml::node& place, const EventSpec& event) {
  std::size_t placeholders = 0;
  const std::string& format = event.format;
  for (std::size_t at = 0; (at = format.find_first_of("{}", at)) != std::string::npos; at += 2) {
    if (format.compare(at, 2, "{}") != 0) {
      throw error_at(place.source(), "a brace in a format must be part of {}");
    }
    ++placeholders;
  }
  if (placeholders != event.fields.size()) {
    throw error_at(place.source(), fmt::format("the format of '{}' has {} {{}} for {} fields",
                                               event.name, placeholders, event.fields.size()));
  }
}

EventSpec read_event(const toml::node& node) {
  const toml::node_view entry(node);
  const toml::array* fields = entry["fields"].as_array();
  if (!entry["name"].is_string() || !entry["format"].is_string() || fields == nullptr ||
      node.as_table()->size() != 3) {
    throw error_at(node.source(), "an event has a name, a format, a list of fields, and no more");
  }
  EventSpec event{entry["name"].value_or(std::string()), entry["format"].value_or(std::string())};
  for (const toml::node& item : *fields) {
    FieldSpec field = read_field(item);
    require_new_name(item, field.name, event.fields);
    event.fields.push_back(std::move(field));
  }
  require_one_placeholder_per_field(*entry["format"].node(), event);
  return event;
}

}  // namespace

std::vector<EventSpec> parse(std::string_view text, const std::string& path) {
  toml::table document;
  try {
    document = toml::parse(text, std::string_view(path));
  } catch (const toml::parse_error& error) {
    throw error_at(error.source(), error.description());
  }
  const toml::array* entries = document["event"].as_array();
  if (entries == nullptr) throw UsageError(path + ": there is no [[event]] table");
  std::vector<EventSpec> events;
  for (const toml::node& entry : *entries) {
    EventSpec event = read_event(entry);
    require_new_name(entry, event.name, events);
    events.push_back(std::move(event));
  }
  return events;
}

}  // namespace tare::catalogue
