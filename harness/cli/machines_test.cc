// Runs on other kinds of machine: with a PMU, under a CPU quota, and with another CPU.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "harness/cli/testing/fixture.h"
#include "harness/launch/process.h"
#include "harness/measure/repetition/callgrind.h"
#include "runtime/base/cgroup.h"

namespace tare::cli {
namespace {

using Machines = Tare;

TEST_F(Machines, TimingsComeFromProcessesThatOpenNoCounter) {
  const Call call = tare("run --workload toy --tracer null --repetitions 3", "FAKE_PMU=5000");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  const results::Cell cell = saved().cells.at(0);
  EXPECT_EQ(metric_of(cell, "wall_ns").samples, std::vector(3, 1000.0));
  EXPECT_EQ(metric_of(cell, "instructions").samples, std::vector(3, 7.0));
  EXPECT_EQ(logged("run").size(), 6U);
}

TEST_F(Machines, SoDoTheGates) {
  const Call call =
      tare("gate plugins plugins --workload toy --tracer slow --max-time 60 --out gate",
           "FAKE_PMU=5000");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  EXPECT_HAS(call.out, "instructions");
  EXPECT_HAS(call.out, "1.00 µs");
  EXPECT_FALSE(has(call.out, "5.00 µs")) << call.out;
}

// A child of this process's own cgroup, where the machine allows one with a CPU quota.
class CpuQuota {
 public:
  explicit CpuQuota(unsigned quota_us) {
    const Strings enclosing = cgroup_folders("cpu");
    if (enclosing.empty()) return;
    folder_ = fmt::format("{}/tare-test-{}", enclosing.front(), getpid());
    if (mkdir(folder_.c_str(), 0755) != 0) return;
    for (const char* name : {"/cpu.max", "/cpu.cfs_quota_us"}) {
      is_set_ = is_set_ || (std::ofstream(folder_ + name) << quota_us << std::flush).good();
    }
  }
  CpuQuota(const CpuQuota&) = delete;
  ~CpuQuota() { rmdir(folder_.c_str()); }

  bool is_set() const { return is_set_; }
  // Moves the shell that runs it into the group.
  std::string joining() const { return "echo $$ >" + shell_line({folder_ + "/cgroup.procs"}); }

 private:
  std::string folder_;
  bool is_set_ = false;
};

TEST_F(Machines, AQuotaAndItsThrottlingAreRecorded) {
  const CpuQuota quota(25'000);  // Of every 100,000.
  if (!quota.is_set()) GTEST_SKIP() << "this user can't make a cgroup with a CPU quota";
  const Call call =
      real("run --workload events --tracer text --set events=1M --repetitions 1 --no-conform",
           "&& " + quota.joining());
  ASSERT_EQ(call.exit_code, 0) << call.err;
  const results::Results run = saved();
  EXPECT_EQ(results::find(run.machine, "cpu_quota")->value, results::Value(0.25));
  const results::Cell& cell = run.cells.back();
  ASSERT_NE(metric_of(cell, "throttled_ns").value, std::nullopt);
  // On a busy machine it may never have got as much as its quota.
  const bool was_throttled = metric_of(cell, "throttled_ns").value > 0.0;
  EXPECT_EQ(has(call.err, cell.name + ": the cgroup's CPU quota stopped it"), was_throttled);
  EXPECT_EQ(has(metric_of(cell, "wall_ns").note, "CPU quota"), was_throttled);
}

#if defined(__x86_64__)
TEST_F(Machines, CallgrindSeesOnlyTheStringRoutinesThatEveryCpuHas) {
  const std::string valgrind = find_program("valgrind");
  if (valgrind.empty()) GTEST_SKIP() << "valgrind is not installed";
  Strings command = measure::callgrind_command(valgrind, path("profile"));
  command.insert(command.end(), {"--instr-atstart=yes", path("tare"), "--version"});
  ASSERT_EQ(launch::run_process({command, 300}, ScratchFolder()).exit_code, 0);
  const std::string profile = text_of("profile");
  if (!has(profile, "__strlen_")) GTEST_SKIP() << "the C library's symbols are not installed";
  EXPECT_TRUE(has(profile, "__strlen_sse2"));
  for (const char* variant : {"_avx", "_evex", "_erms", "_ssse3", "_sse4"}) {
    EXPECT_FALSE(has(profile, variant)) << variant;
  }
}
#endif

}  // namespace
}  // namespace tare::cli
