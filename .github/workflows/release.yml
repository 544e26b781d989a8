name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  package:
    # The oldest runner, since the tarball needs a glibc at least as new as its builder's.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ci/test
      - name: Check that the tag names this version
        run: test "$(build/kerngate --version)" = "kerngate ${GITHUB_REF_NAME#v}"
      - run: ci/setup build dpkg-dev file && cd build && cpack -B packages
      - name: Publish the packages and their checksums
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes build/packages/kerngate*
        env:
          GH_TOKEN: ${{ github.token }}
