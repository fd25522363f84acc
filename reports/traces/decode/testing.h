// Runs the real `tare`, through a shell, in a folder of its own.
#pragma once

#include <gtest/gtest.h>
#include <pthread.h>

#include <latch>
#include <string>
#include <thread>

#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"
#include "tracers/compact/reader/decompress.h"
#include "tracers/compact/trace.h"

namespace tare::decode {

class Decode : public testing::Test {
 protected:
  struct Call {
    int exit_code;
    std::string out;
    std::string err;

    Strings lines() const {
      Strings all = split(out, '\n');
      all.pop_back();
      return all;
    }
  };

  std::string path(const std::string& name) const { return folder_.path() + "/" + name; }
  std::string contents(const std::string& name) const { return read_file(path(name), 64 * kMiB); }

  // As `zstd -d` would, so that a test can reach each page.
  void decompress_dump(const std::string& name) const {
    compact::TraceFile file = compact::TraceFile::open(path(name));
    ASSERT_TRUE(compact::decompress(file).empty());
    std::string bytes(file.size(), '\0');
    file.read(0, bytes.data(), bytes.size());
    write_file_atomically(path(name), bytes);
  }

  // In `script`, `decode` stands for `tare decode`, and `profile` for `tare profile`.
  Call shell(const std::string& script) const {
    const std::string functions = "tare() { " + shell_line({TARE_BINARY_DIR "/tare"}) + R"( "$@"; }
        decode() { tare decode "$@"; }
        profile() { tare profile "$@"; }
        )";
    const ProgramResult result =
        run_program({"/bin/sh", "-c", functions + script}, {.folder = folder_.path()});
    return {result.status.shell_code(), result.output, result.errors};
  }

  // The message of each event of the file `trace`, with a '|' after each.
  std::string messages(const std::string& flags) const {
    const Call call = shell("decode trace " + flags);
    EXPECT_EQ(call.exit_code, 0) << call.err;
    std::string all;
    for (const std::string& line : call.lines()) all += line.substr(line.find(": ") + 2) + "|";
    return all;
  }

  void expect_refusal(const std::string& script, const std::string& cause) const {
    const Call call = shell(script);
    EXPECT_EQ(call.exit_code, 2) << script;
    EXPECT_EQ(call.out, "") << script;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, call.err);
  }

 private:
  ScratchFolder folder_;
};

// A thread enters two scopes and blocks, and then 300 tasks write about 1 MiB. Returns its ID.
inline std::uint32_t dump_blocked_thread(const std::string& path, std::uint64_t budget_bytes) {
  compact::Module module({.budget_bytes = budget_bytes});
  std::latch blocked(1);
  std::latch dumped(1);
  std::uint32_t id = 0;
  const std::jthread thread([&] {
    pthread_setname_np(pthread_self(), "stuck\n");
    id = gettid();
    TARE_SCOPE(module, "outer");
    TARE_TRACE(module, "an older event");
    TARE_SCOPE(module, "inner");
    TARE_TRACE(module, "waiting for {} {}", "lock", 5);
    blocked.count_down();
    dumped.wait();
  });
  blocked.wait();
  for (std::uint32_t count = 0; count < 50'000; ++count) {
    compact::set_task((1 << 23) + count % 300);  // Above any thread's ID.
    TARE_SCOPE(module, "busy");
  }
  compact::set_task(compact::kThreadTask);
  EXPECT_TRUE(module.dump(path.c_str()));
  dumped.count_down();
  return id;
}

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

}  // namespace tare::decode
