// tare-java COLLECTOR JDK VERSION CLASSES [ARGUMENT...] is the subject of the JVM's collectors.
// workloads/java/build writes a script that supplies the first four.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "harness/java/java_workload.h"
#include "harness/subject/bind.h"
#include "runtime/base/errors.h"
#include "tracers/null/null_tracer.h"
#include "tracers/sinks/off_sink.h"
#include "workloads/json/json.h"
#include "workloads/server/server.h"
#include "workloads/splay/splay.h"
#include "workloads/trees/trees.h"

namespace tare::java {
namespace {

constexpr int kOwnArguments = 4;

const Toolchain* chosen_toolchain = nullptr;

template <class Twin, auto kMakePort>
subject::WorkloadEntry port_of(const char* name) {
  return {name, Twin::describe(),
          [](const WorkloadConfig& config) -> std::unique_ptr<subject::AnyWorkload> {
            return std::make_unique<JavaWorkload>(*chosen_toolchain, kMakePort(config), config);
          }};
}

subject::Definition definition_of(const Toolchain& toolchain) {
  return {
      .compiler = "JDK " + toolchain.version,
      .tracer = subject::plugin_info<NullTracer>(kBaselineTracer),
      .tracer_promises = NullTracer::kPromises,
      .collector = {toolchain.collector.name, toolchain.collector.summary, collector_parameters()},
      .collector_promises = promises_of(toolchain),
      .try_plugins = [](const TracerConfig& /*tracer*/, const CollectorConfig& /*collector*/) {},
      .sinks = {subject::sink_entry<OffSink>(kNoProbes)},
      .workloads = {port_of<JsonWorkload, make_json_port>("json"),
                    port_of<SplayWorkload, make_splay_port>("splay"),
                    port_of<TreesWorkload, make_trees_port>("trees"),
                    port_of<ServerWorkload, make_server_port>("server")},
      .simulable = false};
}

int run(int argc, char** argv) {
  if (argc <= kOwnArguments) {
    throw UsageError("tare-java is started by tare",
                     "try tare run --workload trees --collector g1");
  }
  // Nothing of the user's own projects applies. The parameter jvm_options does.
  for (const char* variable : {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"}) {
    unsetenv(variable);
  }
  static const Toolchain kToolchain(argv[1], argv[2], argv[3], argv[4]);
  chosen_toolchain = &kToolchain;
  argv[kOwnArguments] = argv[0];
  return subject::main(definition_of(kToolchain), argc - kOwnArguments, argv + kOwnArguments);
}

}  // namespace
}  // namespace tare::java

int main(int argc, char** argv) {
  int exit_code = 2;
  try {
    exit_code = tare::java::run(argc, argv);
  } catch (const tare::UsageError& error) {
    fmt::print(stderr, "{}\n{}\n", error.what(), error.fix());
  }
  // The JVM's threads are still running, so no destructor may.
  std::cout.flush();
  std::fflush(nullptr);
  _exit(exit_code);
}
