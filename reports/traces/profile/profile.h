// `tare profile`: the calls of a kw tracing folder or a compact trace. docs/profiles.md is the
// manual.
#pragma once

#include "reports/traces/decode/decode.h"

namespace tare::profile {

struct Request {
  // `dump` is the path, of either kind. The filters are for a compact trace.
  decode::Request input;
  bool full = false;
  bool summary = false;
  bool folded = false;
};

// Writes to standard output, and nothing unless every row is good. If SIGPIPE is ignored, a closed
// pipe only ends it early. Throws UsageError.
decode::DecodeResult profile(const Request& request);

}  // namespace tare::profile
