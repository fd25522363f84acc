#include "harness/runner/machine.h"

#include <gtest/gtest.h>

#include "harness/runner/paths.h"
#include "runtime/base/files.h"

namespace tare::runner {
namespace {

TEST(AvailableMemory, IsTheLeastThatTheMachineAndEveryCgroupAllow) {
  const ScratchFolder root;
  const auto put = [&](const std::string& path, const std::string& text) {
    make_folders(folder_of(root.path() + path));
    write_file_atomically(root.path() + path, text);
  };
  EXPECT_EQ(available_memory_bytes(root.path()), std::nullopt);
  put("/proc/meminfo", "MemTotal:       9000 kB\nMemAvailable:   1000 kB\n");
  put("/proc/self/cgroup", "4:cpu,memory:/job\n0::/outer/inner\n");
  put("/sys/fs/cgroup/outer/inner/memory.max", "max\n");
  put("/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(available_memory_bytes(root.path()), 1'024'000U);

  put("/sys/fs/cgroup/outer/memory.max", "900000\n");
  put("/sys/fs/cgroup/outer/memory.current", "500000\n");
  put("/sys/fs/cgroup/outer/memory.stat",
      "anon 200000\ninactive_file 100000\nactive_file 200000\n");
  EXPECT_EQ(available_memory_bytes(root.path()), 700'000U);

  put("/sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(available_memory_bytes(root.path()), 4096U);
}

}  // namespace
}  // namespace tare::runner
