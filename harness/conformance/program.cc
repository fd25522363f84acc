#include "harness/conformance/program.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "harness/conformance/as_test.h"
#include "harness/conformance/own_process.h"
#include "harness/conformance/wrapping.h"

namespace tare::conformance {
namespace {

constexpr int kWrongCall = 2;

std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (const char byte : text) {
    const bool plain = static_cast<unsigned char>(byte) >= ' ' && byte != '"' && byte != '\\';
    out += plain ? std::string(1, byte) : fmt::format("\\u{:04x}", static_cast<int>(byte));
  }
  return out + '"';
}

std::string json_strings(Strings words) {
  for (std::string& word : words) word = json_string(word);
  return "[" + join(words) + "]";
}

std::string describe_plugin(const Program::Entry& entry) {
  const Plugin& plugin = *entry.plugin;
  Strings checks;
  for (const Check& check : plugin.suite->checks) {
    checks.push_back(
        fmt::format(R"({{"name": {}, "promises": {}, "time_limit_s": {}, "requirement": {}}})",
                    json_string(check.name), json_strings(pieces_of(check.promises, ',')),
                    check.time_limit_s, json_string(check.requirement)));
  }
  return fmt::format(
      R"({{"kind": {}, "name": {}, "promises": {}, "bug": {}, "caught_by": {}, "checks": [{}]}})",
      json_string(plugin.suite->kind), json_string(plugin.name), json_strings(plugin.promises),
      json_string(entry.mutation.bug), json_strings(entry.mutation.caught_by),
      "\n  " + join(checks, ",\n  "));
}

int describe(const std::vector<Program::Entry>& entries) {
  Strings plugins;
  plugins.reserve(entries.size());
  for (const Program::Entry& entry : entries) plugins.push_back(describe_plugin(entry));
  fmt::print("{{\"format\": \"tare-conformance-program\", \"version\": 1, \"plugins\": [\n {}]}}\n",
             join(plugins, ",\n "));
  return 0;
}

// For the folder that holds this program.
int print_manifest(const std::vector<Program::Entry>& entries, std::string_view path) {
  const std::string program = json_string(path.substr(path.rfind('/') + 1));
  Strings listed;
  listed.reserve(entries.size());
  for (const Program::Entry& entry : entries) {
    listed.push_back(fmt::format(R"({{"kind": {}, "name": {}, "program": {}}})",
                                 json_string(entry.plugin->suite->kind),
                                 json_string(entry.plugin->name), program));
  }
  fmt::print("{{\"format\": \"tare-manifest\", \"version\": 1, \"conformance\": [\n {}]}}\n",
             join(listed, ",\n "));
  return 0;
}

// `words` are KIND PLUGIN CHECK SEED. Returns only if they are wrong.
int run_named_check(const std::vector<Program::Entry>& entries, const Strings& words) {
  std::uint64_t seed = 0;
  if (words.size() != 4 ||
      std::from_chars(words[3].data(), words[3].data() + words[3].size(), seed).ec != std::errc()) {
    fmt::print(stderr, "expected --check KIND PLUGIN CHECK SEED\n");
    return kWrongCall;
  }
  for (const Program::Entry& entry : entries) {
    if (entry.plugin->suite->kind != words[0] || entry.plugin->name != words[1]) continue;
    if (const Check* check = find_check(*entry.plugin, words[2])) {
      become_check(*entry.plugin, *check, seed, entry.mutation.switch_on);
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
      setenv(kAllowanceVariable, "60", 1);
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
