# Gates each pull request against its base. Copy this to .github/workflows/performance.yml, fill in
# TARE_REPOSITORY and TARE_REF below, and edit the two lists in the step "Gate". Make the job
# "performance" the required check.
name: Performance
on:
  pull_request:
  # A pull request can read only its own caches, its base's and the default branch's. So a push to
  # these branches builds tare for all of them, and gates nothing.
  push:
    branches: [main, master]
permissions:
  contents: read
concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
defaults:
  run:
    shell: bash
# These are written in this file because a pull request from a fork gets no repository variables.
env:
  TARE_REPOSITORY: "" # A git URL that needs no credentials.
  TARE_REF: "" # A tag or commit. A branch would stay as it was first cached.

jobs:
  shard:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4] # Each builds and runs both sides, so no pair spans two machines.
    steps:
      - name: Install git
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git
          git config --global --add safe.directory '*'
      # HEAD is the pull request merged, and its first parent is the base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Submodules get the same depth. Without any, 2 is enough.
          submodules: recursive
      # With an image that has tare installed, leave out this step and the next, in both jobs.
      - uses: actions/cache/restore@v4
        with:
          path: ~/tare
          key: tare-${{ runner.arch }}-${{ env.TARE_REF }}
      - name: Fetch tare
        run: |
          if [[ ! -d ~/tare ]]; then
            git clone --quiet "${TARE_REPOSITORY:?fill it in at the top of the workflow}" ~/tare
            git -C ~/tare checkout --quiet "${TARE_REF:?fill it in at the top of the workflow}"
          fi
          ~/tare/ci/build --no-peers
          cmake --install ~/tare/build --prefix "$RUNNER_TEMP/tare" >/dev/null
          echo "$RUNNER_TEMP/tare/bin" >>"$GITHUB_PATH"
      - name: Gate
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          build=() # For Google Benchmark programs: (--program bench/sort --program bench/more)
          gate=(--max-time 600)
          if [[ -f tare-policy.toml ]]; then gate+=(--policy tare-policy.toml); fi
          # The job "performance" gives the verdict and the summary. This one fails only if it has none.
          GITHUB_STEP_SUMMARY='' tare-gate-revision "${build[@]}" HEAD^1 "${gate[@]}" \
            --shard "$SHARD" --out tare-gate || [[ -f tare-gate/gate.json ]]
      - uses: actions/upload-artifact@v4
        with:
          name: tare-gate-${{ matrix.shard }}
          path: tare-gate/gate.json
          overwrite: true

  performance:
    # A push gates nothing, so its job must not bear the required check's name.
    name: ${{ github.event_name == 'push' && 'cache tare' || 'performance' }}
    needs: shard
    if: always() # A required check that is skipped counts as passed.
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install git
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/cache@v4
        with:
          path: ~/tare
          key: tare-${{ runner.arch }}-${{ env.TARE_REF }}
      - name: Fetch tare
        run: |
          if [[ ! -d ~/tare ]]; then
            git clone --quiet "${TARE_REPOSITORY:?fill it in at the top of the workflow}" ~/tare
            git -C ~/tare checkout --quiet "${TARE_REF:?fill it in at the top of the workflow}"
          fi
          ~/tare/ci/build --no-peers
          cmake --install ~/tare/build --prefix "$RUNNER_TEMP/tare" >/dev/null
          echo "$RUNNER_TEMP/tare/bin" >>"$GITHUB_PATH"
      - uses: actions/download-artifact@v4
        if: github.event_name == 'pull_request'
        with:
          pattern: tare-gate-*
          path: tare-shards
      - name: Join the shards
        if: github.event_name == 'pull_request'
        run: |
          status=0
          tare merge tare-shards --partial --out tare-gate || status=$?
          if ((status == 3)); then
            echo "::warning title=Performance::The gate was inconclusive. The summary says what it could detect."
            status=0
          fi
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        with:
          name: tare-gate
          path: tare-gate
          overwrite: true
