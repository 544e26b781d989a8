@STORED@# Stores a snapshot on the default branch, and judges each merge request against it.
@TURNS@# Builds each change and its base, and measures the two in turns.
# For the comment, add the variable GITLAB_TOKEN: an access token with the api scope, masked and not protected.
include:
  - local: .gitlab/kerngate.yml
    inputs:
@BRANCH_PIPELINES@      pipelines: branch  # a merge request pipeline would leave out this project's other jobs
      stage: @STAGE@
      traces: @TRACES@
@STORED@      command: @COMMAND@
@TURNS@      baseline-command: @BASE_COMMAND@
@TURNS@      candidate-command: @COMMAND@
      @INSTALL@

@TIMED@# The baseline and every change must run on one kind of machine: choose it with `tags`.
kerngate:
  tags: @TAGS@
  image: @IMAGE@
  variables:@CHECKOUT_INPUTS@
@TURNS@    GIT_DEPTH: "0"
@SUBMODULES@    GIT_SUBMODULE_STRATEGY: recursive
  before_script:
    - apt-get update && apt-get install -y --no-install-recommends @PACKAGES@
    - ":"  # Install what your code needs here.
@TURNS@    - git fetch --quiet origin "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
@TURNS@    - base=$(git merge-base FETCH_HEAD HEAD)
@TURNS@    - if [ "$base" = "$(git rev-parse HEAD)" ]; then base=HEAD^; fi
@TURNS@    - git worktree add --force --detach .kerngate-base "$base"
@TURNS@@SUBMODULES@    - git -C .kerngate-base submodule update --init --recursive
@TURNS@    - @BASE_BUILD@
    - @BUILD_ALONE@
