#include "harness/cli/testing/fixture.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "harness/launch/build_folder.h"
#include "runtime/base/files.h"
#include "runtime/base/process.h"
#include "runtime/base/units.h"

namespace tare::cli {

Tare::Tare() {
  // A copy, so that it finds no built-in manifest beside it.
  std::filesystem::copy_file(TARE_BINARY_DIR "/tare", path("tare"));
  for (const std::string helper : {"tare-command", "tare-peak-rss"}) {
    std::filesystem::create_symlink(TARE_BINARY_DIR "/" + helper, path(helper));
  }
  make_folders(path("plugins"));
  Strings pairs{"null+other", "lies+other"};
  for (const char* tracer :
       {"null", "slow", "counts", "crashes", "hangs", "stops", "forks", "silent", "garbles",
        "fails", "starves", "regrets", "lies", "wavers", "broken"}) {
    pairs.push_back(fmt::format("{}+concurrent", tracer));
  }
  Strings entries;
  for (const std::string& pair : pairs) {
    std::filesystem::create_symlink(TARE_FAKE_SUBJECT, path("plugins/" + pair));
    const Strings names = split(pair, '+');
    entries.push_back(fmt::format(R"({{"tracer": "{}", "collector": "{}", "program": "{}"}})",
                                  names[0], names[1], pair));
  }
  write("plugins/tare-manifest.json",
        fmt::format(R"({{"format": "tare-manifest", "version": 1, "subjects": [{}], "unavailable": [
          {{"kind": "tracer", "name": "peer", "install": "apt install libpeer-dev"}}]}})",
                    join(entries)));
  write("log", "");
}

Tare::~Tare() {
  if (started_ != 0) stop(SIGKILL);
}

pid_t Tare::spawn(const std::string& arguments, const std::string& before,
                  const std::string& output) const {
  const std::string script = fmt::format(
      "cd {} && export TARE_PLUGINS=plugins FAKE_LOG=log {} && exec ./tare {} >{}.out 2>{}.err",
      shell_line({folder_.path()}), before, arguments, output, output);
  return start_program({"/bin/sh", "-c", script}, {.leads_group = true});
}

Tare::Call Tare::await(pid_t pid, const std::string& output) const {
  return {wait_for_exit(pid).shell_code(), text_of(output + ".out"), text_of(output + ".err")};
}

Tare::Call Tare::tare(const std::string& arguments, const std::string& before) {
  return await(spawn(arguments, before, "call"), "call");
}

Tare::Call Tare::real(const std::string& arguments, const std::string& before) {
  return tare(arguments, "TARE_PLUGINS=" + shell_line({TARE_BINARY_DIR}) + " " + before);
}

std::string Tare::refusal(const std::string& arguments) {
  const Call call = tare(arguments);
  EXPECT_EQ(call.exit_code, 2) << arguments;
  EXPECT_EQ(call.out, "") << arguments;
  return call.err;
}

void Tare::start(const std::string& arguments, const std::string& before) {
  started_ = spawn(arguments, before, "started");
}

Tare::Call Tare::stop(int signal) {
  kill(-started_, signal);
  return await(std::exchange(started_, 0), "started");
}

void Tare::write(const std::string& name, const std::string& text) const {
  make_folders(folder_of(path(name)));
  write_file_atomically(path(name), text);
}

std::string Tare::text_of(const std::string& name) const { return read_file(path(name), kGiB); }

results::Results Tare::saved(const std::string& name) const { return results::read(path(name)); }

Strings Tare::saved_names() const {
  Strings names;
  for (const results::Cell& cell : saved().cells) names.push_back(cell.name);
  return names;
}

Strings Tare::logged(const std::string& kind) const {
  Strings found;
  for (const std::string& line : split(text_of("log"), '\n')) {
    if (line.starts_with(kind + " ")) found.push_back(line.substr(kind.size() + 1));
  }
  return found;
}

void Tare::await_logged(const std::string& kind, std::size_t lines) const {
  while (logged(kind).size() < lines) usleep(2000);
}

bool Tare::anything_left() const {
  for (const std::string& pid : logged("pid")) {
    if (path_exists("/proc/" + pid)) return true;
  }
  for (const std::string& folder : logged("tmp")) {
    if (path_exists(folder)) return true;
  }
  return false;
}

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

Strings tracers_built_with_concurrent() {
  Strings tracers;
  for (const auto& subject : launch::read_build_folder(TARE_BINARY_DIR, "").manifest.subjects) {
    if (subject.collector == "concurrent") tracers.push_back(subject.tracer);
  }
  return tracers;
}

const Metric& metric_of(const results::Cell& cell, const std::string& name) {
  const Metric* metric = results::find(cell.metrics, name);
  if (metric == nullptr) throw std::runtime_error(cell.name + " has no " + name);
  return *metric;
}

}  // namespace tare::cli
