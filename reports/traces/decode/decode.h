// `tare decode`: a compact trace as text, JSON lines, CTF, a kw tracing folder or a Perfetto
// timeline. docs/tracer.md is the manual.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tare::compact {
struct Totals;
}

namespace tare::decode {

// The flags, as they were typed.
struct Request {
  std::string dump;
  std::optional<std::string> format, out, group_by, grep, since, until, last;
  std::vector<std::string> tasks, cpus, clients, sources;
  bool json_document = false;
};

struct DecodeResult {
  // For standard error. They may hold raw bytes from the trace.
  std::vector<std::string> notices;
  bool damaged = false;
};

// Writes to standard output, or to the request's folder. If SIGPIPE is ignored, a closed pipe
// stops the output and is no error. Throws UsageError.
DecodeResult decode(const Request& request);

// Adds "COUNT WHAT", unless the count is 0.
void add_count_notice(std::uint64_t count, std::string_view what,
                      std::vector<std::string>& notices);
// Adds what is wrong with the trace at `path`, if anything is.
void add_damage_notices(const std::string& path, const compact::Totals& totals,
                        std::vector<std::string>& notices);

}  // namespace tare::decode
