# Gates the speed of kerngate's own JSON scanner, by measuring the base and the pull request in turns.
name: scanner
on:
  pull_request:
    paths: [src/**, cmake/**, CMakeLists.txt]
permissions:
  contents: read
jobs:
  scanner:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Install the libraries and perf
        run: |
          ci/setup build binutils linux-tools-common "linux-tools-$(uname -r)"
          sudo sysctl kernel.perf_event_paranoid=1
      - name: Measure the merge against its base
        run: ci/gate-scanner HEAD^ --annotations --markdown "$GITHUB_STEP_SUMMARY"
