// Runs the scenes of testing/program.cc, built in each way, and reads their traces.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <map>
#include <sstream>

#include "reports/traces/symbols/function_names.h"
#include "runtime/base/errors.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "tracers/compact/site.h"
#include "tracers/functions/names.h"

namespace tare::functions {
namespace {

using ::testing::AnyOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

class TracedProgram : public ::testing::Test {
 protected:
  static std::string built(const std::string& name) { return TARE_TRACED_FOLDER "/" + name; }

  ProgramResult start(const Strings& arguments, Strings variables = {}) {
    Strings command = split_words(TARE_EMULATOR);
    command.push_back(program_);
    command.insert(command.end(), arguments.begin(), arguments.end());
    if (!join(variables).starts_with("TARE_FLIGHT_FILE=")) {
      variables.emplace_back("TARE_FLIGHT_FILE=trace");
    }
    return run_program(command, {.environment = variables, .folder = folder_.path()}, 60);
  }

  // Returns the program's output.
  std::string run(const Strings& arguments, const Strings& variables = {}) {
    const ProgramResult result = start(arguments, variables);
    EXPECT_THAT(result.status.shell_code(), AnyOf(0, 128 + SIGKILL));
    EXPECT_FALSE(result.timed_out);
    EXPECT_EQ(result.errors, "");
    return result.output;
  }

  compact::Reader open(const std::string& name = "trace") {
    compact::Reader reader(folder_ / name);
    notices_ = symbols::name_functions(reader, symbol_folders_);
    EXPECT_THAT(reader.totals().damage, IsEmpty());
    EXPECT_EQ(reader.totals().lost_events, 0);
    return reader;
  }

  // Each thread's calls, as in "a(b()c())", in order of their first events. "?" is a return that is
  // not from the innermost call. The C library calls malloc when it likes, so that is left out.
  Strings calls(const std::string& name = "trace") {
    Strings texts;
    std::map<std::uint32_t, std::pair<std::size_t, Strings>> threads;
    open(name).read(compact::Order::kByTime, [&](const compact::Record& record) {
      const std::string function(bare_name(record.source->format));
      if (function == "malloc" || record.source->name == "trigger") return;
      auto& [index, stack] = threads.try_emplace(record.context_id, texts.size(), 0).first->second;
      texts.resize(threads.size());
      if (record.source->name == compact::kScopeEntryName) {
        stack.push_back(function);
        texts[index] += function + "(";
      } else if (!stack.empty() && stack.back() == function) {
        stack.pop_back();
        texts[index] += ")";
      } else {
        texts[index] += "?";
      }
    });
    return texts;
  }

  static std::size_t count_of(const std::string& part, const std::string& text) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
    return count;
  }

  // The scopes that the trace says are open, with spaces between, for each live thread.
  Strings stacks(const std::string& name = "trace") {
    Strings all;
    for (const compact::ThreadInfo& thread : open(name).threads()) {
      Strings names;
      for (const auto& scope : thread.open_scopes) names.emplace_back(bare_name(scope.name));
      all.push_back(join(names, " "));
    }
    return all;
  }

