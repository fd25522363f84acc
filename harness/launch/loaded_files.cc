#include "harness/launch/loaded_files.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "harness/launch/process.h"
#include "runtime/base/random.h"

namespace tare::launch {
namespace {

constexpr double kLoadingTimeoutS = 60;

// The path that a line of the log names, or empty. A line is "PID:\tMESSAGE".
std::string path_in_loader_line(std::string_view line) {
  std::string_view message = trim(line.substr(line.find('\t') + 1));
  const auto take = [&](std::string_view opening) {
    if (!message.starts_with(opening)) return false;
    message.remove_prefix(opening.size());
    return true;
  };
  if (take("trying file=") || take("calling init: ")) return std::string(message);
  const bool is_path = message.find('/') != std::string_view::npos;
  if (take("initialize program: ")) {
    return is_path ? std::string(message) : find_program(std::string(message));
  }
  // "file=NAME [NAMESPACE];  ...". A NAME with a slash is opened without a search.
  if (!take("file=")) return {};
  const std::string_view name = message.substr(0, message.find(" ["));
  return std::string(name.find('/') != std::string_view::npos ? name : "");
}

bool is_readable_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), R_OK) == 0;
}

}  // namespace

Strings LoaderLog::watching(const Strings& command) const {
  Strings words{"/bin/sh", "-c", R"(export LD_DEBUG=libs,files LD_DEBUG_OUTPUT="$0"; exec "$@")",
                folder_ / "process"};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

Strings LoaderLog::paths() const {
  std::set<std::string> found;
  for (const std::string& name : folder_entries(folder_.path())) {
    std::ifstream log(folder_ / name);
    for (std::string line; std::getline(log, line);) found.insert(path_in_loader_line(line));
  }
  found.erase("");
  return {found.begin(), found.end()};
}

Strings LoaderLog::files() const {
  Strings found = paths();
  std::erase_if(found, [](const std::string& path) { return !is_readable_file(path); });
  return found;
}

Strings linked_libraries(const Strings& programs) {
  constexpr std::size_t kProgramsPerLdd = 100;
  const LoaderLog log;
  Strings command{"/usr/bin/ldd"};
  for (const std::string& program : programs) {
    command.push_back(program);
    if (command.size() <= kProgramsPerLdd && &program != &programs.back()) continue;
    run_process({log.watching(command), kLoadingTimeoutS}, ScratchFolder());
    command.resize(1);
  }
  return log.files();
}

std::uint64_t digest_of_text(std::string_view text) {
  std::uint64_t digest = 0;
  for (const char byte : text) digest = fold(digest, static_cast<unsigned char>(byte));
  return mix(digest);
}

std::uint64_t digest_of_paths(const Strings& paths) {
  std::uint64_t digest = 0;
  for (const std::string& path : paths) {
    digest = fold(digest, is_readable_file(path) ? digest_of_file(path) : 1);
  }
  return digest;
}

std::uint64_t digest_of_program(const std::string& program) {
  const LoaderLog log;
  const Strings command{program, "--describe"};
  const LaunchResult ended =
      run_process({log.watching(command), kLoadingTimeoutS}, ScratchFolder());
  if (ended.exit_code != 0) throw UsageError(ended.message(shell_line(command)));
  // Not paths(): a longer search that finds the same files gives the same program.
  Strings files = log.files();
  add_once(files, program);
  return digest_of_paths(files);
}

}  // namespace tare::launch
