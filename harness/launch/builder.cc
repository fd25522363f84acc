#include "harness/launch/builder.h"

#include <fmt/core.h>

#include <utility>

#include "harness/launch/process.h"
#include "harness/launch/protocol.h"
#include "reports/terminal/progress.h"

namespace tare::launch {
namespace {

constexpr double kToolchainTimeoutS = 30;
constexpr double kBuildTimeoutS = 900;

}  // namespace

// Exit code 1 means that the toolchain is missing. Any other failure shows later, with the
// builder's errors, in the cells that need it.
std::string missing_toolchain(const std::string& builder) {
  const LaunchResult ended =
      run_process({{builder, "--check"}, kToolchainTimeoutS}, ScratchFolder());
  return ended.exit_code == 1 ? without_controls(trim(ended.output)) : "";
}

std::string build_subject(const std::string& builder, const std::string& collector) {
  bool announced = false;
  const auto announce = [&] {
    if (std::exchange(announced, true)) return;
    reports::print_notice(
        fmt::format("building the subject of '{}', once for each toolchain", collector));
  };
  const LaunchResult ended =
      run_process({{builder}, kBuildTimeoutS, {}, announce}, ScratchFolder());
  std::string program(trim(ended.output));
  if (ended.exit_code != 0) throw ProtocolError(ended.message(builder));
  if (!path_exists(program)) throw ProtocolError(builder + " did not print the path of a program");
  return program;
}

}  // namespace tare::launch
