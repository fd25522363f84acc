#include "harness/machine/cpu_model.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/base/integers.h"
#include "runtime/base/strings.h"

namespace tare::machine {
namespace {

// On aarch64, /proc/cpuinfo gives only the numbers of the implementer and the part.
// These cores are the ones in servers and common boards.
constexpr std::pair<std::string_view, const char*> kArmCores[] = {
    {"0x41 0xd08", "Arm Cortex-A72"},   {"0x41 0xd0b", "Arm Cortex-A76"},
    {"0x41 0xd0c", "Arm Neoverse N1"},  {"0x41 0xd40", "Arm Neoverse V1"},
    {"0x41 0xd49", "Arm Neoverse N2"},  {"0x41 0xd4f", "Arm Neoverse V2"},
    {"0x41 0xd84", "Arm Neoverse V3"},  {"0x41 0xd8e", "Arm Neoverse N3"},
    {"0x6d 0xd49", "Azure Cobalt 100"}, {"0xc0 0xac3", "AmpereOne"},
    {"0xc0 0xac4", "AmpereOne A"}};

std::string arm_core_name(const std::string& implementer, const std::string& part) {
  for (const auto& [numbers, name] : kArmCores) {
    if (numbers == implementer + " " + part) return name;
  }
  return fmt::format("Arm implementer {} part {}", implementer, part);
}

}  // namespace

std::string cpu_model_in(const std::string& cpuinfo, const std::vector<unsigned>& cpus) {
  std::string named;
  Strings arm_cores;
  std::string implementer;
  bool is_chosen = true;
  for (const std::string& line : split(cpuinfo, '\n')) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    const std::string_view key = trim(std::string_view(line).substr(0, colon));
    const std::string value(trim(std::string_view(line).substr(colon + 1)));
    if (key == "processor") {
      is_chosen = std::ranges::count(cpus, parse_integer(value).value_or(0)) != 0;
    }
    if (key == "model name" && named.empty()) named = value;
    if (key == "CPU implementer") implementer = value;
    if (key == "CPU part" && is_chosen) add_once(arm_cores, arm_core_name(implementer, value));
  }
  return arm_cores.empty() ? named : join(arm_cores, " and ");
}

}  // namespace tare::machine
