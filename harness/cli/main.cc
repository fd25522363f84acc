#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "harness/cli/command.h"
#include "harness/launch/interrupt.h"
#include "harness/launch/registry.h"
#include "harness/launch/version.h"
#include "reports/terminal/progress.h"
#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare::cli {
namespace {

std::string version_line() {
  const std::string commit = launch::kCommit;
  return std::string("tare ") + launch::kVersion + (commit.empty() ? "" : " (" + commit + ")");
}

void declare_plugins(CLI::App& parser) {
  parser.add_option("--plugins")
      ->description("Also use the plug-ins built in this folder; repeatable")
      ->option_text("DIR")
      ->take_all();
}

void declare(CLI::App& app, const Command& command) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary);
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      parser->add_flag(option.name)->description(option.help);
      continue;
    }
    CLI::Option* declared = parser->add_option(option.name)->description(option.help);
    declared->option_text(option.value);
    if (option.repeatable) declared->take_all();
    if (option.repeatable && !option.name.starts_with('-')) declared->allow_extra_args();
  }
  parser->add_flag("--json")->description("Print one JSON document on standard output");
  declare_plugins(*parser);
  parser->footer("Examples:\n" + command.examples);
}

// CLI11's own error for an unknown word suggests no correction, so this one replaces it.
void refuse_extras(const CLI::App& parser, const std::string& kind, const Strings& valid) {
  for (const std::string& extra : parser.remaining()) {
    if (extra == "--") continue;
    if (kind == "flag" && !extra.starts_with('-')) {
      throw UsageError(
          "unexpected argument '" + extra + "'",
          "lists take commas and no spaces; see tare " + parser.get_name() + " --help");
    }
    throw unknown_name("", kind, extra.substr(0, extra.find('=')), valid);
  }
}

Arguments arguments_of(const CLI::App& parser, const Command& command) {
  Arguments arguments{.command = &command, .json = parser.count("--json") > 0};
  Strings flags{"--json", "--help", "--plugins"};
  for (const Option& option : command.options) {
    if (option.name.starts_with('-')) flags.push_back(option.name);
    for (const std::string& value : parser.get_option(option.name)->results()) {
      arguments.given.push_back({option.name, value});
    }
  }
  refuse_extras(parser, "flag", flags);
  return arguments;
}

Exit dispatch(int argc, char** argv) {
  launch::Registry::adopt_private_packages();
  const std::vector commands{list_command(),      doctor_command(),  run_command(),
                             conform_command(),   gate_command(),    compare_command(),
                             calibrate_command(), figures_command(), import_command(),
                             merge_command(),     report_command(),  decode_command(),
                             profile_command(),   probe_command(),   completion_command()};
  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    for (const std::string& word : completions(commands, {argv + 2, argv + argc})) {
      std::puts(word.c_str());
    }
    return Exit::kFine;
  }
  if (argc == 2 && std::string_view(argv[1]) == "--describe") {
    std::puts(describe_for_manual(commands).c_str());
    return Exit::kFine;
  }
  CLI::App app("A benchmark and conformance suite for tracers and garbage collectors.", "tare");
  app.set_version_flag("--version", version_line(), "Print the version and exit");
  declare_plugins(app);
  app.allow_extras()->require_subcommand(0, 1);
  for (const Command& command : commands) declare(app, command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return Exit::kFine;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string message = error.what();  // "--FLAG: 1 required missing", or too many.
    throw UsageError(message.substr(0, message.find(':')) +
                         (message.ends_with("missing") ? " needs a value" : " is given twice"),
                     "add --help to see the flags");
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what(), "add --help to see the flags");
  }
  refuse_extras(app, "command", launch::names_of(commands));
  for (const Command& command : commands) {
    if (!app.got_subcommand(command.name)) continue;
    const CLI::App& parser = *app.get_subcommand(command.name);
    Arguments arguments = arguments_of(parser, command);
    for (const CLI::App* level : {static_cast<const CLI::App*>(&app), &parser}) {
      for (const std::string& folder : level->get_option("--plugins")->results()) {
        launch::Registry::search_also(folder);
      }
    }
    Strings words(argv, argv + argc);
    words[0] = "tare";
    arguments.command_line = shell_line(words);
    return command.run(arguments);
  }
  std::fputs(app.help().c_str(), stderr);
  return Exit::kWrongCall;
}

}  // namespace
}  // namespace tare::cli

int main(int argc, char** argv) {
  using tare::cli::Exit;
  try {
    return static_cast<int>(tare::cli::dispatch(argc, argv));
  } catch (const tare::launch::Interrupted& interrupted) {
    interrupted.die();
  } catch (const tare::UsageError& error) {
    tare::reports::print_notice(error.what() + (error.fix().empty() ? "" : "\n  " + error.fix()));
    return static_cast<int>(Exit::kWrongCall);
  } catch (const std::exception& error) {
    tare::reports::print_notice(error.what());
    return static_cast<int>(Exit::kFailed);
  }
}
