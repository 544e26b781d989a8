name: cache/restore stand-in
description: Copies back what the save stand-in kept.
inputs:
  key: {description: Its name there.}
  path: {description: The folder.}
outputs:
  cache-hit: {description: true when it was there., value: "${{ steps.copy.outputs.hit }}"}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      run: if cp -r "$STORE/cache/$KEY" "$FOLDER"; then echo hit=true >> "$GITHUB_OUTPUT"; fi
      env: {KEY: "${{ inputs.key }}", FOLDER: "${{ inputs.path }}"}
