// What commands print.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "harness/cli/command.h"
#include "harness/gate/output/gate_result.h"
#include "reports/page/report.h"
#include "reports/traces/decode/decode.h"

namespace tare::cli {

// On standard output. Throws UsageError if the text can't all be written.
void print(std::string_view text);
// On standard error.
void print_notices(const Strings& notices);
// Makes a closed pipe, or a limit on file size, fail the write instead of killing the process.
void ignore_write_signals();

// Writes the report, and prints its warnings on standard error.
reports::Report draw_report(const results::Results& results, const std::string& folder);
enum class Detail : std::uint8_t { kAnswers, kEveryFigure, kJson };
// From --json and --verbose.
Detail detail_of(const Arguments& arguments);
Option verbose_option();

// The answers or every figure, then the report's path. Imported results have only figures.
void print_results(const results::Results& results, const reports::Report& report, Detail detail);

// Draws the report, then prints the results.
void present(const results::Results& results, const std::string& folder, Detail detail);
// Writes a gate's files if there is a folder, and prints its verdict.
Exit present(gate::GateResult result, const std::optional<std::string>& folder, bool as_json);
// Prints what decode or profile has to say about the trace.
Exit present(const decode::DecodeResult& result);

}  // namespace tare::cli
