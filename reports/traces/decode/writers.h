// The formats. None holds more than a block of its output in memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/traces/decode/output.h"
#include "reports/traces/decode/selection.h"

namespace tare::decode {

void write_text(const Events& events, Output& output);
void write_json_lines(const Events& events, Output& output);
// The events go into the document, unless they were already `written` to that path.
void write_json_document(const Events& events, const std::optional<std::string>& written,
                         Output& output);
// `folder` must exist.
void write_ctf(const Events& events, const std::string& folder);

// Both return notices for the user. `folder` must exist.
std::vector<std::string> write_kw(const Events& events, const std::string& folder);
std::vector<std::string> write_perfetto(const Events& events, Output& output);

}  // namespace tare::decode
