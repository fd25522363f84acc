// Runs the real `tare` in a folder of its own, with fake subjects as its only plug-ins.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <string>

#include "reports/model/results.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "runtime/base/strings.h"

namespace tare::cli {

class Tare : public testing::Test {
 protected:
  struct Call {
    int exit_code;  // 128 plus the signal, if one ended it.
    std::string out;
    std::string err;
  };

  Tare();
  ~Tare() override;

  // These take shell syntax: `before` may set variables.
  Call tare(const std::string& arguments, const std::string& before = "");
  // The same, with this build's real subjects in place of the fake ones.
  Call real(const std::string& arguments, const std::string& before = "");
  // The standard error of a call that must be refused, with exit code 2 and no output.
  std::string refusal(const std::string& arguments);
  void start(const std::string& arguments, const std::string& before = "");
  // Signals the process group that start() made, as a terminal does, and waits.
  Call stop(int signal);

  std::string path(const std::string& name) const { return folder_.path() + "/" + name; }
  void write(const std::string& name, const std::string& text) const;
  std::string text_of(const std::string& name) const;
  results::Results saved(const std::string& name = "tare-results/results.json") const;
  Strings saved_names() const;
  // The rest of each line of the subjects' log that starts with `kind`.
  Strings logged(const std::string& kind) const;
  void await_logged(const std::string& kind, std::size_t lines) const;
  // Whether a process that the subjects logged, or a TMPDIR of theirs, is still there.
  bool anything_left() const;

 private:
  pid_t spawn(const std::string& arguments, const std::string& before,
              const std::string& output) const;
  Call await(pid_t pid, const std::string& output) const;

  ScratchFolder folder_;
  pid_t started_ = 0;
};

bool has(const std::string& text, const std::string& part);
#define EXPECT_HAS(text, part) EXPECT_PRED2(::tare::cli::has, text, part)

// The tracers of this build's real subjects that have the collector `concurrent`.
Strings tracers_built_with_concurrent();

// Throws if there is none.
const Metric& metric_of(const results::Cell& cell, const std::string& name);

}  // namespace tare::cli
