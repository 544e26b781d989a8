name: cache/save stand-in
description: Keeps one file under $STORE, since the real action needs GitHub.
inputs:
  key: {description: Its name there.}
  path: {description: The file.}
runs:
  using: composite
  steps:
    - shell: bash
      run: install -D "$FILE" "$STORE/cache/$KEY"
      env: {KEY: "${{ inputs.key }}", FILE: "${{ inputs.path }}"}
