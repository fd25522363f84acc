#include "reports/formats/junit.h"

#include <fmt/core.h>

#include <array>

#include "reports/formats/escaping.h"

namespace tare::junit {
namespace {

using reports::escape;
using reports::escape_lines;

// Indexed by Status.
constexpr std::array<std::string_view, 4> kElements{"", "failure", "error", "skipped"};
using Counts = std::array<std::size_t, kElements.size()>;

std::string attributes(std::string_view name, const Counts& counts) {
  return fmt::format(R"(name="{}" tests="{}" failures="{}" errors="{}" skipped="{}")", escape(name),
                     counts[0] + counts[1] + counts[2] + counts[3], counts[1], counts[2],
                     counts[3]);
}

std::string case_element(const Suite& suite, const Case& one) {
  std::string out = fmt::format(R"(    <testcase classname="{}" name="{}")", escape(suite.name),
                                escape(one.name));
  if (one.seconds) out += fmt::format(R"( time="{:.3f}")", *one.seconds);
  out += '>';
  const bool went_wrong = one.status == Status::kFailure || one.status == Status::kError;
  if (one.status != Status::kPassed) {
    out += fmt::format(R"(<{0} message="{1}">{2}</{0}>)",
                       kElements.at(static_cast<std::size_t>(one.status)), escape(one.message),
                       went_wrong ? escape_lines(one.detail) : "");
  }
  if (!went_wrong && !one.detail.empty()) {
    out += "<system-out>" + escape_lines(one.detail) + "</system-out>";
  }
  return out + "</testcase>\n";
}

}  // namespace

std::string to_xml(std::string_view name, const std::vector<Suite>& suites) {
  Counts in_all{};
  std::string body;
  for (const Suite& suite : suites) {
    Counts counts{};
    std::string cases;
    for (const Case& one : suite.cases) {
      ++counts.at(static_cast<std::size_t>(one.status));
      ++in_all.at(static_cast<std::size_t>(one.status));
      cases += case_element(suite, one);
    }
    body +=
        fmt::format("  <testsuite {}>\n{}  </testsuite>\n", attributes(suite.name, counts), cases);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n{}</testsuites>\n",
      attributes(name, in_all), body);
}

}  // namespace tare::junit
