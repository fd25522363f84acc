#!/usr/bin/env bash
# stale_inputs_test.sh TARE GENERATOR tries cmake/inputs.cmake on a small C project. After a change to
# any file behind its program, tare must call the folder stale, and one build must take the change in.
set -euo pipefail
tare=$(realpath "$1")
generator=$2
modules=$(realpath "$(dirname "$0")/../cmake")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/a project/"{sub,prebuilt}
cd "$scratch/a project"
unset TARE_PLUGINS

fail() { cat log >&2 && echo "FAILED: $*" >&2 && exit 1; }
build() { cmake --build build >log 2>&1 || fail "the build"; }
is_fresh() { "$tare" list --plugins build >log 2>&1; }
define() { echo "int $1(void) { return $2; }"; }

# prebuild NAME a|so VALUE [LINK_OPTION...]
prebuild() {
  define "$1" "$3" | cc -w -fPIC -xc -c - -o prebuilt/object.o
  if [[ $2 == a ]]; then
    ar rcs "prebuilt/lib$1.a" prebuilt/object.o
  else
    cc -shared prebuilt/object.o -o "prebuilt/lib$1.so" "${@:4}"
  fi
}
prebuild imported a 0
prebuild named a 0
prebuild behind_shared a 0
prebuild needed so 0
prebuild dynamic so 'needed()' -Lprebuilt -lneeded "-Wl,-rpath,$PWD/prebuilt"

echo '#define DEEP 0' >'sub/deep header.h'
{ echo '#include "deep header.h"' && define deep DEEP; } >sub/deep.c
define object 'FLAG + 0' >sub/object.c
define shared 'deep() + behind_shared()' >sub/shared.c
define direct 'shared() + object() + imported() + named() + dynamic()' >direct.c
define unrelated 0 >unrelated.c
define main 'direct()' >main.c
cat >sub/CMakeLists.txt <<'END'
add_library(deep STATIC deep.c)
add_library(mine::deep ALIAS deep)
add_library(object OBJECT object.c)
target_compile_definitions(object PRIVATE FLAG=0)
add_library(shared SHARED shared.c)
target_link_libraries(shared PRIVATE $<BUILD_INTERFACE:mine::deep> behind_shared)
END
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(inputs C)
include("$modules/inputs.cmake")
END
cat >>CMakeLists.txt <<'END'
set(CMAKE_C_STANDARD 90)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
link_directories(prebuilt)
add_subdirectory(sub)
add_library(imported STATIC IMPORTED)
set_target_properties(imported PROPERTIES IMPORTED_LOCATION "${CMAKE_SOURCE_DIR}/prebuilt/libimported.a")
add_library(unrelated STATIC unrelated.c)
add_library(direct STATIC direct.c $<TARGET_OBJECTS:object>)
target_link_libraries(direct PRIVATE shared imported named dynamic)
add_executable(program main.c)
target_link_libraries(program PRIVATE direct)
_tare_track_inputs(program)
_tare_define_input_check()
file(WRITE "${CMAKE_BINARY_DIR}/tare-manifest.json" [[{"format": "tare-manifest", "version": 1,
  "conformance": [{"kind": "tracer", "name": "mine", "program": "program"}]}]])
END
cmake -B build -G "$generator" >log 2>&1 || fail "configuring"
build
is_fresh || fail "a new build is refused"

# File times advance in ticks, and a change must come after the tick of the last link.
await_tick() { until touch tick && [[ tick -nt build/program.inputs ]]; do sleep 0.01; done; }

# changed FILE: it has just been made to add 1 to the program's exit code.
sum=0
changed() {
  if is_fresh || ! grep -qF "$1 has changed" log; then fail "a change to $1 goes unnoticed"; fi
  build
  is_fresh || fail "a build doesn't cure the change to $1"
  local status=0
  build/program || status=$?
  ((status == ++sum)) || fail "the program lacks the change to $1"
  await_tick
}

await_tick
touch unrelated.c
is_fresh || fail "a file that the program doesn't use makes it stale"
build
[[ tick -nt build/program ]] || fail "a build with nothing to do links the program"

sed -i 's/return /return 1 + /' direct.c && changed direct.c
sed -i 's/return /return 1 + /' sub/deep.c && changed deep.c
sed -i 's/0/1/' 'sub/deep header.h' && changed 'deep header.h'
sed -i 's/0/1/' sub/object.c && changed object.c
sed -i 's/FLAG=0/FLAG=1/' sub/CMakeLists.txt && changed CMakeLists.txt
prebuild imported a 1 && changed libimported.a
prebuild named a 1 && changed libnamed.a
prebuild behind_shared a 1 && changed libbehind_shared.a
prebuild needed so 1 && changed libneeded.so
prebuild dynamic so 1+1 && changed libdynamic.so
prebuild imported a 2 && touch -d 2001-01-01 prebuilt/libimported.a && changed libimported.a
