#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "runtime/base/affinity.h"
#include "runtime/base/files.h"
#include "tracers/compact/system.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

constexpr int kCannotMount = 77;

// In a mount namespace of this process's own.
bool pretend_possible_cpus(const std::string& list_file) {
  return (unshare(CLONE_NEWNS) == 0 || unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0) &&
         mount("none", "/", "none", MS_REC | MS_PRIVATE, nullptr) == 0 &&
         mount(list_file.c_str(), "/sys/devices/system/cpu/possible", "none", MS_BIND, nullptr) ==
             0;
}

// One thread writes in both contexts, on one CPU and then on another.
void expect_nearly_all_pages_kept(std::uint64_t pages) {
  Module module({.budget_bytes = pages * kPageBytes});
  const auto events = static_cast<std::uint32_t>(pages * 200);
  for (std::uint32_t nth = 0; nth < 2; ++nth) {
    run_threads(1, [&](std::uint32_t) {
      ASSERT_TRUE(pin_to_nth_cpu(nth));
      for (std::uint32_t number = 0; number < events; ++number) {
        emit_numbered(module, 2 * nth, number);
        emit_numbered(module.on_cpu(), 2 * nth + 1, number);
      }
    });
  }
  const Reader reader(module);
  EXPECT_EQ(reader.totals().readable_events + reader.totals().aged_out_events, 4 * events);
  EXPECT_GE(reader.totals().intact_pages, pages - pages / 32);
  const Survivors survivors = read_numbered(reader);
  EXPECT_EQ(survivors.size(), 2U);
  for (const std::uint32_t writer : {2, 3}) {
    EXPECT_TRUE(gap_free(survivors.at(writer)));
    EXPECT_EQ(survivors.at(writer).back(), events - 1);
  }
}

TEST(PossibleCpus, CostNoRetentionHoweverManyThereAre) {
  const ScratchFolder folder;
  // With a count of 1, a CPU that writes has a number past the count, as gaps in the list can
  // cause.
  const std::map<std::string, std::uint32_t> counts{
      {"0", 1}, {"0-15", 16}, {"0-191", 192}, {"0-511", 512}, {"0-3,64-67,300", 9}, {"1", 1}};
  for (const auto& entry : counts) {
    write_file_atomically(folder / "possible", entry.first + "\n");
    const int code = wait_for_child(start_child([&] {
      if (!pretend_possible_cpus(folder / "possible") || configured_cpus() != entry.second) {
        _exit(kCannotMount);
      }
      for (const std::uint64_t pages : {4, 16, 128}) expect_nearly_all_pages_kept(pages);
    }));
    if (code == kCannotMount) GTEST_SKIP() << "the list of possible CPUs can't be replaced here";
    EXPECT_EQ(code, 0) << entry.first;
  }
}

}  // namespace
}  // namespace tare::compact
