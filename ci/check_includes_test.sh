#!/usr/bin/env bash
# The tree passes the include check, and a tree with one wrong include, or a cycle, does not.
set -euo pipefail
check=$(realpath "$(dirname "$0")/check-includes")
"$check"

tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
expect_refusal() {
  rm -rf "${tree:?}"/*
  mkdir -p "$tree/$(dirname "$1")"
  echo "#include $2" >"$tree/$1"
  if "$check" "$tree" 2>"$tree/.output" || ! grep -q "^$1:1: " "$tree/.output"; then
    echo "$1 was allowed to include $2"
    exit 1
  fi
}
expect_refusal runtime/mutators/a.h '"tare/heap.h"'
expect_refusal workloads/json/a.h '"collectors/stw/stw.h"'
expect_refusal collectors/stw/a.cc '<tracers/null/null_tracer.h>'
expect_refusal reports/page/a.cc '"reports/../harness/measure/planning/plan.h"'
expect_refusal workloads/json/a.cc '"workloads/support/testing.h"'
expect_refusal elsewhere/a.cc '<vector>'
expect_refusal reports/page/a.cc '"reports/terminal/terminal.h"'
expect_refusal harness/conform/a.cc '"harness/measure/run.h"'
expect_refusal ci/a.cc '<vector>'

rm -rf "${tree:?}"/*
mkdir -p "$tree/harness/gate/policy"
echo '#include "harness/gate/policy/b.h"' >"$tree/harness/gate/a.h"
"$check" "$tree"
echo '#include "harness/gate/c.h"' >"$tree/harness/gate/policy/b.h"
if "$check" "$tree" 2>"$tree/.output" || ! grep -q harness/gate/policy "$tree/.output"; then
  echo "A folder was allowed to be in a cycle with its subfolder"
  exit 1
fi
