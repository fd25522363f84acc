// An outcome in each of its forms. docs/gate.md describes them.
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

std::string outcome_table(const GateResult& outcome);
std::string outcome_markdown(const GateResult& outcome);
std::string outcome_junit(const GateResult& outcome);
std::string outcome_json(const GateResult& outcome);
// The inverse of outcome_json(). Throws UsageError, naming `origin` and the place.
GateResult outcome_from_json(std::string_view text, const std::string& origin);
// Whether the text is JSON that names kGateFormat as its format.
bool is_outcome_json(std::string_view text);

// NEW's figures, for services that keep a history. `version` is that of Bencher's format: 0 or 1.
std::string bencher_json(const GateResult& outcome, int version);
// For github-action-benchmark, which takes one direction to a file. Empty if no figure has that
// direction, as the action fails on an empty list.
std::string action_benchmark_json(const GateResult& outcome, Better better);

}  // namespace tare::gate
