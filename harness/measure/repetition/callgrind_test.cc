#include "harness/measure/repetition/callgrind.h"

#include "harness/launch/protocol.h"
#include "harness/launch/testing/parsing.h"

namespace tare::measure {
namespace {

constexpr const char* kProfile =
    "version: 1\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\nsummary: 0\n\nfn=(1) main\n"
    "0 7\n\ntotals: 1000 300 200 1 20 30 2 4\n";

TEST(Callgrind, AddsUpTheTotals) {
  std::vector<double> values;
  for (const Metric& metric : parse_callgrind(kProfile)) values.push_back(*metric.value);
  EXPECT_EQ(values, (std::vector<double>{6, 50, 1000, 1000 + 10 * 51 + 100 * 6}));
  EXPECT_THROW(parse_callgrind("events: Ir\ntotals: 0\n"), launch::ProtocolError);
  expect_damage_is_survived<launch::ProtocolError>(kProfile, parse_callgrind);
}

TEST(Callgrind, NotesFrequentCallsThatItMadeSystemCallsOf) {
  const auto note = [](const std::string& cpu_calls) {
    return parse_callgrind(
               "events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\n"
               "fn=(1) clock_gettime@@GLIBC_2.17\n0 9\nfn=(2) main\ncfn=(1)\ncalls=60 0\n0 5\n"
               "cfn=(3) memcpy\ncalls=900 0\n0 5\ncfn=(1)\ncalls=60 0\n0 5\n"
               "cfn=(4) sched_getcpu\ncalls=" +
               cpu_calls + " 0\n0 5\ntotals: 1000000\n")[2]
        .note;
  };
  EXPECT_NE(note("99").find("simulator clock_gettime made system calls"), std::string::npos);
  EXPECT_NE(note("100").find("clock_gettime and sched_getcpu made"), std::string::npos);
  EXPECT_EQ(parse_callgrind(kProfile)[2].note.find("system calls"), std::string::npos);
}

}  // namespace
}  // namespace tare::measure
