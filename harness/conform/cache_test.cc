// What a kept pass, and a run that is resumed, depend on.
#include "harness/conform/testing/fixture.h"

namespace tare::cli {
namespace {

class PassCache : public Conform {
 protected:
  PassCache() {
    make_folders(path("near"));
    make_folders(path("far"));
    std::filesystem::copy_file(TARE_FAKE_LIBRARY, path("far/libfake.so"));
  }

  Call call(const std::string& arguments, const std::string& variables) {
    write("log", "");
    return tare(arguments, "XDG_CACHE_HOME=\"$PWD/cache\" " + variables);
  }

  // Whether a run had to check its plug-in.
  bool checks(const std::string& variables = "") {
    const Call ran = call(kRun, variables);
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    return !logged("check").empty();
  }

  static constexpr const char* kRun =
      "run --workload toy --tracer null --collector concurrent --repetitions 1";
};

TEST_F(PassCache, FollowsALibraryHoweverItIsLoaded) {
  for (const char* variables : {"LD_PRELOAD=far/libfake.so", "FAKE_DLOPEN=far/libfake.so",
                                "LD_LIBRARY_PATH=far FAKE_DLOPEN=libfake.so"}) {
    SCOPED_TRACE(variables);
    EXPECT_TRUE(checks(variables));
    EXPECT_FALSE(checks(variables));
    shell("cp -p far/libfake.so old; echo >>far/libfake.so; touch -r old far/libfake.so");
    EXPECT_TRUE(checks(variables));
    EXPECT_FALSE(checks(variables));
  }
}

TEST_F(PassCache, NoticesALibraryThatHidesAnother) {
  const std::string variables = "LD_LIBRARY_PATH=near:far FAKE_DLOPEN=libfake.so";
  EXPECT_TRUE(checks(variables));
  write("near/libfake.so", "broken");
  EXPECT_HAS(call(kRun, variables).err, "fails the check behaves");
}

TEST_F(PassCache, HoldsOnlyUnderTheSameConditions) {
  EXPECT_TRUE(checks());
  EXPECT_FALSE(checks("OLDPWD=/"));
  EXPECT_TRUE(checks("A_SETTING=secret"));
  EXPECT_EQ(shell("grep -r secret cache").exit_code, 1);
  EXPECT_TRUE(checks("A_SETTING=secret && ulimit -S -s 4321"));
}

TEST_F(PassCache, KeepsNothingIfAFileChangesDuringTheChecks) {
  const std::string variables = "FAKE_DLOPEN=far/libfake.so FAKE_TOUCH=far/libfake.so";
  EXPECT_TRUE(checks(variables));
  EXPECT_TRUE(checks(variables));
}

TEST_F(PassCache, ForgetsAProgramThatConformFindsBroken) {
  EXPECT_TRUE(checks());
  write("wavering", "");
  EXPECT_EQ(call("conform --tracer null", "").exit_code, 1);
  EXPECT_HAS(call(kRun, "").err, "fails the check behaves");
}

TEST_F(PassCache, ARunIsNotResumedWithAnotherLibrary) {
  const std::string variables = "LD_PRELOAD=far/libfake.so";
  const std::string resume = std::string(kRun) + " --resume";
  ASSERT_EQ(call(kRun, variables).exit_code, 0);
  EXPECT_EQ(call(resume, variables).exit_code, 0);
  shell("echo >>far/libfake.so");
  const Call refused = call(resume, variables);
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_HAS(refused.err, "the build differs");
}

}  // namespace
}  // namespace tare::cli
