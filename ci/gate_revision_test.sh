#!/usr/bin/env bash
# gate_revision_test.sh TARE STATED_BENCHMARK runs ci/gate-revision, tare compare and the scripts of
# the templates for GitHub and GitLab in a throw-away repository. Its benchmark's time is the digit in
# the file `cost`. ci/test-slurm runs the template for Slurm.
set -euo pipefail
ci=$(readlink -f "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# shellcheck source=ci/testing/expect.sh
source "$ci/testing/expect.sh"
export STATED=$2
mkdir -p "$scratch"/{tare/ci,library,"a project"}

state() { find . -printf '%p %T@ %s\n' | sort; }
# script TEMPLATE STEP prints the block after the line that ends with STEP, edited as a user would.
script() {
  awk -v step="$2" '
    indent { if (match($0, /[^ ]/) <= indent) exit; print }
    found && !indent && /\|$/ { indent = match($0, /[^ ]/) }
    $0 ~ step "$" { found = 1 }' "$ci/templates/$1" |
    sed 's/build=()/build=(--program bench)/; s/gate=(/&--min-time 0.01 /'
}

# A stand-in for tare's repository, which installs the real script beside the real program.
cd "$scratch/tare"
cp "$ci/gate-revision" ci/
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(tare NONE)
install(PROGRAMS ci/gate-revision DESTINATION bin RENAME tare-gate-revision)
install(CODE "file(CREATE_LINK \\"$1\\" \\"\\\${CMAKE_INSTALL_PREFIX}/bin/tare\\" SYMBOLIC)")
END
# shellcheck disable=SC2016
printf '#!/bin/sh\ncd "$(dirname "$0")/.." && cmake -B build\n' >ci/build
chmod +x ci/build
git init --quiet && commit tare && git tag v1
export TARE_REPOSITORY=$scratch/tare TARE_REF=v1

cd "$scratch/library"
printf 4 >cost
git init --quiet && commit library
cd "$scratch/a project"
git init --quiet
git submodule --quiet add "$scratch/library" library
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(outside NONE)
add_custom_target(program ALL sh "${CMAKE_SOURCE_DIR}/recipe" "${CMAKE_SOURCE_DIR}" VERBATIM)
END
# shellcheck disable=SC2016
echo 'set -e; cat "$STATED" "$1/library/cost" "$1/cost" >bench; chmod +x bench' >recipe
only_wall_time >tare-policy.toml
touch cost deleted
commit base
gate=(env TARE="$1" "$ci/gate-revision")
flags=(--policy tare-policy.toml --min-time 0.01)

# Uncommitted changes count, in a submodule too, and nothing is touched or left behind.
rm deleted
printf 8 >library/cost
before=$(state)
expect 1 'Verdict: regression' "${gate[@]}" --program bench --target program HEAD "${flags[@]}"
expect 1 '"verdict": "regression"' "${gate[@]}" --build 'sh recipe .' --program=bench HEAD --json "${flags[@]}"
expect 2 "there is no commit 'nowhere'" "${gate[@]}" nowhere
expect 2 "the working tree doesn't build" "${gate[@]}" --build 'exit 3' HEAD
expect 2 'has no absent' "${gate[@]}" --build true --program absent HEAD
expect 2 'given twice' "${gate[@]}" --build true --build false HEAD
expect 2 'are for CMake' "${gate[@]}" --build true -DFAST=ON HEAD
expect 2 'are for CMake' "${gate[@]}" --build true --target program HEAD

# Several programs are one gate, in which only the first is slower.
# shellcheck disable=SC2016
two=(--build 'sh recipe . && mkdir all && mv bench all/first && { cat "$STATED"; printf 4; } >all/second &&
  chmod +x all/second')
expect 1 'all/first:stated/1' "${gate[@]}" "${two[@]}" --program all/first --program all/second HEAD "${flags[@]}"
grep -q '(2 regressed, 2 passed' "$scratch/said" || fail "a program was dropped"
expect 1 '(2 regressed, 2 passed' "${gate[@]}" "${two[@]}" --program all HEAD "${flags[@]}"
[[ $(state) == "$before" && -z $(ls -A "$TMPDIR") ]] || fail "it left a trace"
git checkout --quiet deleted
git -C library checkout --quiet cost

# A change may add a program, and its target.
echo 'add_custom_target(more COMMAND cp bench more)
add_dependencies(more program)' >>CMakeLists.txt
expect 0 'Verdict: pass (2 new, 2 passed' "${gate[@]}" --target program --target more \
  --program bench --program more HEAD "${flags[@]}"
git checkout --quiet CMakeLists.txt

git checkout --quiet -b faster
printf 2 >cost && commit faster
git checkout --quiet -
expect 0 'Verdict: pass' "${gate[@]}" --merge-base --keep "$scratch/kept" --program bench faster "${flags[@]}"

cd "$scratch"
cp "$STATED" slow && printf 8 >>slow
for program in kept/old/build/bench ./slow; do
  $program --benchmark_repetitions=3 --benchmark_min_time=0.01 --benchmark_out="${program##*/}.json" &>/dev/null
done
policy=(--policy "a project/tare-policy.toml")
expect 1 'Verdict: regression' "$1" compare bench.json slow.json "${policy[@]}"
expect 0 'Verdict: pass' "$1" compare slow.json bench.json "${policy[@]}"
expect 3 '"verdict": "inconclusive"' "$1" compare bench.json slow.json "${policy[@]}" --drift 3x --json
expect 2 'needs two' "$1" compare bench.json
cd "a project"

# The slow commit changes only a submodule, which git bisect doesn't check out. Before it come one
# that doesn't build and one whose benchmark crashes.
git checkout --quiet -b history
good=$(git rev-parse HEAD)
echo 'exit 1' >>recipe && commit "doesn't build"
broken=$(git rev-parse HEAD)
git checkout --quiet "$good" recipe && echo 'echo "#!/bin/false" >bench' >>recipe && commit crashes
crashes=$(git rev-parse HEAD)
git checkout --quiet "$good" recipe && commit mended
(cd library && printf 8 >cost && commit slower) && commit "the slow one"
slow=$(git rev-parse HEAD)
touch later && commit later
step=("${gate[@]}" --bisect --build 'sh recipe .' --program bench)
git bisect start HEAD "$good" >/dev/null
expect 0 "$slow is the first bad commit" git bisect run "${step[@]}" "$good" "${flags[@]}"
grep -q 'skipped, as' "$scratch/said" || fail "the bisection met no commit to skip"
git checkout --quiet "$broken"
expect 125 "doesn't build" "${step[@]}" "$good" "${flags[@]}"
expect 128 "doesn't build" "${step[@]}" "$broken" "${flags[@]}"
git checkout --quiet "$crashes"
expect 125 "can't be judged" "${step[@]}" "$good" "${flags[@]}"
git checkout --quiet "$slow"
printf 'inconclusive = "pass"\n[[rule]]\ngate = false\n' >"$scratch/lenient.toml"
expect 125 inconclusive "${step[@]}" "$good" --policy "$scratch/lenient.toml" --min-time 0.01
expect 128 'even against itself' "${step[@]}" "$good" --tolerence 5
expect 128 'even against itself' "${step[@]}" "$good" --filter nothing
expect 128 'HEAD moves' "${step[@]}" HEAD~2
expect 128 'no option' "${gate[@]}" --programme bench --bisect "$good"
git bisect reset "$good" &>/dev/null
git submodule --quiet update

# github SHARD... runs the named shards, out of two, and then the job that merges them.
github() {
  export RUNNER_TEMP=$scratch/runner GITHUB_PATH=$scratch/path GITHUB_STEP_SUMMARY=$scratch/summary
  [[ -f $GITHUB_PATH ]] || bash -eo pipefail -c "$(script github-actions.yml 'name: Fetch tare')"
  local shard
  # shellcheck disable=SC2155
  local -x PATH="$(<"$GITHUB_PATH"):$PATH"
  rm -rf tare-shards "$GITHUB_STEP_SUMMARY" && mkdir tare-shards
  for shard; do
    rm -rf tare-gate
    SHARD=$shard/2 bash -eo pipefail -c "$(script github-actions.yml 'name: Gate')" >/dev/null || return 99
    mv tare-gate "tare-shards/tare-gate-$shard"
  done
  bash -eo pipefail -c "$(script github-actions.yml 'name: Join the shards')"
}
# gitlab VARIABLE=VALUE runs a pipeline of one shard.
gitlab() {
  rm -rf tare-shards
  env "$1" bash -eo pipefail -c "$(script gitlab-ci.yml '# Fetch tare' && script gitlab-ci.yml '# Gate')" \
    >/dev/null || return 99
  PATH=$PWD/.tare/prefix/bin:$PATH bash -eo pipefail -c "$(script gitlab-ci.yml '# Join the shards')"
}
printf 'tare-gate\ntare-shards\n' >.gitignore

commit unchanged
expect 0 'Verdict: pass (2 passed' github 1 2
[[ $(grep -c 'tare gate: pass' "$scratch/summary") == 1 ]] || fail "there is not one step summary"
expect 1 'shard 2/2' github 1

git branch trunk && git remote add origin "$PWD"
printf 8 >cost && commit slower
expect 1 'Verdict: regression (2 regressed' github 1 2
touch unrelated && commit unrelated
expect 1 'Verdict: regression' gitlab CI_DEFAULT_BRANCH=trunk
grep -q '<failure' tare-gate/junit.xml || fail "there is no JUnit report"

printf '[[rule]]\ngate = false\n' >tare-policy.toml && commit undecidable
expect 3 'Verdict: inconclusive' gitlab "CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD^)"
expect 0 '::warning' github 1 2

# Shards of different working trees are not one gate.
printf 2 >cost
expect 3 '' "${gate[@]}" --build 'sh recipe .' --program bench HEAD^ "${flags[@]}" --shard 1/2 --out "$scratch/1"
printf 3 >cost
expect 3 '' "${gate[@]}" --build 'sh recipe .' --program bench HEAD^ "${flags[@]}" --shard 2/2 --out "$scratch/2"
expect 2 'OLD or NEW differ' "$1" merge "$scratch/1" "$scratch/2"
