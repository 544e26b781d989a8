name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    # The system whose libraries the tarball carries, and which tests/package/run proves.
    container:
      image: debian:12
      options: --init
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ci/test
      - name: Check that the tag names this version
        run: test "$(build/kerngate --version)" = "kerngate ${GITHUB_REF_NAME#v}"
      - name: Make the packages, and try them in a bare root
        run: packaging/make build build/packages
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/packages/kerngate*
          if-no-files-found: error
  publish:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: build/packages
          merge-multiple: true
      - name: Publish the packages and their checksums
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes build/packages/kerngate*
        env:
          GH_TOKEN: ${{ github.token }}
