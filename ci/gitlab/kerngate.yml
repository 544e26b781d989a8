# kerngate for GitLab: stores a snapshot on the default branch, and judges each merge request against it.
#
# The comment needs the variable GITLAB_TOKEN: an access token with the api scope, masked and not protected.
# On the Free tier the job token cannot download artifacts, so set that variable, or the input `history: branch`.
#
# To set image, tags, needs or parallel, add them to a job of the same name in your own file.
spec:
  inputs:
    job-name:
      description: The job's name. Snapshots and the comment are found by it.
      type: string
      default: kerngate
    stage:
      description: A stage after that of the job that writes the traces.
      type: string
      default: test
    pipelines:
      description: branch when the project's other jobs have no rules, since a merge request pipeline would leave them out.
      type: string
      default: merge-request
      options: [merge-request, branch]
    command:
      description: A shell command that records this build, to {out}. It runs again while the verdict is not a pass.
      type: string
      default: ""
    max-runs:
      description: The most runs of that command. 0 takes the default, which is 3.
      type: number
      default: 0
    traces:
      description: In place of a command, what the profiler wrote, one path or glob a line. Several files are repeat runs. Empty takes the policy's workloads.
      type: string
      default: ""
    binary:
      description: The library, program or build folder that was traced, one path or glob a line. Causes then say whether the code changed.
      type: string
      default: ""
    workloads:
      description: pair-by-name when the traces are different workloads, not repeat runs.
      type: string
      default: one
      options: [one, pair-by-name]
    baseline-command:
      description: With candidate-command, in place of either. Both builds are measured here, each writing to {out}.
      type: string
      default: ""
    candidate-command:
      description: The command that profiles this change's build.
      type: string
      default: ""
    mode:
      description: auto stores on the default branch and checks elsewhere.
      type: string
      default: auto
      options: [auto, store, check]
    policy:
      description: The policy file. The default one may be absent.
      type: string
      default: .kerngate.yml
    policy-from:
      description: target judges by the target branch's policy.
      type: string
      default: change
      options: [change, target]
    history:
      description: branch keeps the snapshots in git, where they do not expire, and needs no token on any tier.
      type: string
      default: artifacts
      options: [artifacts, branch]
    history-branch:
      description: The name of that branch.
      type: string
      default: kerngate-history
    history-count:
      description: Older snapshots to learn each kernel's level and noise from.
      type: number
      default: 20
    if-missing:
      description: What happens when there never was a baseline.
      type: string
      default: warn
      options: [warn, fail]
    comment:
      description: never posts no comment.
      type: string
      default: always
      options: [always, never]
    arguments:
      description: More arguments for `kerngate check` or `kerngate run`, one a line.
      type: string
      default: ""
    expire-in:
      description: How long snapshots and reports are kept.
      type: string
      default: 90 days
    tarball-url:
      description: A release tarball to use, in place of an installed or built kerngate.
      type: string
      default: ""
    tarball-sha256:
      description: Its SHA-256 checksum. Required with tarball-url.
      type: string
      default: ""
    source-url:
      description: kerngate's git repository, which is built and cached when the image has no kerngate.
      type: string
      default: ""
    source-ref:
      description: The branch or tag of that repository.
      type: string
      default: main
