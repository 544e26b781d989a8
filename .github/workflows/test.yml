name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ci/test
  checks:
    strategy:
      fail-fast: false
      matrix:
        stages: [tests lint, asan, tsan]
    runs-on: ubuntu-24.04
    container:
      image: debian:12  # each version of clang-format lays code out in its own way
      options: --privileged  # for the leak checker, and for the setting below
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - name: Leave the sanitizers the addresses that they need
        run: echo 28 > /proc/sys/vm/mmap_rnd_bits
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: echo "$STAGES" | xargs .ci/run
        env:
          STAGES: ${{ matrix.stages }}
