#include "reports/traces/decode/inputs.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "reports/traces/decode/core_file.h"
#include "reports/traces/decode/core_modules.h"
#include "reports/traces/symbols/function_names.h"

namespace tare::decode {

bool Inputs::is_damaged() const {
  return !damage.empty() || std::ranges::any_of(traces, [](const Trace& trace) {
    return !trace.reader.totals().damage.empty();
  });
}

Inputs open_traces(const std::vector<std::string>& paths,
                   const std::vector<std::string>& symbol_folders) {
  Inputs inputs;
  for (const std::string& path : paths) {
    compact::TraceFile file = compact::TraceFile::open(path);
    if (is_elf(file)) {
      add_modules_of_core(CoreFile(std::move(file)), inputs);
    } else {
      inputs.traces.push_back({path, compact::Reader(std::move(file))});
    }
  }
  for (Trace& trace : inputs.traces) {
    std::ranges::move(symbols::name_functions(trace.reader, symbol_folders),
                      std::back_inserter(inputs.notices));
  }
  return inputs;
}

}  // namespace tare::decode
