#include "reports/plots/gnuplot.h"

#include <fmt/core.h>

#include "reports/formats/text.h"
#include "runtime/base/process.h"

namespace tare::reports {
namespace {

constexpr double kGnuplotTimeoutS = 60;

// gnuplot echoes the line at fault and then names the cause.
std::string last_line(std::string_view output) {
  output = output.substr(0, output.find_last_not_of(" \t\r\n") + 1);
  return elide(output.substr(output.rfind('\n') + 1), 200);
}

}  // namespace

std::optional<std::string> run_gnuplot(const std::string& dir, const std::string& script) {
  ProgramResult result;
  try {
    result =
        run_program({"gnuplot", "--default-settings", script}, {.folder = dir}, kGnuplotTimeoutS);
  } catch (const std::system_error& error) {
    if (error.code().value() == ENOENT) return "gnuplot is not installed (apt install gnuplot-nox)";
    return "gnuplot could not be started: " + error.code().message();
  }
  const auto [code, signal] = result.status;
  if (result.timed_out) return fmt::format("gnuplot took over {:g} s", kGnuplotTimeoutS);
  if (signal != 0) return fmt::format("gnuplot died of signal {}", signal);
  if (code > 0)
    return join_nonempty({"gnuplot failed", last_line(result.output + result.errors)}, ": ");
  return std::nullopt;
}

}  // namespace tare::reports
