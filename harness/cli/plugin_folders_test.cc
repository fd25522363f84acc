// Which folders --plugins accepts, and which of their subjects a cell gets.
#include <fmt/core.h>

#include <chrono>
#include <filesystem>

#include "harness/cli/testing/fixture.h"
#include "harness/launch/registry.h"
#include "harness/launch/version.h"
#include "runtime/base/process.h"

namespace tare::cli {
namespace {

class PluginFolders : public Tare {
 protected:
  // A folder with the subject TRACER+concurrent, made from the file `folder`.h.
  void make_folder(const std::string& folder, const std::string& tracer,
                   const std::string& members = "") const {
    write(folder + ".h", "");
    write(folder + "/tare-manifest.json",
          fmt::format(R"({{"format": "tare-manifest", "version": 1, {}{}
            "outside": [{{"kind": "tracer", "name": "{}"}}],
            "subjects": [{{"tracer": "{}", "collector": "concurrent", "program": "{}+concurrent",
                           "sources": ["../{}.h"]}}]}})",
                      members, members.empty() ? "" : ",", tracer, tracer, tracer, folder));
    const std::string program = path(fmt::format("{}/{}+concurrent", folder, tracer));
    std::filesystem::copy_file(TARE_FAKE_SUBJECT, program);
  }

  void touch_later(const std::string& name) const {
    std::filesystem::last_write_time(
        path(name), std::filesystem::file_time_type::clock::now() + std::chrono::hours(1));
  }

  void expect_refusal(const std::string& flags, const Strings& parts) {
    const std::string errors = refusal("list " + flags);
    for (const std::string& part : parts) EXPECT_HAS(errors, part);
  }
};

TEST_F(PluginFolders, SeveralWorkTogetherAndShareABaseline) {
  make_folder("a", "first", fmt::format(R"("tare": "{}")", launch::kVersion));
  make_folder("prefix/lib/tare", "second");
  const Call call = tare(
      "--plugins a run --plugins ./a/ --plugins prefix --workload toy --tracer first,second "
      "--repetitions 1");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  EXPECT_EQ(saved_names(),
            (Strings{"toy/null/concurrent", "toy/first/concurrent", "toy/second/concurrent"}));
  EXPECT_TRUE(metric_of(saved().cells.at(2), "overhead_ratio").value.has_value());
}

TEST_F(PluginFolders, WhatOneFolderLacksAnotherMayHave) {
  make_folder("a", "mine", R"json("unavailable": [{"kind": "tracer", "name": "rival",
                              "install": "add tare_add_subject(TRACER rival COLLECTOR concurrent)"}])json");
  EXPECT_HAS(tare("run --plugins a --workload toy --tracer rival").err,
             "unavailable\n  add tare_add_subject(TRACER rival");
  make_folder("b", "rival");
  EXPECT_FALSE(has(tare("list --plugins a --plugins b").out, "tare_add_subject"));
}

TEST_F(PluginFolders, AFolderOfTheWrongKindIsToldApart) {
  expect_refusal("--plugins absent", {"absent: there is no such folder"});
  write("project/CMakeLists.txt", "");
  expect_refusal("--plugins project", {"cmake -S project -B project/build"});
  write("project/build/CMakeCache.txt", "");
  expect_refusal("--plugins project/build", {"adds no plug-in"});
  make_folder("project/build", "mine");
  expect_refusal("--plugins project", {"name its build folder, project/build"});
}

TEST_F(PluginFolders, OneThatIsUnbuiltStaleOrOfAnotherVersionIsRefused) {
  make_folder("unbuilt", "mine");
  remove_tree(path("unbuilt/mine+concurrent"));
  expect_refusal("--plugins unbuilt", {"is configured, but not built", "cmake --build /"});

  make_folder("stale", "mine");
  EXPECT_EQ(tare("run --plugins stale --workload toy --tracer mine --repetitions 1").exit_code, 0);
  touch_later("stale.h");
  expect_refusal("--plugins stale", {"is stale: ../stale.h has changed", "cmake --build /"});
  // The gate's old build is stale by design.
  EXPECT_EQ(launch::Registry::load_from(path("stale")).tracers(), Strings{"mine"});
  EXPECT_HAS(tare("gate stale stale --workload toy").err, "is stale: ../stale.h has changed");
  std::filesystem::copy(path("stale"), path("rebuilt"));
  touch_later("rebuilt/mine+concurrent");
  EXPECT_EQ(tare("gate stale rebuilt --workload toy --tracer mine").exit_code, 0);
  EXPECT_EQ(tare("gate rebuilt stale --workload toy --tracer mine").exit_code, 0);

  make_folder("old", "mine", R"("tare": "0.0.1")");
  expect_refusal("--plugins old", {"was built against tare 0.0.1"});
}

TEST_F(PluginFolders, AnyChangeToAListedInputMakesOneStale) {
  write("a library.a", "");
  const auto date = [&](const char* seconds) {
    ASSERT_EQ(run_program({"touch", "-d", seconds, path("a library.a")}).status.code, 0);
  };
  date("@2000");
  make_folder("a", "mine");
  write("a/mine+concurrent.inputs",
        "1 /absent/on/this/machine\n2000 " + path("a library.a") + "\n");
  EXPECT_EQ(tare("run --plugins a --workload toy --tracer mine --repetitions 1").exit_code, 0);
  for (const char* seconds : {"@3000", "@1000"}) {
    date(seconds);
    expect_refusal("--plugins a", {"a library.a has changed", "cmake --build /"});
  }
}

TEST_F(PluginFolders, AnOutsideNameMayNotStandForTwoThings) {
  make_folder("a", "mine");
  make_folder("b", "mine");
  expect_refusal("--plugins a --plugins b", {"the tracer 'mine' of /", "has the name of one in /"});
  write("tare-manifest.json", R"({"format": "tare-manifest", "version": 1,
                                  "built_in": [{"kind": "tracer", "name": "mine"}]})");
  expect_refusal("--plugins a", {"has the name of a built-in one"});
}

}  // namespace
}  // namespace tare::cli
