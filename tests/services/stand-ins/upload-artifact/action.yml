name: upload-artifact stand-in
description: Keeps an artifact as a folder under $STORE, since the real action needs GitHub.
inputs:
  name: {description: The folder's name.}
  path: {description: The folder to copy.}
  if-no-files-found: {description: Unused.}
  overwrite: {description: Unused.}
runs:
  using: composite
  steps:
    - shell: bash
      run: rm -rf "${STORE:?}/$NAME" && cp -r "$FROM" "$STORE/$NAME"
      env: {NAME: "${{ inputs.name }}", FROM: "${{ inputs.path }}"}
