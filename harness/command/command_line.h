// Turns a command as the user typed it into the words of a process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/model/results.h"
#include "runtime/base/strings.h"

namespace tare::command {

using Values = std::vector<results::Named<std::string>>;

struct NamedCommand {
  std::string name;  // Empty if it has none.
  std::string text;
};

// Splits "NAME=COMMAND". "GOGC=50 ./server" has no name: it sets a variable for a program.
NamedCommand split_name(const std::string& typed);

// Whether `text` has "{KEY}". The shell's "${KEY}" doesn't count.
bool has_placeholder(std::string_view text, const std::string& key);

// The words as a shell would split them, with nothing expanded. Throws UsageError for a quote that
// is never closed.
Strings plain_words(std::string_view text);

// A path and its arguments, with each "{KEY}" of `values` filled in. A command that needs a shell
// is run by /bin/sh, which gets the values as its own arguments and so never parses them. Throws
// UsageError as plain_words() does.
Strings process_words(std::string_view text, const Values& values);

}  // namespace tare::command
