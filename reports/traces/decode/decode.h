// `tare decode`: compact traces as text, JSON lines, CTF, a kw tracing folder or a Perfetto
// timeline. docs/tracer.md is the manual.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tare::decode {

// The flags, as they were typed.
struct Request {
  std::vector<std::string> paths;
  std::optional<std::string> format, out, group_by, grep, level, since, until, last;
  std::vector<std::string> tasks, cpus, clients, sources, symbol_folders;
  bool json_document = false;
};

struct DecodeResult {
  // For standard error. They may hold raw bytes from the trace.
  std::vector<std::string> notices;
  bool damaged = false;
};

// The values that --format takes.
std::vector<std::string> format_names();

// Writes to standard output, or to the request's folder. If SIGPIPE is ignored, a closed pipe
// stops the output and is no error. Throws UsageError.
DecodeResult decode(const Request& request);

}  // namespace tare::decode
