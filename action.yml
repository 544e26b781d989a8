name: kerngate
description: Fails a pull request that slows GPU or CPU kernels, and says which and why.

inputs:
  command:
    description: A shell command that records this build, to {out}. It runs again while the verdict is not a pass.
  max-runs:
    description: The most runs of that command. Empty means 3.
  traces:
    description: In place of a command, what the profiler wrote, one path or glob a line. Several files are repeat runs. Empty takes the policy's workloads.
  binary:
    description: The library, program or build folder that was traced, one path or glob a line. Causes then say whether the code changed.
  pair-by-name:
    description: true when the traces are different workloads, not repeat runs.
    default: "false"
  baseline-command:
    description: With candidate-command, in place of either. Both builds are measured in this job, each writing to {out}.
  candidate-command:
    description: The command that profiles this change's build.
  mode:
    description: auto stores on the default branch and checks elsewhere. Also store, check, and comment (for forks).
    default: auto
  id:
    description: Keeps the snapshots and comments of several jobs apart. Empty takes the values of the matrix.
  matrix:
    description: Leave it as it is. It tells the legs of a matrix apart.
    default: ${{ toJSON(matrix) }}
  policy:
    description: The policy file. The default one may be absent.
    default: .kerngate.yml
  policy-from:
    description: change, or target to judge by the target branch's policy.
    default: change
  history:
    description: artifacts, or branch to keep the snapshots in git, where they do not expire. That needs contents write.
    default: artifacts
  history-branch:
    description: The name of that branch.
    default: kerngate-history
  history-count:
    description: Older snapshots to learn each kernel's level and noise from.
    default: "20"
  if-missing:
    description: warn or fail, when there never was a baseline.
    default: warn
  arguments:
    description: More arguments for `kerngate check` or `kerngate run`, one a line.
  comment:
    description: false posts no comment.
    default: "true"
  comment-author:
    description: The login of the GitHub app whose token is given, if it is not the job's own.
  report:
    description: For mode comment, the untrusted Markdown file to post, or a folder of downloaded reports.
  token:
    description: Reads artifacts and writes the comment.
    default: ${{ github.token }}
  upload:
    description: false leaves the upload to a step of yours, as Gitea and Enterprise Server need.
    default: "true"
  working-directory:
    description: Where paths count from, and where the commands run.
    default: .
  tarball-url:
    description: A release tarball to use, in place of an installed or built kerngate.
  tarball-sha256:
    description: Its SHA-256 checksum. Required with tarball-url.

outputs:
  verdict:
    description: pass, fail, inconclusive, error, no-baseline, stored or skipped.
    value: ${{ steps.gate.outputs.verdict }}
  exit-code:
    description: That of `kerngate check`.
    value: ${{ steps.gate.outputs.exit-code }}
  baseline-commit:
    description: The commit whose snapshot was used.
    value: ${{ steps.gate.outputs.baseline-commit }}
  report-dir:
    description: The folder with summary.md, junit.xml, report.json and report.html, after a check.
    value: ${{ steps.gate.outputs.report-dir }}
  snapshot-dir:
    description: The folder to upload, after storing.
    value: ${{ steps.gate.outputs.snapshot-dir }}
  snapshot-artifact:
    description: The name to upload it under.
    value: ${{ steps.gate.outputs.snapshot-artifact }}

runs:
  using: composite
  steps:
    - name: Find kerngate
      id: find
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/find"'
      env:
        KG_TARBALL_URL: ${{ inputs.tarball-url }}
        KG_TARBALL_SHA256: ${{ inputs.tarball-sha256 }}
    - name: Restore an earlier build
      id: restore
      if: steps.find.outputs.cache-key
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.find.outputs.cache-key }}
        path: ${{ steps.find.outputs.folder }}
    - name: Build kerngate
      if: steps.find.outputs.cache-key
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action/build"'
      env:
        KG_PROGRAM: ${{ steps.find.outputs.program }}
    - name: Cache the build
      if: steps.find.outputs.cache-key && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.find.outputs.cache-key }}
        path: ${{ steps.find.outputs.folder }}

    - name: Gate
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/ci/action/gate"'
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        KG_PROGRAM: ${{ steps.find.outputs.program }}
        KG_COMMAND: ${{ inputs.command }}
        KG_MAX_RUNS: ${{ inputs.max-runs }}
        KG_TRACES: ${{ inputs.traces }}
        KG_BINARY: ${{ inputs.binary }}
        KG_PAIR_BY_NAME: ${{ inputs.pair-by-name }}
        KG_BASELINE_COMMAND: ${{ inputs.baseline-command }}
        KG_CANDIDATE_COMMAND: ${{ inputs.candidate-command }}
        KG_MODE: ${{ inputs.mode }}
        KG_ID: ${{ inputs.id }}
        KG_MATRIX: ${{ inputs.matrix }}
        KG_POLICY: ${{ inputs.policy }}
        KG_POLICY_FROM: ${{ inputs.policy-from }}
        KG_HISTORY: ${{ inputs.history }}
        KG_HISTORY_BRANCH: ${{ inputs.history-branch }}
        KG_HISTORY_COUNT: ${{ inputs.history-count }}
        KG_IF_MISSING: ${{ inputs.if-missing }}
        KG_ARGUMENTS: ${{ inputs.arguments }}
        KG_COMMENT: ${{ inputs.comment }}
        KG_AUTHOR: ${{ inputs.comment-author }}
        KG_REPORT: ${{ inputs.report }}
    - name: Store the snapshot
      if: inputs.upload != 'false' && steps.gate.outputs.snapshot-dir
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.gate.outputs.snapshot-artifact }}
        path: ${{ steps.gate.outputs.snapshot-dir }}
        if-no-files-found: error
        overwrite: true
    - name: Store the reports
      if: inputs.upload != 'false' && steps.gate.outputs.report-dir
      uses: actions/upload-artifact@v4
      continue-on-error: true
      with:
        name: ${{ steps.gate.outputs.report-artifact }}
        path: ${{ steps.gate.outputs.report-dir }}
        overwrite: true
    - name: Verdict
      shell: bash
      run: exit "${KG_EXIT_CODE:-2}"
      env:
        KG_EXIT_CODE: ${{ steps.gate.outputs.exit-code }}
