name: Test

on:
  push:
  pull_request:

permissions: {}

# A newer push to a pull request takes the place of the run before it.
concurrency:
  group: test-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      # GitHub sets CI, under which a test fails for want of an outside program or of root. Only .ci/run, on Debian,
      # provides all of those. Here such tests skip, and the next step lists them.
      - name: go test ./...
        shell: bash
        env:
          CGO_ENABLED: "0" # as a release is built
        run: |
          unset CI
          go test -v -count=1 -timeout 45m ./... | tee "$RUNNER_TEMP/tests.log" | grep -avE '^(=== | *--- PASS)'
      - name: List the tests that failed or were skipped
        if: ${{ !cancelled() }}
        shell: bash
        run: sed -nE 's/^ *--- (FAIL|SKIP)/- \1/p' "$RUNNER_TEMP/tests.log" | sort >>"$GITHUB_STEP_SUMMARY"
