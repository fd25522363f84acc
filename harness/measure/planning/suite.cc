#include "harness/measure/planning/suite.h"

#include <fmt/core.h>

#include "reports/formats/toml.h"
#include "reports/model/results.h"
#include "runtime/base/paths.h"

namespace tare::measure {
namespace {

// A value as it would be typed on the command line.
std::string as_typed(const toml::node& node, const std::string& key) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  throw UsageError(located(toml_origin(node.source()),
                           fmt::format("'{}' takes a string, a number, true or false here", key)));
}

Strings all_as_typed(const TomlEntry& entry) {
  const toml::array* list = entry.value->as_array();
  if (list == nullptr) return {as_typed(*entry.value, entry.key)};
  if (list->empty()) {
    throw UsageError(located(entry.origin, fmt::format("the list '{}' is empty", entry.key)));
  }
  Strings items;
  for (const toml::node& item : *list) items.push_back(as_typed(item, entry.key));
  return items;
}

void apply_entry(Request& request, const Option& option, const TomlEntry& entry,
                 const std::string& folder) {
  const Form form = option.syntax.form;
  const auto read = [&](const std::string& text) {
    option.read(request, {entry.key, text, entry.origin});
  };
  if (form == Form::kSweeps && entry.value->is_table()) {
    for (const TomlEntry& sweep : entries_as_written(*entry.value->as_table())) {
      const Strings values = all_as_typed(sweep);
      add_sweep(
          request.selection.sweeps,
          {sweep.key, sweep.value->is_array() ? values : split(values[0], ','), sweep.origin});
    }
  } else if (form == Form::kSweeps || form == Form::kTexts) {
    for (const std::string& text : all_as_typed(entry)) read(text);
  } else if (form == Form::kList) {
    read(join(all_as_typed(entry), ","));
  } else {
    const std::string text = as_typed(*entry.value, entry.key);
    read(form == Form::kPath && !text.empty() ? path_from(folder, text) : text);
  }
}

UsageError unknown_key(const TomlEntry& entry, bool in_run) {
  Strings keys;
  for (const Option& option : option_table()) {
    if (option.per_run || !in_run) keys.push_back(option.name);
  }
  if (!in_run) keys.emplace_back("run");
  return unknown_name(entry.origin, "key", entry.key, keys);
}

Suite::Run read_run(const toml::table& table, const std::string& folder) {
  Request request;
  for (const TomlEntry& entry : entries_as_written(table)) {
    const Option* option = results::find(option_table(), entry.key);
    if (option == nullptr) throw unknown_key(entry, true);
    if (!option->per_run) {
      throw UsageError(
          located(entry.origin, fmt::format("'{}' holds for the whole suite", entry.key)),
          "move it above the first [[run]]");
    }
    apply_entry(request, *option, entry, folder);
  }
  return {request.selection, toml_origin(table.source())};
}

}  // namespace

Suite parse_suite(std::string_view text, const std::string& path) {
  const toml::table document = parse_toml(text, path);
  Suite suite;
  for (const TomlEntry& entry : entries_as_written(document)) {
    if (const Option* option = results::find(option_table(), entry.key)) {
      apply_entry(suite.defaults, *option, entry, folder_of(path));
    } else if (entry.key != "run") {
      throw unknown_key(entry, false);
    } else if (entry.value->is_array_of_tables()) {
      for (const toml::node& run : *entry.value->as_array()) {
        suite.runs.push_back(read_run(*run.as_table(), folder_of(path)));
      }
    } else {
      throw UsageError(located(entry.origin, "'run' must be a list of tables"),
                       "start each with [[run]], in double brackets");
    }
  }
  if (suite.runs.empty()) suite.runs.push_back({.origin = path + ":1"});
  return suite;
}

}  // namespace tare::measure