---
"$[[ inputs.job-name ]]":
  stage: $[[ inputs.stage ]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && "$[[ inputs.pipelines ]]" == "merge-request"
    - if: $CI_PIPELINE_SOURCE == "parent_pipeline" && $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH && $CI_PIPELINE_SOURCE != "merge_request_event" && "$[[ inputs.pipelines ]]" == "branch"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Inputs reach the shell only as variables.
  variables:
    KG_COMMAND:
      value: $[[ inputs.command ]]
      expand: false
    KG_MAX_RUNS: $[[ inputs.max-runs ]]
    KG_TRACES: $[[ inputs.traces ]]
    KG_BINARY: $[[ inputs.binary ]]
    KG_WORKLOADS: $[[ inputs.workloads ]]
    KG_BASELINE_COMMAND:
      value: $[[ inputs.baseline-command ]]
      expand: false
    KG_CANDIDATE_COMMAND:
      value: $[[ inputs.candidate-command ]]
      expand: false
    KG_MODE: $[[ inputs.mode ]]
    KG_POLICY: $[[ inputs.policy ]]
    KG_POLICY_FROM: $[[ inputs.policy-from ]]
    KG_HISTORY: $[[ inputs.history ]]
    KG_HISTORY_BRANCH: $[[ inputs.history-branch ]]
    KG_HISTORY_COUNT: $[[ inputs.history-count ]]
    KG_IF_MISSING: $[[ inputs.if-missing ]]
    KG_COMMENT: $[[ inputs.comment ]]
    KG_ARGUMENTS: $[[ inputs.arguments ]]
    KG_TARBALL_URL: $[[ inputs.tarball-url ]]
    KG_TARBALL_SHA256: $[[ inputs.tarball-sha256 ]]
    KG_SOURCE_URL: $[[ inputs.source-url ]]
    KG_SOURCE_REF: $[[ inputs.source-ref ]]
  cache:
    key: kerngate-$CI_JOB_NAME_SLUG
    paths: [.kerngate-cache/]
    when: always
  script:
    - | # Find kerngate.
      if [ -n "$KG_TARBALL_URL" ]; then
        folder=$(mktemp -d)
        if command -v curl > /dev/null; then
          curl --fail --silent --show-error --location --retry 3 --max-time 300 \
            --output "$folder/tarball" --url "$KG_TARBALL_URL"
        elif command -v wget > /dev/null; then
          wget -q -O "$folder/tarball" -- "$KG_TARBALL_URL"
        else
          /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User=root download-file "$KG_TARBALL_URL" "$folder/tarball"
        fi
        if ! echo "$KG_TARBALL_SHA256  $folder/tarball" | sha256sum -c - > /dev/null; then
          echo "kerngate: the download does not have the checksum given as tarball-sha256" >&2
          exit 2
        fi
        tar -xf "$folder/tarball" -C "$folder" --strip-components=1
        kerngate=$folder/bin/kerngate
      elif ! kerngate=$(command -v kerngate); then
        if [ -z "$KG_SOURCE_URL" ]; then
          echo "kerngate: not in this image; give the input tarball-url or source-url" >&2
          exit 2
        fi
        folder=$(mktemp -d)
        git clone --quiet --depth 1 --branch "$KG_SOURCE_REF" -- "$KG_SOURCE_URL" "$folder"
        kerngate=$PWD/.kerngate-cache/$(git -C "$folder" rev-parse HEAD)/kerngate
        [ -e "$kerngate" ] || rm -rf .kerngate-cache
        KG_PROGRAM=$kerngate "$folder/ci/action/build"
      fi
    - | # A branch pipeline is not told its merge base, and the job token cannot ask for it.
      if [ -z "${GITLAB_TOKEN:-}${CI_MERGE_REQUEST_IID:-}" ] && [ "${CI_COMMIT_BRANCH:-}" != "$CI_DEFAULT_BRANCH" ]; then
        depth=$([ ! -f .git/shallow ] || echo --depth=300)
        git --git-dir=.git fetch --quiet ${depth:+"$depth"} origin "$CI_COMMIT_SHA" \
          "+refs/heads/$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH" || true
      fi
    - | # Gate. Each line of an input is one word; traces are globbed, and nothing is evaluated.
      (
        set -- "--artifact=$CI_JOB_NAME" "--id=$CI_JOB_NAME" --within=kerngate-out/snapshot \
          "--mode=$KG_MODE" "--policy=$KG_POLICY" "--policy-from=$KG_POLICY_FROM" \
          "--history-count=$KG_HISTORY_COUNT" "--if-missing=$KG_IF_MISSING" \
          "--history=$KG_HISTORY" "--history-branch=$KG_HISTORY_BRANCH" ${KG_COMMAND:+"--command=$KG_COMMAND"} \
          ${KG_BASELINE_COMMAND:+"--baseline-command=$KG_BASELINE_COMMAND"} \
          ${KG_CANDIDATE_COMMAND:+"--candidate-command=$KG_CANDIDATE_COMMAND"}
        [ "$KG_MAX_RUNS" = 0 ] || set -- "$@" "--max-runs=$KG_MAX_RUNS"
        [ "$KG_COMMENT" = always ] || set -- "$@" --no-comment
        [ "$KG_WORKLOADS" = one ] || set -- "$@" --pair-by-name
        IFS=$(printf '\n\r')
        for path in $KG_TRACES; do set -- "$@" "--traces=$path"; done
        for path in $KG_BINARY; do set -- "$@" "--binary=$path"; done
        set -f -- "$@" --
        for word in $KG_ARGUMENTS; do set -- "$@" "$word"; done
        exec "$kerngate" gate "$@"
      )
  artifacts:
    when: always
    expire_in: $[[ inputs.expire-in ]]
    paths: [kerngate-out/verdict, kerngate-out/snapshot/, kerngate-out/report/]
    reports:
      junit: kerngate-out/report/junit.xml
      metrics: kerngate-out/report/metrics.txt
