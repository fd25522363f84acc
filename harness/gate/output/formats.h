// A gate result in each of its forms. docs/gate.md describes them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "harness/gate/output/gate_result.h"
#include "reports/formats/json_reader.h"

namespace tare::gate {

inline constexpr JsonFormat kGateFormat{"tare-gate", 1, "a gate's verdict",
                                        "give the gate.json that 'tare gate --out DIR' wrote"};

// GitHub refuses a comment of over 65,536 characters.
inline constexpr std::size_t kMostMarkdownBytes = 60'000;

std::string gate_table(const GateResult& result);
std::string gate_markdown(const GateResult& result);
std::string gate_junit(const GateResult& result);
std::string gate_json(const GateResult& result);
// The inverse of gate_json(). Throws UsageError, naming `origin` and the place.
GateResult gate_from_json(std::string_view text, const std::string& origin);
// Whether the text is JSON that names kGateFormat as its format.
bool is_gate_json(std::string_view text);

// NEW's figures, for services that keep a history. `version` is that of Bencher's format: 0 or 1.
std::string bencher_json(const GateResult& result, int version);
// For github-action-benchmark, which takes one direction to a file. Empty if no figure has that
// direction, as the action fails on an empty list.
std::string action_benchmark_json(const GateResult& result, Better better);

}  // namespace tare::gate
