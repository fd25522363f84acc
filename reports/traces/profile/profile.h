// `tare profile`: the calls of a kw tracing folder or of compact traces. docs/tracer.md is the
// manual.
#pragma once

#include "reports/traces/decode/decode.h"

namespace tare::profile {

struct Request {
  // `input.paths` is one folder, or any number of traces. The filters apply only to traces.
  decode::Request input;
  bool full = false;
  bool summary = false;
  bool folded = false;
};

// Writes to standard output, and nothing unless every row is good. If SIGPIPE is ignored, a closed
// pipe stops the output and is no error. Throws UsageError.
decode::DecodeResult profile(const Request& request);

}  // namespace tare::profile
