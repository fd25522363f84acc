// Callgrind's format, with nothing compressed:
//
//   events: Ir Dr Dw ...
//   ob=/path/of/program
//   0x1139 12 3          an address, and its count of each event
//   calls=1 0x1200       the next line is the whole cost of a call, and not the address's own
#include <algorithm>
#include <utility>

#include "harness/gate/diagnosis/profile.h"
#include "harness/measure/repetition/callgrind.h"
#include "reports/import/line_reader.h"
#include "runtime/base/integers.h"

namespace tare::gate {
namespace {

// KCachegrind's estimate. Misses of instructions are left out, as the layout decides them.
double cycles_of_event(const std::string& event) {
  if (event == "Ir") return 1;
  if (contains({"D1mr", "D1mw", "Bcm", "Bim"}, event)) return 10;
  return event == "DLmr" || event == "DLmw" ? 100 : 0;
}

void add_callgrind_file(const std::string& path, SimulatedProfile& profile) {
  import::LineReader lines(path);
  std::vector<double> weights;
  std::string object;
  bool is_call = false;
  while (const auto line = lines.next()) {
    if (line->starts_with("events:")) {
      for (const std::string& event : split(trim(line->substr(7)), ' ')) {
        weights.push_back(cycles_of_event(event));
      }
    }
    if (line->starts_with("ob=")) object = line->substr(3);
    if (line->starts_with("calls=")) is_call = true;
    if (!line->starts_with("0x") || std::exchange(is_call, false)) continue;
    const Strings words = split(trim(*line), ' ');
    const CodeAddress address{object, parse_integer(words.front().substr(2), 16).value_or(0)};
    for (std::size_t at = 1; at < words.size() && at <= weights.size(); ++at) {
      const auto count = static_cast<double>(parse_integer(words[at]).value_or(0));
      if (at == 1) profile.instructions[address] += count;
      profile.cycles[address] += weights[at - 1] * count;
    }
  }
}

}  // namespace

Strings callgrind_profiler(const ScratchFolder& folder) {
  const std::string valgrind = find_program("valgrind");
  if (valgrind.empty()) return {};
  Strings words = measure::callgrind_command_for_tree(valgrind, folder);
  words.insert(words.end(), {"--branch-sim=yes", "--dump-instr=yes", "--dump-line=no",
                             "--compress-pos=no", "--compress-strings=no"});
  return words;
}

SimulatedProfile read_callgrind_profiles(const ScratchFolder& folder) {
  SimulatedProfile profile;
  for (const std::string& name : folder_entries(folder.path())) {
    add_callgrind_file(folder / name, profile);
  }
  return profile;
}

}  // namespace tare::gate
