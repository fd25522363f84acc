// The real `tare run` on the real runtimes, where they are installed.
#include "harness/cli/testing/fixture.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/process.h"

namespace tare::command {
namespace {

class Runtimes : public cli::Tare {
 protected:
  // Runs `line` from a wrapper script.
  std::vector<results::Cell> cells_of(const std::string& line, const std::string& flags) {
    write("wrapper", line);
    const Call call = tare("run --repetitions 1 --command 'sh wrapper' --output out " + flags);
    EXPECT_NE(call.exit_code, 2) << call.err;
    return saved().cells;
  }

  // Each program keeps 20 MB, drops far more, and prints "done".
  void expect_small_heap_fails(const std::string& line, const std::string& flags) {
    EXPECT_EQ(cells_of(line, flags + " --set heap=8MiB").at(0).status,
              results::Status::kOutOfMemory);
    const results::Cell cell = cells_of(line, flags + " --set heap=100MiB").at(0);
    ASSERT_EQ(cell.status, results::Status::kOk) << cell.reason;
    EXPECT_GT(reports::value_of(cell, "pause_count"), 0) << flags;
    EXPECT_GE(reports::value_of(cell, "hold_max_ns"), reports::value_of(cell, "pause_max_ns"));
    EXPECT_EQ(reports::value_of(cell, "heap_limit_bytes"), 100 << 20);
    EXPECT_EQ(text_of("out"), "done\n");
  }
};

TEST_F(Runtimes, TheJvm) {
  if (find_program("javac").empty()) GTEST_SKIP() << "there is no javac";
  write("A.java", R"(class A { public static void main(String[] a) {
    byte[][] kept = new byte[20000][];
    for (int i = 0; i < 300000; ++i) kept[i % kept.length] = new byte[1000];
    System.out.println("done"); } })");
  ASSERT_EQ(run_program({"javac", path("A.java")}).status.code, 0);
  const std::string java = "java -cp . ";
  for (const std::string collector : {"g1", "zgc", "parallel"}) {
    expect_small_heap_fails(java + "-Xmx32m -version 2>/dev/null; " + java + "A",
                            "--collector " + collector);
  }
  // A placeholder that only names a file doesn't stand in for the setting.
  EXPECT_EQ(cells_of(java + "A", "--set heap=8MiB --prepare 'touch {heap}'").at(0).status,
            results::Status::kOutOfMemory);
  EXPECT_HAS(cells_of(java + "-Xmx200m A", "--set heap=100MiB").at(0).reason, "limit was 200 MiB");
  EXPECT_HAS(cells_of(java + "-XX:+UseSerialGC A", "--collector g1").at(0).reason, "overrides");
  EXPECT_HAS(cells_of(java + "-Xms200m A", "--set heap=100MiB").at(0).reason, "-Xms");
}

TEST_F(Runtimes, Go) {
  if (find_program("go").empty()) GTEST_SKIP() << "there is no go";
  write("a.go", R"(package main
import "os"
var kept [2000][]byte
func main() {
	for i := 0; i < 40000; i++ { kept[i%len(kept)] = make([]byte, 10000) }
	os.Stdout.WriteString("done\n")
})");
  ASSERT_EQ(run_program({"go", "build", "-o", path("a"), path("a.go")}).status.code, 0);
  expect_small_heap_fails("./a", "--collector go");
  const auto swept = cells_of("./a", "--collector go --set headroom=25,400");
  EXPECT_GT(reports::value_of(swept.at(0), "pause_count"),
            reports::value_of(swept.at(1), "pause_count"));
  EXPECT_HAS(cells_of("GOGC=100 ./a", "--collector go --set headroom=400").at(0).reason,
             "overrides");
  EXPECT_HAS(cells_of("./a 2>/dev/null", "--collector go").at(0).reason, "no log of Go");
}

TEST_F(Runtimes, Node) {
  if (find_program("node").empty()) GTEST_SKIP() << "there is no node";
  write("a.js", R"(const kept = Array(20000);
    for (let i = 0; i < 300000; ++i) kept[i % kept.length] = Array(125).fill(i + 0.5);
    console.log("done");)");
  expect_small_heap_fails("node a.js", "--collector v8");
  expect_small_heap_fails("node a.js >own && cat own", "");
  EXPECT_EQ(text_of("own"), "done\n");
  EXPECT_HAS(cells_of("node --max-old-space-size=300 a.js", "--set heap=100MiB").at(0).reason,
             "limit was 300 MiB");
}

}  // namespace
}  // namespace tare::command
