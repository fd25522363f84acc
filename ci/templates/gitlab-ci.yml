# Gates each branch or merge request against its base. Include this from .gitlab-ci.yml, fill in
# TARE_REPOSITORY and TARE_REF below, and edit the two lists in the script.
#
# These jobs have no `rules`, so they join the pipelines that your other jobs without rules run in:
# branch pipelines, or whichever your `workflow:rules` make. A rule that named merge requests would
# start a pipeline of the gate alone, and its success would count in place of your tests'. If your
# tests run in merge request pipelines by rules of their own, replace `except` with those rules.
.tare:
  image: debian:12
  except:
    refs: [tags]
    variables:
      - $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  interruptible: true
  variables:
    # These are written in this file because a fork's pipeline gets none of your project's variables.
    TARE_REPOSITORY: "" # A git URL.
    TARE_REF: "" # A tag or commit. A branch would stay as it was first cached.
    FF_USE_NEW_BASH_EVAL_STRATEGY: "true" # So that the runner reports the script's own exit code.
  cache:
    key: tare-$TARE_REF
    paths: [.tare/source]
  # With an image that has tare installed, leave out the cache and before_script.
  before_script:
    - apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
    # Fetch tare
    - |
      mkdir -p .tare && echo '*' >.tare/.gitignore
      if [[ ! -d .tare/source ]]; then
        git clone --quiet "${TARE_REPOSITORY:?fill it in where the job is defined}" .tare/source
        git -C .tare/source checkout --quiet "${TARE_REF:?fill it in where the job is defined}"
      fi
      .tare/source/ci/build --no-peers || exit 1
      cmake --install .tare/source/build --prefix "$PWD/.tare/prefix" >/dev/null
      export PATH="$PWD/.tare/prefix/bin:$PATH"

performance-shard:
  extends: .tare
  parallel: 4 # Each builds and runs both sides, so no pair spans two machines.
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    # Gate
    - |
      build=() # For Google Benchmark programs: (--program bench/sort --program bench/more)
      gate=(--max-time 600)
      if [[ -f tare-policy.toml ]]; then gate+=(--policy tare-policy.toml); fi
      # The first variable is set only if HEAD is the merged result. A branch pipeline sets neither.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA-}}
      if [[ -z $base ]]; then
        git fetch --quiet --no-recurse-submodules origin "$CI_DEFAULT_BRANCH"
        base=$(git merge-base FETCH_HEAD HEAD)
      fi
      # The job "performance" gives the verdict. This one fails only if it has none.
      shard=${CI_NODE_INDEX:-1}
      tare-gate-revision "${build[@]}" "$base" "${gate[@]}" --shard "$shard/${CI_NODE_TOTAL:-1}" \
        --out "tare-shards/$shard" || [[ -f tare-shards/$shard/gate.json ]]
  artifacts:
    paths: [tare-shards/*/gate.json]

performance:
  extends: .tare
  needs: [performance-shard]
  when: always # To show what the other shards found when one has failed.
  script:
    # Join the shards
    - |
      tare merge tare-shards --partial --out tare-gate
  allow_failure:
    exit_codes: 3 # An inconclusive gate shows as a warning.
  artifacts:
    when: always
    paths: [tare-gate]
    reports:
      junit: tare-gate/junit.xml
