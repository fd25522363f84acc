// tare-command, the subject that runs a user's command: see invocation.h.
#include <unistd.h>

#include <exception>
#include <iostream>

#include "harness/command/repetition.h"
#include "harness/subject/protocol.h"
#include "reports/formats/json.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"

namespace tare::command {
namespace {

int answer(const Invocation& invocation) {
  if (invocation.validates) {
    if (!invocation.input.empty() &&
        (is_folder(invocation.input) || access(invocation.input.c_str(), R_OK) != 0)) {
      throw UsageError(invocation.input + ": --input must be a file that can be read");
    }
    std::cout << Json{{"memory_bytes", invocation.limits().heap_bytes.value_or(0)}}.dump();
    return 0;
  }
  const results::Cell cell = run_repetition(invocation);
  write_file_atomically(invocation.result, subject::result_json({.status = cell.status,
                                                                 .reason = cell.reason,
                                                                 .checks = {{"completed", 1}},
                                                                 .metrics = cell.metrics,
                                                                 .series = cell.series}));
  return cell.status == results::Status::kOk ? 0 : 1;
}

}  // namespace
}  // namespace tare::command

int main(int argc, char** argv) {
  try {
    return tare::command::answer(tare::command::Invocation::from({argv + 1, argv + argc}));
  } catch (const tare::UsageError& error) {
    std::cerr << error.what() << '\n' << error.fix() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 2;
}
