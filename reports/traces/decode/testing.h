// Runs the real `tare`, through a shell, in a folder of its own.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "runtime/base/files.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/strings.h"
#include "runtime/base/units.h"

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

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

}  // namespace tare::decode
