#!/usr/bin/env bash
# interface_test.sh TARE [--print] holds tare to the names that users' scripts rely on.
#
# It lists what this build offers, one fact on each line: flags, exit codes, JSON keys, metrics,
# headers and CMake functions. Every fact in fixtures/interface.txt must be in that list. There,
# "flag run: --out --seed" stands for the two facts "flag run: --out" and "flag run: --seed".
# New facts are welcome, and --print shows them all. A fact may leave the fixture only with an
# upgrade step in CHANGELOG.md.
set -euo pipefail
tare=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
root=$here/../..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset GITHUB_STEP_SUMMARY TARE_PLUGINS

list_flags() {
  local command
  for command in $("$tare" --help | sed -n '/^Subcommands/,$s/^  \([a-z]*\) .*/\1/p'); do
    "$tare" "$command" --help | sed -n "s/^  \(-h,\)\{0,1\}\(--[a-z-]*\).*/flag $command: \2/p"
  done
}

# call ARGUMENT... lists the exit code of `tare ARGUMENT...`, and leaves its output in `printed`.
call() {
  local code=0
  "$tare" "$@" >printed 2>/dev/null || code=$?
  echo "exit $code $*"
}

# The same with --json, and then the document's keys to a depth of three. Those that describe the
# machine or the build, and those of single metrics, differ between machines.
call_for_keys() {
  call "$@" --json
  jq -r --arg command "$1" '
    [paths | map(strings) | select(length <= 3)
     | select(.[:-1] | any(IN("machine", "build", "metrics", "unavailable", "lacks")) | not)]
    | unique[] | "key \($command) .\(.[:-1] | join(".")): \(.[-1])"' printed
}

list_calls() {
  local smoke=(--preset smoke --counters page_faults)
  call_for_keys list
  call_for_keys doctor
  call_for_keys run "${smoke[@]}" --workload trees,packets,channels,server,retention,events \
    --tracer compact --keep-traces --out run
  jq -r '.cells[] | select(.tracer == "compact") | .workload as $workload | .metrics | to_entries[]
         | "metric \(.key) \(.value.unit) \(.value.better): \($workload)"' printed
  cp "$(jq -r '"run/" + first(.cells[] | select(.workload == "channels") | .trace | strings)' printed)" dump
  call_for_keys report run
  call_for_keys decode dump
  call_for_keys profile --summary dump
  call_for_keys conform --tracer compact --check string_lengths
  call_for_keys figures --list
  call_for_keys probe safepoint --preset smoke

  call run "${smoke[@]}" --workload trees --shard 1/1 --out parts/1
  call_for_keys merge parts --out whole

  cp "$root/reports/import/fixtures/java8-g1.log" gc.log
  call_for_keys import gc.log --out imported
  cp "$root/reports/model/fixtures/version-1.json" released.json
  call report released.json --out released

  printf '[[budget]]\nmetric = "peak_rss_bytes"\nmax = "1KiB"\n' >tight.toml
  printf '[[budget]]\nmetric = "peak_rss_bytes"\nmax = "1024GiB"\n' >loose.toml
  call_for_keys compare whole --policy tight.toml --out verdict
  find verdict run -maxdepth 1 -mindepth 1 -name '[a-z]*' -printf 'file %h/: %f\n'
  call compare whole --policy loose.toml

  call run "${smoke[@]}" --workload trees --set heap=1MiB --out starved
  call run --workload absent
  call run --absent
  call run --suite absent.toml
  call gate absent absent
  call compare absent absent
  call import absent.log
  call decode gc.log
  call absent
}

list_sources() {
  (cd "$root" && find include runtime tracers collectors workloads harness -name '*.h' -printf 'header %h/: %f\n')
  sed -n 's/^\(function\|macro\)(\(tare_[a-z_]*\).*/cmake: \2/p' "$root"/cmake/*.cmake
}

list_promised() {
  awk -F ': ' 'NF == 1 { print }
    NF > 1 { for (i = split($2, names, " "); i > 0; --i) print $1 ": " names[i] }' "$here/fixtures/interface.txt"
}

list_promised >promised
{ list_flags && list_calls && list_sources; } | LC_ALL=C sort -u >offered
if [[ ${2-} == --print ]]; then
  cat offered
elif grep -vxFf offered promised; then
  echo "FAILED: this build no longer offers the lines above." >&2
  exit 1
fi
