// A command describes itself as data, so that only main.cc pays for compiling the flag parser.
// To add one, write a file that returns its Command, declare that here, and list it in main.cc.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/strings.h"

namespace tare::cli {

enum class Exit : std::uint8_t { kFine = 0, kFailed = 1, kWrongCall = 2, kInconclusive = 3 };

struct Option {
  std::string name;   // "--out", or "RESULTS" for a positional argument.
  std::string value;  // What it takes, for the help. Empty for a switch, whose value is "true".
  std::string help;
  bool repeatable = false;  // A positional argument then takes all that remain.
  Strings choices;          // For shell completion, if the values are few and fixed.
};

struct Arguments {
  struct Given {
    std::string name;
    std::string value;
  };
  std::vector<Given> given;
  bool json = false;         // Every command has --json.
  std::string command_line;  // As a shell would take it.

  std::optional<std::string> find(std::string_view name) const {
    for (const Given& option : given) {
      if (option.name == name) return option.value;
    }
    return std::nullopt;
  }
  Strings find_all(std::string_view name) const {
    Strings values;
    for (const Given& option : given) {
      if (option.name == name) values.push_back(option.value);
    }
    return values;
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string examples;
  Exit (*run)(const Arguments&);  // Throws UsageError for kWrongCall.
};

Command list_command();
Command doctor_command();
Command run_command();
Command conform_command();
Command gate_command();
Command compare_command();
Command calibrate_command();
Command figures_command();
Command import_command();
Command merge_command();
Command probe_command();
Command report_command();
Command decode_command();
Command profile_command();
Command completion_command();

}  // namespace tare::cli
