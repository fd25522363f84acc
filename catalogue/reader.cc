#include "catalogue/reader.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>

#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare::catalogue {
namespace {

const Strings kTypes{"u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64", "string"};

// Names become identifiers in generated code, where these are keywords, macros or taken.
constexpr std::string_view kReservedFields =
    "alignas alignof and and_eq apply asm auto bitand bitor bool break case catch char char8_t "
    "char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval "
    "constexpr constinit continue decltype default delete do double dynamic_cast else enum errno "
    "explicit export extern false float for friend goto if inline int linux long mutable namespace "
    "new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return sa_handler sa_sigaction si_addr si_fd si_pid si_status "
    "si_uid si_value short signed sizeof st_atime st_ctime st_mtime static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename "
    "typeof union unix unsigned using virtual void volatile wchar_t while xor xor_eq";
constexpr std::string_view kReservedStructs = "Catalogue EventInfo EventList FieldInfo FieldType";

std::string origin_of(const toml::source_region& place) {
  return fmt::format("{}:{}", *place.path, place.begin.line);
}

UsageError error_at(const toml::source_region& place, std::string_view cause,
                    std::string fix = {}) {
  return UsageError(located(origin_of(place), cause), std::move(fix));
}

// The user's text, cut short and made safe to print.
std::string shown(std::string_view text) {
  std::string plain = without_controls(text.substr(0, kLongestName));
  std::ranges::replace(plain, '\n', '?');
  return plain + (text.size() > kLongestName ? "..." : "");
}

void require_identifier(const toml::node& place, const std::string& name) {
  if (name.empty() || name[0] < 'a' || name[0] > 'z' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw error_at(
        place.source(),
        fmt::format("'{}' is not a name of lower-case letters, digits and _", shown(name)),
        "start with a letter, as in block_read");
  }
  if (name.size() > kLongestName) {
    throw error_at(place.source(),
                   fmt::format("'{}' is longer than {} letters", shown(name), kLongestName));
  }
}

void require_field_name(const toml::node& place, const std::string& name,
                        const std::vector<FieldSpec>& earlier) {
  require_identifier(place, name);
  if (contains(split(kReservedFields, ' '), name)) {
    throw error_at(place.source(), fmt::format("'{}' can't name a field in C++", name),
                   fmt::format("call it {}_, say", name));
  }
  for (const FieldSpec& other : earlier) {
    if (other.name != name) continue;
    throw error_at(place.source(), fmt::format("the name '{}' is used twice", name));
  }
}

void require_event_name(const toml::node& place, const std::string& name,
                        const std::vector<EventSpec>& others, std::size_t of_earlier_files) {
  require_identifier(place, name);
  const std::string type = camel_case(name);
  if (contains(split(kReservedStructs, ' '), type)) {
    throw error_at(place.source(), fmt::format("the name '{}' is reserved", name),
                   "choose another");
  }
  for (std::size_t at = 0; at < others.size(); ++at) {
    if (camel_case(others[at].name) != type) continue;
    throw error_at(
        place.source(),
        others[at].name != name
            ? fmt::format("'{}' and '{}' would both be the struct {}", others[at].name, name, type)
        : at < of_earlier_files ? fmt::format("the catalogue has an event '{}' already", name)
                                : fmt::format("the name '{}' is used twice", name),
        "choose another name");
  }
}

FieldSpec read_field(const toml::node& node) {
  const std::string text = node.value_or(std::string());
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) throw error_at(node.source(), "a field is \"name: type\"");
  FieldSpec field{std::string(trim(text.substr(0, colon))),
                  std::string(trim(text.substr(colon + 1)))};
  if (!contains(kTypes, field.type)) {
    throw unknown_name(origin_of(node.source()), "type", shown(field.type), kTypes);
  }
  return field;
}

void require_one_short_line(const toml::node& place, const std::string& format) {
  if (format.size() > kLongestFormat) {
    throw error_at(place.source(), fmt::format("a format has at most {} bytes", kLongestFormat));
  }
  if (std::any_of(format.begin(), format.end(), [](unsigned char it) { return it < ' '; })) {
    throw error_at(place.source(), "a format is one line, without control characters");
  }
}

void require_one_placeholder_per_field(const toml::node& place, const EventSpec& event) {
  std::size_t placeholders = 0;
  const std::string& format = event.format;
  for (std::size_t at = 0; (at = format.find_first_of("{}", at)) != std::string::npos; at += 2) {
    if (format.compare(at, 2, "{}") != 0) {
      throw error_at(place.source(), "a brace in a format must be part of {}");
    }
    if (format.find_first_of("{0123456789", at + 2) == at + 2) {
      throw error_at(place.source(), "a {} is followed by a digit or by another {}",
                     "put a space between them, or the text tracers can't be read back");
    }
    ++placeholders;
  }
  if (placeholders != event.fields.size()) {
    throw error_at(place.source(),
                   fmt::format("the format of '{}' has {} {{}} for {} fields", shown(event.name),
                               placeholders, event.fields.size()));
  }
}

EventSpec read_event(const toml::node& node) {
  const toml::node_view entry(node);
  const toml::array* fields = entry["fields"].as_array();
  if (!entry["name"].is_string() || !entry["format"].is_string() || fields == nullptr ||
      node.as_table()->size() != 3) {
    throw error_at(node.source(), "an event has a name, a format, a list of fields, and no more",
                   R"(as in: name = "sent", format = "sent {} bytes", fields = ["bytes: u32"])");
  }
  if (fields->size() > kMostFields) {
    throw error_at(fields->source(), fmt::format("an event has at most {} fields", kMostFields));
  }
  EventSpec event{entry["name"].value_or(std::string()), entry["format"].value_or(std::string())};
  for (const toml::node& item : *fields) {
    FieldSpec field = read_field(item);
    require_field_name(item, field.name, event.fields);
    event.fields.push_back(std::move(field));
  }
  require_one_short_line(*entry["format"].node(), event.format);
  require_one_placeholder_per_field(*entry["format"].node(), event);
  return event;
}

}  // namespace

std::string camel_case(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const char letter : name) {
    if (letter != '_') result += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    starts_word = letter == '_';
  }
  return result;
}

std::vector<EventSpec> parse(std::string_view text, const std::string& path,
                             const std::vector<EventSpec>& earlier) {
  toml::table document;
  try {
    document = toml::parse(text, std::string_view(path));
  } catch (const toml::parse_error& error) {
    throw error_at(error.source(), error.description());
  }
  for (const auto& [key, value] : document) {
    if (key == "event" && value.is_array()) continue;
    throw error_at(key.source(), fmt::format("'{}' is not expected here", shown(key.str())),
                   "start each event with the line [[event]]");
  }
  const toml::array* entries = document["event"].as_array();
  if (entries == nullptr || entries->empty())
    throw UsageError(path + ": there is no [[event]] table");
  std::vector<EventSpec> events = earlier;
  for (const toml::node& entry : *entries) {
    if (events.size() == kMostEvents) {
      throw error_at(
          entry.source(),
          fmt::format("the catalogue is full: it holds {} events, {} of them from before this file",
                      kMostEvents, earlier.size()));
    }
    EventSpec event = read_event(entry);
    require_event_name(entry, event.name, events, earlier.size());
    events.push_back(std::move(event));
  }
  return {events.begin() + std::ssize(earlier), events.end()};
}

}  // namespace tare::catalogue
