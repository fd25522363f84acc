#include "reports/traces/decode/inputs.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "reports/traces/decode/core_file.h"
#include "reports/traces/decode/core_modules.h"
#include "tracers/compact/reader/trace_index.h"

namespace tare::decode {
namespace {

// A pipe can't be opened again, so its trace is read from the copy in `file`.
compact::Reader reader_of(const std::string& path, compact::TraceFile file) {
  using compact::Origin;
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) return compact::Reader(path);
  const std::optional<compact::FileHeader> header = compact::read_header(file, 0);
  if (!header || header->kind == compact::FileKind::kDump) return {std::move(file), Origin::kDump};
  return {std::move(file),
          (header->flags & compact::kClosedFlag) != 0 ? Origin::kClosed : Origin::kCrashed};
}

}  // namespace

bool Inputs::is_damaged() const {
  return !damage.empty() || std::ranges::any_of(traces, [](const Trace& trace) {
    return !trace.reader.totals().damage.empty();
  });
}

Inputs open_traces(const std::vector<std::string>& paths) {
  Inputs inputs;
  for (const std::string& path : paths) {
    compact::TraceFile file = compact::TraceFile::open(path);
    if (is_elf(file)) {
      add_modules_of_core(CoreFile(std::move(file)), inputs);
    } else {
      inputs.traces.push_back({path, reader_of(path, std::move(file))});
    }
  }
  return inputs;
}

}  // namespace tare::decode
