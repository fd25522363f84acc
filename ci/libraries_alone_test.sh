#!/usr/bin/env bash
# An outside project that adds tare's folder gets tare::compact without the harness's dependencies,
# and is told which they are if it adds a plug-in. Arguments: the tare program, then options for CMake.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
tare=$1
shift

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cat >"$project/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.25)
project(outside CXX)
add_subdirectory("$root" tare)
add_executable(program "$root/docs/examples/compact/flight_recorder.cc")
target_link_libraries(program PRIVATE tare::compact)
if(TARGET tare::subject OR TARGET tare::toml OR NOT TARGET tare::gc)
  message(FATAL_ERROR "expected the libraries and no more")
endif()
END
cmake -S "$project" -B "$project/build" -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_DISABLE_FIND_PACKAGE_{benchmark,Boost,CLI11,GTest,tomlplusplus}=ON "$@"
cmake --build "$project/build"
"$project/build/program" "$project/trace" 1
(($("$tare" decode "$project/trace" | wc -l) > 10000))
[[ -z $(find "$project/build" -name libtare_gc.a) ]]

echo "tare_add_subject(TRACER text COLLECTOR stw)" >>"$project/CMakeLists.txt"
[[ $(cmake "$project/build" 2>&1) == *"apt-get install libbenchmark-dev"* ]]
