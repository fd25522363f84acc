// tare-catalogue EVENTS.toml HEADER writes the structs that tare/events.h describes.
#include <fmt/format.h>

#include <cctype>

#include "catalogue/reader.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::catalogue {
namespace {

std::string camel_case(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const char letter : name) {
    if (letter != '_') result += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    starts_word = letter == '_';
  }
  return result;
}

std::string cpp_type(const std::string& type) {
  if (type == "string") return "std::string_view";
  if (type[0] == 'f') return type == "f32" ? "float" : "double";
  return fmt::format("std::{}int{}_t", type[0] == 'u' ? "u" : "", type.substr(1));
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const bool plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    literal += plain ? std::string(1, letter)
                     : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return literal + '"';
}

std::string event_struct(const EventSpec& event, std::size_t id) {
  std::vector<std::string> infos;
  std::vector<std::string> names;
  std::string members;
  for (const FieldSpec& field : event.fields) {
    infos.push_back(fmt::format("{{\"{}\", FieldType::k{}}}", field.name, camel_case(field.type)));
    names.push_back(field.name);
    members += fmt::format("  {} {};\n", cpp_type(field.type), field.name);
  }
  return fmt::format(R"(
inline constexpr std::array<FieldInfo, {count}> k{type}Fields{{{{{infos}}}}};
inline constexpr EventInfo k{type}Info{{{id}, "{name}", {format}, k{type}Fields}};

struct {type} {{
  static constexpr const EventInfo& kInfo = k{type}Info;
{members}
  [[gnu::always_inline]] decltype(auto) apply(auto&& _visit) const {{ return _visit({names}); }}
}};
)",
                     fmt::arg("type", camel_case(event.name)), fmt::arg("count", infos.size()),
                     fmt::arg("infos", fmt::join(infos, ", ")), fmt::arg("id", id),
                     fmt::arg("name", event.name), fmt::arg("format", string_literal(event.format)),
                     fmt::arg("members", members), fmt::arg("names", fmt::join(names, ", ")));
}

std::string header(const std::vector<EventSpec>& events) {
  std::string structs;
  std::vector<std::string> types;
  for (const EventSpec& event : events) {
    structs += event_struct(event, types.size());
    types.push_back(camel_case(event.name));
  }
  return fmt::format(R"(// Generated from events.toml by tare-catalogue.
#pragma once

#include <array>

#include "tare/events.h"

namespace tare::events {{
{}
using Catalogue = EventList<{}>;
inline constexpr std::array kCatalogue{{&k{}Info}};

}}  // namespace tare::events
)",
                     structs, fmt::join(types, ", "), fmt::join(types, "Info, &k"));
}

}  // namespace
}  // namespace tare::catalogue

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw tare::UsageError("expected: tare-catalogue EVENTS.toml HEADER");
    const auto events = tare::catalogue::parse(tare::read_file(argv[1], tare::kMiB), argv[1]);
    tare::write_file_atomically(argv[2], tare::catalogue::header(events));
    return 0;
  } catch (const tare::UsageError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
