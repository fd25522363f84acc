#include "harness/cli/command.h"

#include <stdexcept>

namespace tare::cli {
namespace {

// "5; 1 for smoke, 10 for full". Empty for a switch that is simply off.
std::string default_text(const measure::Option::Default& fallback) {
  if (!fallback.description.empty()) return fallback.description;
  Strings by_preset;
  if (!fallback.smoke.empty()) by_preset.push_back(fallback.smoke + " for smoke");
  if (!fallback.full.empty()) by_preset.push_back(fallback.full + " for full");
  if (by_preset.empty()) return fallback.value == "false" ? "" : fallback.value;
  return fallback.value + "; " + join(by_preset);
}

}  // namespace

Option shared(const std::string& name, const std::string& help, const std::string& fallback) {
  const bool negated = name.starts_with("no-");
  const measure::Option* row = results::find(measure::option_table(), name.substr(negated ? 3 : 0));
  if (row == nullptr) throw std::logic_error("there is no shared option " + name);
  std::string text = !help.empty() ? help : negated ? row->negated_help : row->help;
  if (!row->syntax.limits.empty()) text += "; " + row->syntax.limits;
  const std::string shown = !fallback.empty() || negated ? fallback : default_text(row->fallback);
  if (!shown.empty()) text += " (default: " + shown + ")";
  return {"--" + name, row->syntax.placeholder, text, row->syntax.repeatable, {}, row};
}

std::optional<std::string> Arguments::find(std::string_view name) const {
  const auto* option = results::find(given, name);
  if (option == nullptr) return std::nullopt;
  return option->value;
}

Strings Arguments::find_all(std::string_view name) const {
  Strings values;
  for (const auto& option : given) {
    if (option.name == name) values.push_back(option.value);
  }
  return values;
}

Strings Arguments::find_items(std::string_view name) const {
  Strings items;
  for (const std::string& list : find_all(name)) {
    for (const std::string& item : split(list, ',')) add_once(items, item);
  }
  return items;
}

std::optional<double> Arguments::find_seconds(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return measure::OptionValue{name.substr(2), *find(name)}.seconds();
}

measure::Request Arguments::request(measure::Request request) const {
  for (const auto& [name, value] : given) {
    const measure::Option* row = results::find(command->options, name)->row;
    if (row == nullptr) continue;
    row->read(request, {row->name, name.starts_with("--no-") ? "false" : value});
  }
  return request;
}

}  // namespace tare::cli
