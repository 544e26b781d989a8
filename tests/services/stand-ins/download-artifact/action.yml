name: download-artifact stand-in
description: Copies back what the upload stand-in kept.
inputs:
  name: {description: The folder's name.}
  path: {description: Where to copy it.}
  run-id: {description: Unused.}
  github-token: {description: Unused.}
runs:
  using: composite
  steps:
    - shell: bash
      run: mkdir -p "$TO" && cp -r "$STORE/$NAME/." "$TO"
      env: {NAME: "${{ inputs.name }}", TO: "${{ inputs.path }}"}
