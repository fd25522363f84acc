#include "harness/command/command_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/base/paths.h"

namespace tare::command {
namespace {

// A command in both of the forms that it may run in.
struct ParsedCommand {
  Strings words;
  std::string script;
  bool needs_shell = false;
};

std::string program_path_of(const std::string& word) {
  if (word.find('/') == std::string::npos) return find_program(word);
  return access(word.c_str(), X_OK) == 0 && !is_folder(word) ? word : "";
}

bool is_placeholder_at(std::string_view text, std::size_t at, const std::string& key) {
  return text.substr(at).starts_with("{" + key + "}") && (at == 0 || text[at - 1] != '$');
}

ParsedCommand parse_command(std::string_view text, const Values& values) {
  ParsedCommand parsed;
  std::optional<std::string> word;
  const auto append = [&](std::string_view more) { word = word.value_or("").append(more); };
  const auto end_word = [&] {
    if (word) parsed.words.push_back(*word);
    word.reset();
  };
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const auto value = std::ranges::find_if(
        values, [&](const auto& one) { return is_placeholder_at(text, at, one.name); });
    if (value != values.end()) {
      // This form gives one word, both inside double quotes and outside them.
      const std::string argument =
          fmt::format(R"(${{{0}+"${{{0}}}"}})", value - values.begin() + 1);
      parsed.script += quote == '\'' ? "'" + argument + "'" : argument;
      append(value->value);
      at += value->name.size() + 1;
      continue;
    }
    parsed.script += letter;
    if (letter == '\\' && quote != '\'' && at + 1 < text.size()) {
      parsed.script += text[++at];
      append(text.substr(at, 1));
      parsed.needs_shell = true;
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
      append("");
    } else if (quote == 0 && (letter == ' ' || letter == '\t')) {
      end_word();
    } else {
      const std::string_view special = quote == 0 ? "|&;<>()$`*?[#~\n" : quote == '"' ? "$`" : "";
      parsed.needs_shell = parsed.needs_shell || special.find(letter) != std::string_view::npos;
      append(text.substr(at, 1));
    }
  }
  if (quote != 0) throw UsageError(fmt::format("the command has an unclosed {}: {}", quote, text));
  end_word();
  return parsed;
}

}  // namespace

NamedCommand split_name(const std::string& typed) {
  const std::string text(trim(typed));
  const auto end = std::ranges::find_if_not(text, [](unsigned char letter) {
    return letter > 127 || std::isalnum(letter) != 0 || letter == '_' || letter == '-' ||
           letter == '.' || letter == '+';
  });
  if (end == text.begin() || end == text.end() || *end != '=') return {"", text};
  const std::string name(text.begin(), end);
  const Strings words = plain_words(text);
  const bool could_be_variable = std::ranges::all_of(name, [](unsigned char letter) {
    return std::isupper(letter) != 0 || std::isdigit(letter) != 0 || letter == '_';
  });
  const auto program = std::ranges::find_if(
      words, [](const std::string& one) { return one.find('=') == std::string::npos; });
  // The program may not have been built yet, but then the value is no program either.
  if (could_be_variable && program != words.end() &&
      (!program_path_of(*program).empty() ||
       program_path_of(words.front().substr(name.size() + 1)).empty())) {
    return {"", text};
  }
  return {name, std::string(trim(text.substr(name.size() + 1)))};
}

bool has_placeholder(std::string_view text, const std::string& key) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_placeholder_at(text, at, key)) return true;
  }
  return false;
}

Strings plain_words(std::string_view text) { return parse_command(text, {}).words; }

Strings process_words(std::string_view text, const Values& values) {
  ParsedCommand parsed = parse_command(text, values);
  if (!parsed.needs_shell && !parsed.words.empty()) {
    // Anything else is a variable's assignment, the shell's own command, or for it to report.
    if (std::string path = program_path_of(parsed.words.front()); !path.empty()) {
      parsed.words.front() = std::move(path);
      return parsed.words;
    }
  }
  Strings words{"/bin/sh", "-c", parsed.script, "sh"};
  for (const auto& value : values) words.push_back(value.value);
  return words;
}

}  // namespace tare::command
