// `tare` with the fake subjects, and the fake conformance program for their tracers.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "harness/cli/testing/fixture.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/process.h"

namespace tare::cli {

class Conform : public Tare {
 protected:
  Conform() {
    std::filesystem::copy_file(TARE_FAKE_PROGRAM, path("plugins/checks"));
    EXPECT_EQ(shell("plugins/checks --manifest").exit_code, 0);
    Json manifest = parse_json(text_of("plugins/tare-manifest.json"));
    manifest["conformance"] = parse_json(text_of("shell.out")).at("conformance");
    write("plugins/tare-manifest.json", manifest.dump());
  }

  // Both streams go to `out`.
  Call shell(const std::string& line) const {
    const std::string script = "export FAKE_LOG=log && { " + line + "; } >shell.out 2>&1";
    const ProgramResult result = run_program({"/bin/sh", "-c", script}, {.folder = path("")});
    return {result.status.shell_code(), text_of("shell.out")};
  }

  // The rows of `tare conform --json`, which must exit with that code.
  Json rows(const std::string& arguments, int exit_code) {
    const Call call = tare("conform --json " + arguments);
    EXPECT_EQ(call.exit_code, exit_code) << call.err;
    return parse_json(call.out).at("checks");
  }

  // With a cache of its own.
  Call run(const std::string& arguments) {
    return tare("run --workload toy " + arguments, "XDG_CACHE_HOME=\"$PWD/cache\"");
  }
};

}  // namespace tare::cli
