// The formats. None holds more than a block of its output in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/traces/decode/output.h"
#include "reports/traces/decode/selection.h"

namespace tare::decode {

enum class TimelineFormat : std::uint8_t { kJson, kProtobuf };

// Each returns notices for the user.
std::vector<std::string> write_text(const Events& events, Output& output);
std::vector<std::string> write_json_lines(const Events& events, Output& output);
std::vector<std::string> write_timeline(const Events& events, TimelineFormat format,
                                        Output& output);
// `folder` must exist.
std::vector<std::string> write_ctf(const Events& events, const std::string& folder);
std::vector<std::string> write_kw(const Events& events, const std::string& folder);

// The events go into the document, unless they were already `written` to that path.
void write_json_document(const Events& events, const Inputs& inputs,
                         const std::optional<std::string>& written, Output& output);
// The live threads of all the traces, as a JSON array.
std::string live_threads_json(const Events& events);

}  // namespace tare::decode
