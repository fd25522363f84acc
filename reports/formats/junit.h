// JUnit XML, in the form that Jenkins, GitLab and the GitHub actions for it read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tare::junit {

// A failure is a wrong result; an error is no result at all.
enum class Status : std::uint8_t { kPassed, kFailure, kError, kSkipped };

struct Case {
  std::string name;
  Status status = Status::kPassed;
  std::string message;  // One line, for any status but kPassed.
  std::string detail;   // The body of a failure or an error; otherwise the case's output.
  std::optional<double> seconds;
};

struct Suite {
  std::string name;  // Also the class name of its cases.
  std::vector<Case> cases;
};

// Any text may go in: what XML can't hold becomes U+FFFD.
std::string to_xml(std::string_view name, const std::vector<Suite>& suites);

}  // namespace tare::junit
