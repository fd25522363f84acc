#!/usr/bin/env bash
# With TARE_PROBES=OFF a program has no probes, computes no arguments and refuses a sink. It builds
# only the runtime. Arguments: options for CMake.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cat >"$project/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.25)
project(outside CXX)
add_subdirectory("$root" tare EXCLUDE_FROM_ALL)
add_executable(program program.cc)
target_link_libraries(program PRIVATE tare::mutators)
END
cat >"$project/program.cc" <<'END'
#include <cstdio>

#include "runtime/base/errors.h"
#include "runtime/probes/probes.h"

int main() {
  unsigned computed = 0;
  tare_rt__run__task_semaphore = 1;
  TARE_PROBE(rt__run__task, ++computed);
  try {
    const tare::ProbeAttachment attachment([](void*, const tare::ProbeHit&) noexcept {}, nullptr);
  } catch (const tare::UsageError& error) {
    std::printf("%u computed; %s\n", computed, error.what());
  }
}
END
cmake -S "$project" -B "$project/build" -DTARE_PROBES=OFF -DTARE_WERROR=ON \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON "$@"
cmake --build "$project/build"

set -x
[[ $("$project/build/program") == "0 computed; the probes are compiled out"* ]]
[[ $(readelf -n "$project/build/program") != *stapsdt* ]]
# The pauses' probes would be here.
symbols=$(nm --demangle "$project/build/tare/runtime/mutators/libtare_mutators.a")
[[ $symbols == *Pause::Pause* && $symbols != *_semaphore* && $symbols != *probe_sites::gc* ]]
