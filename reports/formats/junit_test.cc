#include "reports/formats/junit.h"

#include <gtest/gtest.h>

namespace tare::junit {
namespace {

TEST(JUnit, CountsOutcomesAndKeepsTextAsText) {
  const std::vector<Suite> suites{
      {"a<b",
       {{"fine", Status::kPassed, "", "saw 3", 0.25}, {"idle", Status::kSkipped, "no \"PMU\""}}},
      {"c",
       {{"bad", Status::kFailure, "two\nlines", "]]>&\n\x1b\xff\xef\xbf\xbe é"},
        {"gone", Status::kError}}}};
  EXPECT_EQ(to_xml("all", suites), R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="all" tests="4" failures="1" errors="1" skipped="1">
  <testsuite name="a&lt;b" tests="2" failures="0" errors="0" skipped="1">
    <testcase classname="a&lt;b" name="fine" time="0.250"><system-out>saw 3</system-out></testcase>
    <testcase classname="a&lt;b" name="idle"><skipped message="no &quot;PMU&quot;"></skipped></testcase>
  </testsuite>
  <testsuite name="c" tests="2" failures="1" errors="1" skipped="0">
    <testcase classname="c" name="bad"><failure message="two lines">]]&gt;&amp;
��� é</failure></testcase>
    <testcase classname="c" name="gone"><error message=""></error></testcase>
  </testsuite>
</testsuites>
)");
}

}  // namespace
}  // namespace tare::junit
