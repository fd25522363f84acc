#!/usr/bin/env bash
# bad_formats.sh CC CXX [OPTION...] checks that each event below is an error at its own line, and
# that no other line is. One run of each compiler serves them all.
set -euo pipefail
cc=$1 cxx=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >events.cc <<'END'
#include "tracers/compact/trace.h"
void trace(tare::compact::Module& module, std::chrono::seconds time, std::error_code code) {
  TARE_TRACE(module, "{:>5} {:%S} {:>9}", 1, time, code);
  TARE_TRACE(module, "{} {}", 1);  // Bad.
  TARE_TRACE(module, "{}", 1, 2);  // Bad.
  TARE_TRACE(module, "{:x}", "text");  // Bad.
  TARE_TRACE(module, "{:.2}", 1);  // Bad.
  TARE_TRACE(module, "{:{}}", 1, 2.0);  // Bad.
  TARE_TRACE(module, "{0} {}", 1);  // Bad.
  TARE_TRACE(module, "{:%Y}", time);  // Bad.
  TARE_INFO(module, "{:d}", code);  // Bad.
}
END
cat >events.c <<'END'
#include "tracers/compact/bindings/c_trace.h"
void trace(tare_module* module) {
  TARE_PRINTF(module, "%d %s", 1, "text");
  TARE_PRINTF(module, "%d %d", 1);  // Bad.
  TARE_PRINTF(module, "%s", 1);  // Bad.
  TARE_PRINTF(module, "%d", 1L);  // Bad.
}
END

# check FILE COMMAND...
check() {
  "${@:2}" -fsyntax-only "$1" >log 2>&1 || true
  diff <(grep -n Bad "$1" | cut -d: -f1) <(sed -n "s/^$1:\([0-9]*\):[0-9]*:.*/\1/p" log | sort -nu) ||
    { cat log && exit 1; }
}
check events.cc "$cxx" -std=c++20 "$@"
check events.c "$cc" -std=c11 -Werror=format "$@"
