@STORED@# Stores a snapshot on the default branch, and judges each pull request against it.
@TURNS@# Builds each pull request and its base, and measures the two in turns.
name: kerngate

on:
@STORED@  push:
@STORED@    branches: [@BRANCHES@]
  pull_request:

permissions:
  contents: read
@STORED@  actions: read         # to fetch the baseline
  pull-requests: write  # to comment

jobs:
  kerngate:
@TIMED@    # The baseline and every change must run on one kind of machine.
    runs-on: @RUNS_ON@
    container:@IN_IMAGE@
      image: @IMAGE@
@PERF@      options: --cap-add SYS_ADMIN  # lets perf record
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends @PACKAGES@
      - uses: actions/checkout@v4
        with:@CHECKOUT_INPUTS@
@TURNS@          fetch-depth: 2
@SUBMODULES@          submodules: recursive
      # Install what your code needs here.
@TURNS@      - name: Check out the base
@TURNS@        run: |
@TURNS@@IN_IMAGE@          git config --global --add safe.directory "$PWD"
@TURNS@          git worktree add --force --detach .kerngate-base HEAD^
@TURNS@@SUBMODULES@          git -C .kerngate-base submodule update --init --recursive
@TURNS@@BUILDS@      - name: Build the base
@TURNS@@BUILDS@        working-directory: .kerngate-base
@TURNS@        run: @BUILD@
@BUILDS@      - name: Build
        run: @BUILD@
      - uses: @ACTION@
        with:
          traces: @TRACES@
@STORED@          command: @COMMAND@
@TURNS@          baseline-command: @BASE_COMMAND@
@TURNS@          candidate-command: @COMMAND@
          @INSTALL@
