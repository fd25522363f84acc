#include "harness/conformance/program.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "harness/conformance/as_test.h"
#include "harness/conformance/own_process.h"
#include "harness/conformance/wraparound.h"
#include "reports/formats/json.h"
#include "runtime/base/integers.h"

namespace tare::conformance {
namespace {

constexpr int kWrongCall = 2;

Json describe_plugin(const Program::Entry& entry) {
  const Plugin& plugin = *entry.plugin;
  Json checks = Json::array();
  for (const Check& check : plugin.suite->checks) {
    checks.push_back({{"name", check.name},
                      {"promises", pieces_of(check.promises, ',')},
                      {"time_limit_s", check.time_limit_s},
                      {"requirement", check.requirement}});
  }
  return {{"kind", plugin.suite->kind},
          {"name", plugin.name},
          {"promises", plugin.promises},
          {"bug", entry.mutation.bug},
          {"caught_by", entry.mutation.caught_by},
          {"checks", checks}};
}

int print_document(const char* format, const char* key, const Json& list) {
  const Json document{{"format", format}, {"version", 1}, {key, list}};
  fmt::print("{}\n",
             document.dump({.indent = 1, .compact_flat_arrays = true, .whole_as_integer = true}));
  return 0;
}

int describe(const std::vector<Program::Entry>& entries) {
  Json plugins = Json::array();
  for (const Program::Entry& entry : entries) plugins.push_back(describe_plugin(entry));
  return print_document("tare-conformance-program", "plugins", plugins);
}

// The manifest for the folder that holds this program.
int print_manifest(const std::vector<Program::Entry>& entries, std::string_view path) {
  Json listed = Json::array();
  for (const Program::Entry& entry : entries) {
    listed.push_back({{"kind", entry.plugin->suite->kind},
                      {"name", entry.plugin->name},
                      {"program", path.substr(path.rfind('/') + 1)}});
  }
  return print_document("tare-manifest", "conformance", listed);
}

// `words` are KIND PLUGIN CHECK SEED. Returns only if they are wrong.
int run_named_check(const std::vector<Program::Entry>& entries, const Strings& words) {
  const auto seed = words.size() == 4 ? parse_integer(words[3]) : std::nullopt;
  if (!seed) {
    fmt::print(stderr, "expected --check KIND PLUGIN CHECK SEED\n");
    return kWrongCall;
  }
  for (const Program::Entry& entry : entries) {
    if (entry.plugin->suite->kind != words[0] || entry.plugin->name != words[1]) continue;
    if (const Check* check = find_check(*entry.plugin, words[2])) {
      become_check(*entry.plugin, *check, *seed, entry.mutation.switch_on);
    }
  }
  fmt::print(stderr, "there is no check '{}' of {} '{}' here; --describe lists them\n", words[2],
             words[0], words[1]);
  return kWrongCall;
}

}  // namespace

void Program::add(std::unique_ptr<Plugin> plugin) { add_mutant(std::move(plugin), {}); }

void Program::add_mutant(std::unique_ptr<Plugin> plugin, Mutation mutation) {
  if (mutation.switch_on) {
    // A mutant must reach its wrap, however slow the machine is.
    mutation.switch_on = [switch_on = std::move(mutation.switch_on)] {
      setenv(kWrapSecondsVariable, "60", 1);
      switch_on();
    };
  }
  entries_.push_back({std::move(plugin), std::move(mutation)});
}

int Program::main(int argc, char** argv) const {
  const std::string_view call = argc > 1 ? argv[1] : "";
  if (call == "--describe") return describe(entries_);
  if (call == "--manifest") return print_manifest(entries_, argv[0]);
  if (call == "--check") return run_named_check(entries_, Strings(argv + 2, argv + argc));
  for (const Entry& entry : entries_) register_tests(*entry.plugin, entry.mutation.switch_on);
  return run_registered_tests(argc, argv);
}

}  // namespace tare::conformance
