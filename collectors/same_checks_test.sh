#!/usr/bin/env bash
# same_checks_test.sh TARE COLLECTORS runs every workload that uses the heap under each of the
# collectors, given with commas. tare fails a cell whose checks differ from the others'.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$1" run --preset smoke --workload garbage,json,splay,trees,channels,server --collector "$2" \
  --tracer null --set workers=2 --repetitions 1 --out "$folder"
# None was skipped.
[[ $(grep -Eo '"status": ?"ok"' "$folder/results.json" | wc -l) -eq $((6 * $(tr , ' ' <<<"$2" | wc -w))) ]]
