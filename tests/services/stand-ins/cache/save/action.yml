name: cache/save stand-in
description: Keeps one folder under $STORE, since the real action needs GitHub.
inputs:
  key: {description: Its name there.}
  path: {description: The folder.}
runs:
  using: composite
  steps:
    - shell: bash
      run: mkdir -p "$STORE/cache" && cp -r "$FOLDER" "$STORE/cache/$KEY"
      env: {KEY: "${{ inputs.key }}", FOLDER: "${{ inputs.path }}"}
