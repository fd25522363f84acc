// The table of the options that flags and suite files share. Parsing either, merging the two,
// defaults, --help, shell completion and the manual all read it.
//
// To add an option, add its row to options.cc and its field to request.h. `tare run` and suite
// files then take it, and another command can list it with cli::shared().
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/measure/planning/option_value.h"

namespace tare::measure {

// In a suite, a path is relative to the file, a list may be an array, and sweeps may be a table.
// Texts are a list whose items may hold commas.
enum class Form : std::uint8_t { kScalar, kPath, kList, kTexts, kSweeps };

struct Option {
  // How the value is written.
  struct Syntax {
    std::string placeholder;  // "N", "LIST"... Empty for a switch.
    Form form = Form::kScalar;
    bool repeatable = false;         // As a flag.
    Strings (*suggest)() = nullptr;  // The values that shell completion offers.
    std::string limits;              // For the help.
  };

  struct Default {
    std::string value;  // As a user would type it.
    std::string smoke;  // Under that preset, if it differs.
    std::string full;
    std::string description;  // For the help, where no value can say it.
  };

  std::string name;  // The suite's key, and the flag without its dashes.
  Syntax syntax;
  Default fallback;
  std::string help;
  std::string negated_help;  // If it has one, there is also a flag --no-NAME.
  bool per_run = false;      // Otherwise it must stand above a suite's first [[run]].

  // Lists and sweeps add to what the field holds; other values replace it. Throws UsageError.
  std::function<void(Request&, const OptionValue&)> read;
  // Replaces the field of the first request, if the second has it.
  std::function<void(Request&, const Request&)> overlay;
};

const std::vector<Option>& option_table();

// Finds the row of that name, and reads `text` with it. Throws UsageError.
void apply_option(Request& request, const std::string& name, const std::string& text,
                  const std::string& origin = {});

// `base`, with whatever `over` gives in its place. Sweeps are replaced key by key.
Request overlay(Request base, const Request& over);
Selection overlay(Selection base, const Selection& over);

// Fills each empty field whose row has a default value, under the request's own preset.
Request with_defaults(const Request& request);
Selection with_defaults(const Selection& selection);

// `defaults` is an Option::Default or a Parameter.
template <class Defaults>
const std::string& default_under(Preset preset, const Defaults& defaults) {
  if (preset == Preset::kSmoke && !defaults.smoke.empty()) return defaults.smoke;
  if (preset == Preset::kFull && !defaults.full.empty()) return defaults.full;
  return defaults.value;
}

}  // namespace tare::measure
