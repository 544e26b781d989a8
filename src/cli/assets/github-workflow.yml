# Stores a snapshot on the default branch, and judges each pull request against it.
name: kerngate

on:
  push:
    branches: [@BRANCHES@]
  pull_request:

permissions:
  contents: read
  actions: read         # to fetch the baseline
  pull-requests: write  # to comment

jobs:
  kerngate:
    runs-on: ubuntu-latest  # the baseline and every change must run on one kind of machine
    steps:
      - uses: actions/checkout@v4
      # Install and build your code here.
      - run: @COMPILER@
      - run: @PROFILE@
      - uses: @ACTION@
        with:
          traces: @TRACES@
          @INSTALL@