  ScratchFolder folder_;
  std::string program_ = built("hooks");
  Strings symbol_folders_;
  Strings notices_;
};

class EachWay : public TracedProgram, public ::testing::WithParamInterface<std::string> {
 protected:
  EachWay() { program_ = built(GetParam()); }
  static bool uses_fentry() { return GetParam().find("fentry") != std::string::npos; }
};

INSTANTIATE_TEST_SUITE_P(Functions, EachWay, ::testing::ValuesIn(split_words(TARE_WAYS)),
                         [](const auto& way) { return way.param; });

constexpr const char* kNested = "nest(branch(leaf()leaf())shapes::twice<int>())";

TEST_P(EachWay, NamesEachCallWithEitherClock) {
  for (const std::string clock : {"fine", "coarse"}) {
    run({"nest"}, {"TARE_FLIGHT_CLOCK=" + clock});
    EXPECT_THAT(calls(), ElementsAre(kNested));
    EXPECT_EQ(open().info().resolution_ns == 1, clock == "fine");
  }
  EXPECT_THAT(notices_, IsEmpty());
  const compact::Reader reader = open();
  const auto twice =
      std::ranges::find(reader.sources(), "int shapes::twice<int>(int)", &compact::Source::format);
  ASSERT_NE(twice, reader.sources().end());
  ASSERT_THAT(twice->file, EndsWith("/testing/program.cc"));
  EXPECT_THAT(split(read_file(twice->file, 1 << 20), '\n').at(twice->line - 1), HasSubstr("twice"));
}

TEST_P(EachWay, LeavesNoFileWithoutTheVariable) {
  run({"registers"}, {"TARE_FLIGHT_FILE="});
  EXPECT_THAT(folder_entries(folder_.path()), IsEmpty());
}

TEST_P(EachWay, KeepsRegistersErrnoAndFlags) {
  run({"registers"});
  EXPECT_EQ(count_of("extended()", calls().at(0)), 19'999);
  EXPECT_THAT(folder_entries(folder_.path()), ElementsAre("trace"));
}

TEST_P(EachWay, TakesEightBytesForACall) {
  run({"many", "100000"});
  const compact::Totals totals = open().totals();
  EXPECT_EQ(totals.readable_events, 200'002);
  EXPECT_LT(totals.occupied_bytes, 100'000 * 8.3);  // Pages have headers.
}

TEST_P(EachWay, ATailCallEndsItsCaller) {
  run({"tail"});
  EXPECT_THAT(calls(), ElementsAre(uses_fentry() ? "tail(jumper()jumped_to()leaf())"
                                                 : "tail(jumper(jumped_to())leaf())"));
  run({"tail"}, {"TARE_FLIGHT_SKIP=jumped_to"});
  EXPECT_THAT(calls(), ElementsAre("tail(jumper()leaf())"));
}

TEST_P(EachWay, ExceptionsEndTheCallsThatTheyLeave) {
  run({"exceptions"}, {"TARE_FLIGHT_SKIP=Cleanup::*"});
  EXPECT_THAT(calls(), ElementsAre("exceptions(cleaner(thrower())cleaner(thrower())die("));
  EXPECT_THAT(stacks(), ElementsAre("exceptions die"));
}

TEST_P(EachWay, JumpsEndTheCallsThatTheyLeave) {
  run({"jumps"});
  EXPECT_THAT(calls(), ElementsAre("jumps(run_up(leap())run_up(leap())"));
  EXPECT_THAT(stacks(), ElementsAre("jumps"));
  run({"unseen_jumps"});
  EXPECT_THAT(calls(), ElementsAre("unseen_jumps(run_up(leap())run_up(leap()))"));
}

TEST_P(EachWay, AThreadMayExitFromACall) {
  run({"thread_exit"}, {"TARE_FLIGHT_SKIP=Cleanup::*"});
  EXPECT_THAT(calls(), ElementsAre("thread_exit()", "quitter(quit())"));
}

TEST_P(EachWay, AHungThreadsStackOutlivesItsPages) {
  run({"hang", "100000"}, {"TARE_FLIGHT_BUDGET=64KiB"});
  EXPECT_GT(open().totals().aged_out_events, 100'000);
  EXPECT_THAT(stacks(), ::testing::UnorderedElementsAre("hang die", "waiter stuck"));
}

TEST_P(EachWay, BacktraceReachesTheOutermostFrames) {
  EXPECT_THAT(run({"unwind"}), AnyOf("1\n", "2\n"));
}

TEST_P(EachWay, FibersNestInWhatResumesThem) {
  run({"fibers"});
  const std::string each = "run_fiber(resume(fiber_body(yield()))resume(leaf()yield())resume())";
  EXPECT_THAT(calls(), ElementsAre("fibers(" + each + each + ")"));
}

TEST_P(EachWay, AHandlerMayHaveItsOwnStack) {
  run({"other_stack"});
  EXPECT_THAT(calls(), ElementsAre("other_stack(handler(in_handler())leaf())"));
}

TEST_P(EachWay, AHandlerMayJumpOutOfAHook) {
  run({"timeouts"}, {"TARE_FLIGHT_BUDGET=64KiB"});
  EXPECT_THAT(calls().at(0), EndsWith("die("));
  EXPECT_THAT(stacks(), ElementsAre("timeouts die"));
}

TEST_P(EachWay, EveryCallOfThreadsAndHandlersIsRecorded) {
  std::size_t branches = 0;
  std::size_t signals = 0;
  std::istringstream(run({"storm"})) >> branches >> signals;
  const std::string all = join(calls());
  EXPECT_GT(branches, 10'000);
  EXPECT_EQ(count_of("branch(", all), branches);
  EXPECT_EQ(count_of("handler(in_handler())", all), signals);
  EXPECT_EQ(count_of("(", all), count_of(")", all));
  EXPECT_EQ(count_of("?", all), 0);
}

TEST_P(EachWay, AChildHasItsOwnTraceWithTheCallsThatItInherits) {
  const std::string child = run({"forks"});
  EXPECT_THAT(calls(), ElementsAre("forks(leaf())"));
  const Strings files = folder_entries(folder_.path());
  ASSERT_THAT(files, ElementsAre("trace", EndsWith(child)));
  EXPECT_THAT(calls(files[1]), ElementsAre("forks(branch(leaf()leaf())die("));
  EXPECT_THAT(stacks(files[1]), ElementsAre("forks die"));
}

TEST_P(EachWay, AReusedAddressGetsItsNewName) {
  const std::string one = program_ + "-one.so";
  const Strings addresses = split_words(run({"plugins", one, program_ + "-two.so", one}));
  const auto use = [](const std::string& name) {
    return "run_plugin(plugin_" + name + "())unload_plugin()";
  };
  EXPECT_THAT(calls(), ElementsAre("plugins(" + use("one") + use("two") + use("one") + ")"));
  if (addresses.at(0) != addresses.at(1)) GTEST_SKIP() << "the loader reused no address";
}

TEST_P(EachWay, LeavesFunctionsOutByNameOrSize) {
  run({"nest"}, {"TARE_FLIGHT_SKIP=br?nch, shapes::*"});
  EXPECT_THAT(calls(), ElementsAre("nest(leaf()leaf())"));
  run({"registers"}, {"TARE_FLIGHT_MIN_SIZE=400"});
  EXPECT_THAT(calls(), ElementsAre("registers()"));
  run({"plugins", program_ + "-one.so"}, {"TARE_FLIGHT_SKIP=*_plugin"});
  EXPECT_THAT(calls(), ElementsAre("plugins(plugin_one())"));
}

TEST_P(EachWay, CallsBeyondTheDeepestAreLeftOut) {
  run({"deep"});
  const std::string thread = calls().at(1);
  EXPECT_EQ(count_of("recurse(", thread), 1 << 18);
  EXPECT_EQ(count_of(")", thread), (1 << 18) + 1);
  EXPECT_THAT(thread, EndsWith(")leaf()"));
}

TEST_F(TracedProgram, TimeGoesOnAcrossSilences) {
  run({"pauses"});
  std::vector<std::uint64_t> times;
  open().read(compact::Order::kByTime, [&](const auto& record) { times.push_back(record.utc_ns); });
  ASSERT_EQ(times.size(), 6);
  // A sleep is never shorter than was asked for.
  EXPECT_GT(times[1] - times[0], 90'000);
  EXPECT_GT(times[3] - times[2], 18'000'000);
}

TEST_F(TracedProgram, TheTracersOwnAllocationsAreNotTraced) {
  const auto count_events = [&](const std::string& filter) {
    run({"plugins", program_ + "-one.so"}, {filter});
    return open().totals().readable_events;
  };
  EXPECT_EQ(count_events("TARE_FLIGHT_SKIP=no_such_function"), count_events("TARE_FLIGHT_SKIP="));
}

TEST_F(TracedProgram, FunctionsBeyondTheLastCodeShareOneName) {
  run({"crowd"});
  const std::string all = calls().at(0);
  EXPECT_GT(count_of("hooks+0x", all), 65'000);
  EXPECT_EQ(count_of("()", all), 70'000);
  const compact::Reader reader = open();
  std::string last;
  reader.read(compact::Order::kByTime, [&](const auto& record) { last = record.source->format; });
  EXPECT_EQ(last, "(other functions)");
}

TEST_F(TracedProgram, AStrippedProgramIsNamedFromItsDebuggingFile) {
  const std::string original = std::exchange(program_, folder_ / "stripped");
  if (find_program("objcopy").empty() ||
      run_program({"objcopy", "--strip-all", original, program_}).status.code != 0) {
    GTEST_SKIP() << "it needs objcopy, from binutils";
  }
  EXPECT_THAT(start({"nest"}, {"TARE_FLIGHT_SKIP=leaf"}).errors, HasSubstr("is stripped"));
  EXPECT_THAT(calls(), ElementsAre(StartsWith("stripped+0x")));
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("as it is stripped")));
  run_program({"objcopy", "--only-keep-debug", original, program_ + ".debug"});
  EXPECT_THAT(calls(), ElementsAre(kNested));
}

TEST_F(TracedProgram, ASignalSavesAWindow) {
  run({"signalled"}, {"TARE_FLIGHT_SIGNAL=USR2"});
  EXPECT_THAT(calls("trace-window"), ElementsAre("signalled(branch(leaf()leaf())"));
  EXPECT_THAT(stacks(), ElementsAre(""));  // The thread that saved it is not traced.
}

TEST_F(TracedProgram, RecodingKeepsMoreCalls) {
  const auto count_events = [&](const std::string& recode) {
    run({"many", "400000"}, {"TARE_FLIGHT_BUDGET=256KiB", "TARE_FLIGHT_RECODE=" + recode});
    return open().totals().readable_events;
  };
  const std::uint64_t plain = count_events("no");
  EXPECT_GT(count_events("yes"), plain * 3 / 2);
}

TEST_F(TracedProgram, ABadVariableIsExplainedAndTheProgramRuns) {
  for (const auto& [variable, message] : std::map<std::string, std::string>{
           {"TARE_FLIGHT_BUDGET=1", "TARE_FLIGHT_BUDGET cannot be '1'\n  give a size from 16KiB"},
           {"TARE_FLIGHT_CLOCK=fast", "give fine or coarse"},
           {"TARE_FLIGHT_SIGNAL=KILL", "give USR1, USR2"},
           {"TARE_FLIGHT_MIN_SIZE=-1", "TARE_FLIGHT_MIN_SIZE cannot be '-1'"},
           {"TARE_FLIGHT_SKIP=a,,b", "TARE_FLIGHT_SKIP cannot be 'a,,b'"},
           {"TARE_FLIGHT_BUGDET=1MiB", "there is no variable 'TARE_FLIGHT_BUGDET'"},
           {"TARE_FLIGHT_FILE=no/trace", "no/trace: cannot make a flight file"}}) {
    const ProgramResult result = start({"nest"}, {variable});
    EXPECT_EQ(result.status.code, 0);
    EXPECT_THAT(result.errors, StartsWith("tare::functions: not tracing: "));
    EXPECT_THAT(result.errors, HasSubstr(message));
    EXPECT_THAT(folder_entries(folder_.path()), IsEmpty());
  }
}

TEST_F(TracedProgram, ThePathMayHoldTheProcesssId) {
  run({"nest"}, {"TARE_FLIGHT_FILE=trace-%p"});
  const std::string name = folder_entries(folder_.path()).at(0);
  EXPECT_EQ(name, "trace-" + std::to_string(open(name).info().pid));
}

TEST_F(TracedProgram, SymbolsComeOnlyFromTheSameBuild) {
  const auto copy = [](const std::string& from, const std::string& to) {
    make_folders(folder_of(to));
    write_file_atomically(to, read_file(from, 1 << 26));
  };
  const std::string original = program_ + "-one.so";
  copy(original, folder_ / "plugin.so");
  run({"plugins", "./plugin.so"}, {"TARE_FLIGHT_SKIP=run_plugin,unload_plugin"});
  EXPECT_THAT(calls(), ElementsAre("plugins(plugin_one())"));

  copy(program_ + "-two.so", folder_ / "plugin.so");
  EXPECT_THAT(calls(), ElementsAre(MatchesRegex(R"(plugins\(plugin.so\+0x[0-9a-f]+\(\)\))")));
  ASSERT_THAT(notices_, ElementsAre(HasSubstr("plugin.so is another build")));
  const std::string id = split_words(notices_[0]).back();
  remove_tree(folder_ / "plugin.so");
  open();
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("cannot be read")));

  for (const std::string& name :
       Strings{"plugin.so", ".build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug"}) {
    const ScratchFolder symbols;
    copy(original, symbols / name);
    symbol_folders_ = {symbols.path()};
    EXPECT_THAT(calls(), ElementsAre("plugins(plugin_one())"));
    EXPECT_THAT(notices_, IsEmpty());
  }
  EXPECT_THROW(open(), UsageError);  // That folder has gone.
}

}  // namespace
}  // namespace tare::functions
