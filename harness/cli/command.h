// A command describes itself as data, so that only main.cc pays for compiling the flag parser.
// To add one, write a file that returns its Command, declare that here, and list it in main.cc.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/measure/planning/options.h"
#include "reports/model/results.h"

namespace tare::cli {

enum class Exit : std::uint8_t { kFine = 0, kFailed = 1, kWrongCall = 2, kInconclusive = 3 };

struct Option {
  std::string name;   // "--out", or "RESULTS" for a positional argument.
  std::string value;  // What it takes, for the help. Empty for a switch, whose value is "true".
  std::string help;   // Also the manual's text. It may end in " (default: ...)".
  bool repeatable = false;               // A positional argument then takes all that remain.
  Strings choices;                       // For shell completion, if the values are few and fixed.
  const measure::Option* row = nullptr;  // Set if it comes from the table of shared options.
};

// The flag of that row of measure::option_table(); "no-NAME" gives the negated one. A command may
// describe the flag, and its default, in its own words.
Option shared(const std::string& name, const std::string& help = {},
              const std::string& fallback = {});

// The filters by time, of decode and profile.
inline const Option kSince{"--since", "TIME",
                           "Only events at or after this time, like 2025-03-01T14:05:09.25Z or "
                           "'2025-03-01 14:05'. It is UTC, unless an offset like +02:00 follows"};
inline const Option kUntil{"--until", "TIME", "Only events at or before this time"};
inline const Option kLast{
    "--last", "DURATION",
    "Only this long before the newest event, in ns, us, ms, s, min, h or d, like 250ms"};
inline const Option kSymbols{"--symbols", "DIR",
                             "Look there too for the files that name traced functions; repeatable",
                             true};

struct Command;

struct Arguments {
  const Command* command = nullptr;
  std::vector<results::Named<std::string>> given;  // In the order of the command's options.
  bool json = false;                               // Every command has --json.
  std::string command_line;                        // As a shell would take it.

  bool has(std::string_view name) const { return find(name).has_value(); }
  std::optional<std::string> find(std::string_view name) const;
  Strings find_all(std::string_view name) const;
  // The items between the commas of all its values.
  Strings find_items(std::string_view name) const;

  // These two throw UsageError for a bad value.
  std::optional<double> find_seconds(const std::string& name) const;
  // The shared options that were given, read into `request`.
  measure::Request request(measure::Request request = {}) const;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string examples;
  Exit (*run)(const Arguments&);  // Throws UsageError for kWrongCall.
};

// What the last of `typed`, which may be empty, could become. None where a path is expected.
Strings completions(const std::vector<Command>& commands, const Strings& typed);

// The document of `tare --describe`, from which ci/manual-tables makes the manual's tables.
std::string describe_for_manual(const std::vector<Command>& commands);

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
