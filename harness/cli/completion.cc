// Shell completion. The shells' scripts only pass the words typed so far to `tare --complete`, so
// they never fall behind the flags, and they know a user's own plug-ins.
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/launch/registry.h"
#include "reports/formats/json.h"

namespace tare::cli {
namespace {

constexpr std::string_view kBashCompletion = R"(_tare() {
  local typed=${COMP_LINE:0:COMP_POINT} words
  read -ra words <<<"$typed"
  [[ $typed == *[[:space:]] ]] && words+=("")
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
  # Bash ends a word at an equals sign.
  [[ ${words[-1]} == *=* && $COMP_WORDBREAKS == *=* ]] && COMPREPLY=("${COMPREPLY[@]#*=}")
  [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace
  return 0
}
complete -o default -F _tare tare
)";

constexpr std::string_view kZshCompletion = R"zsh(#compdef tare
_tare() {
  local -a found
  found=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) || { _files; return }
  compadd -S '' -- ${(M)found:#*=}
  compadd -- ${found:#*=}
}
if [[ $funcstack[1] == _tare ]]; then _tare; else compdef _tare tare; fi
)zsh";

constexpr std::string_view kFishCompletion = R"(function __tare_complete
    set -l typed (commandline -opc)
    set -l last (commandline -ct)
    set -l program $typed[1]
    set -e typed[1]
    set -l found ($program --complete $typed "$last" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$last"
    end
end
complete -c tare -f -a '(__tare_complete)'
)";

Strings values_for(const Option& option) {
  const auto suggest = option.row != nullptr ? option.row->syntax.suggest : nullptr;
  return suggest != nullptr ? suggest() : option.choices;
}

// `kept` is the part of `word` that is already complete.
Strings extending(const std::string& word, const std::string& kept, const Strings& endings) {
  Strings found;
  for (const std::string& ending : endings) {
    if ((kept + ending).starts_with(word)) found.push_back(kept + ending);
  }
  return found;
}

Strings value_completions(const Option& option, const std::string& word, std::size_t value_start) {
  const std::size_t comma = option.value == "LIST" ? word.rfind(',') : std::string::npos;
  const std::size_t kept = comma == std::string::npos ? value_start : comma + 1;
  return extending(word, word.substr(0, kept), values_for(option));
}

Strings command_completions(const Command& command, const std::string& before,
                            const std::string& word) {
  Strings others{"--help", "--json", "--plugins"};
  const Option* positional = nullptr;
  for (const Option& option : command.options) {
    if (!option.name.starts_with('-')) {
      positional = &option;
      continue;
    }
    others.push_back(option.name);
    if (option.value.empty()) continue;
    if (before == option.name) return value_completions(option, word, 0);
    if (word.starts_with(option.name + "=")) {
      return value_completions(option, word, option.name.size() + 1);
    }
  }
  if (positional != nullptr && !word.starts_with('-'))
    return value_completions(*positional, word, 0);
  return extending(word, "", others);
}

struct Shell {
  std::string name;
  std::string_view script;
};
const std::vector<Shell> kShells{
    {"bash", kBashCompletion}, {"zsh", kZshCompletion}, {"fish", kFishCompletion}};

Exit print_completion(const Arguments& arguments) {
  const std::string shell = arguments.find("SHELL").value_or("");
  const Strings names = launch::names_of(kShells);
  if (shell.empty()) throw UsageError("completion needs a shell", "choose from: " + join(names));
  if (!contains(names, shell)) throw unknown_name("", "shell", shell, names);
  const std::string_view script = results::find(kShells, shell)->script;
  if (arguments.json) {
    print(Json{{"script", script}, {"shell", shell}}.dump({.indent = 2}) + "\n");
  } else {
    print(script);
  }
  return Exit::kFine;
}

}  // namespace

Strings completions(const std::vector<Command>& commands, const Strings& typed) {
  if (typed.empty()) return {};
  const Command* command = nullptr;
  std::string before;
  for (std::size_t at = 0; at + 1 < typed.size(); before = typed[at++]) {
    if (before == "--plugins") {
      launch::Registry::search_also(typed[at]);
    } else if (command == nullptr) {
      command = results::find(commands, typed[at]);
    }
  }
  if (before == "--plugins") return {};
  if (command != nullptr) return command_completions(*command, before, typed.back());
  return extending(typed.back(), "",
                   typed.back().starts_with('-') ? Strings{"--help", "--plugins", "--version"}
                                                 : launch::names_of(commands));
}

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the script that completes tare's commands in a shell",
          .options = {{"SHELL", "NAME", "bash, zsh or fish", false, launch::names_of(kShells)}},
          .examples = "  source <(tare completion bash)\n  tare completion fish | source",
          .run = print_completion};
}

}  // namespace tare::cli
