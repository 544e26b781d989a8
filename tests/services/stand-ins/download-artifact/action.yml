name: download-artifact stand-in
description: Copies back what the upload stand-in kept.
inputs:
  pattern: {description: The folders' names. As in the real action none need match.}
  path: {description: Where to copy it.}
  run-id: {description: Unused.}
  github-token: {description: Unused.}
runs:
  using: composite
  steps:
    - shell: bash
      run: mkdir -p "$TO" && find "$STORE" -maxdepth 1 -name "$NAMES" -exec cp -r {} "$TO" ';'
      env: {NAMES: "${{ inputs.pattern }}", TO: "${{ inputs.path }}"}
