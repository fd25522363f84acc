// The two encodings of a timeline. `names` and `output` must outlive the encoder.
#pragma once

#include <memory>
#include <string>

#include "reports/traces/decode/output.h"
#include "reports/traces/decode/timeline.h"

namespace tare::decode {

// The JSON trace event format. `metadata` is the members of a JSON object, without its braces.
std::unique_ptr<TimelineEncoder> json_encoder(const Names& names, std::string metadata,
                                              Output& output);
// Perfetto's own protobuf format.
std::unique_ptr<TimelineEncoder> pftrace_encoder(const Names& names, Output& output);

}  // namespace tare::decode
