// A conformance program for testing the framework. A plug-in's name says how it misbehaves. Each
// run of a check adds "check PLUGIN" to the file FAKE_LOG, and each daemon adds "pid PID". A check
// also loads the library FAKE_DLOPEN, touches the file FAKE_TOUCH, and fails if `wavering` exists.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "harness/conformance/check.h"
#include "harness/conformance/program.h"

namespace tare::conformance {
namespace {

using Tested = Plugin;

void log_line(const std::string& line) {
  const int log = open(std::getenv("FAKE_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);
  dprintf(log, "%s\n", line.c_str());
  close(log);
}

void start_daemon(unsigned life_us) {
  const pid_t daemon = fork();
  if (daemon != 0) return log_line(fmt::format("pid {}", daemon));
  setsid();
  usleep(life_us);
  _exit(0);
}

void behaves(const Tested& plugin) {
  const char* liar = std::getenv("FAKE_LIAR");
  const std::string name = liar != nullptr && plugin.name == liar ? "lies" : plugin.name;
  log_line("check " + name);
  if (const char* library = std::getenv("FAKE_DLOPEN")) {
    void* handle = dlopen(library, RTLD_NOW);
    require(handle != nullptr, "{} did not load", library);
    dlclose(handle);
  }
  if (const char* file = std::getenv("FAKE_TOUCH")) utimensat(AT_FDCWD, file, nullptr, 0);
  require(access("wavering", F_OK) != 0, "this time it fails");
  stage("the delicate part");
  std::fputs("last words\n", stderr);
  require(name != "lies", "2 + 2 came to {}\n\033[31m<&>", 5);
  require(name != "wavers" || seed() % 3 != 0, "the seed is {}", seed());
  if (name == "crashes") std::abort();
  if (name == "hangs") pause();
  if (name == "silent") std::exit(0);
  if (name == "regrets") std::atexit([] { _exit(3); });
  if (name == "garbles") throw std::runtime_error("no good");
  if (name == "forks") start_daemon(1'000'000'000);
  if (name == "slow") start_daemon(20'000);
  if (name == "starves") skip("too little memory");
  if (name == "fails") {
    if (fork() == 0) fail("the child saw it");
    wait(nullptr);
  }
  observe("all was well");
}

void remembers(const Tested& plugin) { require(plugin.name != "null", "it forgot"); }

#define FAKE_CHECKS(X) \
  X(behaves, "", 100, "It behaves.") X(remembers, "records", 100, "It \"remembers\".")

constexpr auto kChecks = std::to_array<Check>({FAKE_CHECKS(TARE_LIST_CHECK)});
constexpr Suite kSuite{"tracer", kChecks};

std::unique_ptr<Plugin> fake(const std::string& name) {
  auto plugin = std::make_unique<Plugin>();
  plugin->suite = &kSuite;
  plugin->name = name;
  if (name != "null") plugin->promises = {"records"};
  return plugin;
}

}  // namespace
}  // namespace tare::conformance

int main(int argc, char** argv) {
  using tare::conformance::fake;
  tare::conformance::Program program;
  if (std::getenv("FAKE_MUTANTS") != nullptr) {
    program.add(fake("crashes"));
    program.add_mutant(fake("lies"), {"it lies", {"behaves"}});
    program.add_mutant(fake("wavers"), {"it wavers", {"behaves"}});
  } else {
    for (const char* name : {"null", "slow", "lies", "wavers", "crashes", "hangs", "silent",
                             "regrets", "garbles", "forks", "starves", "fails"}) {
      program.add(fake(name));
    }
  }
  return program.main(argc, argv);
}
