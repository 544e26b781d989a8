# Stores a snapshot on the default branch, and judges each merge request against it.
# For the comment, add the variable GITLAB_TOKEN: an access token with the api scope, masked and not protected.
include:
  - local: .gitlab/kerngate.yml
    inputs:
      traces: @TRACES@
      @INSTALL@

# Add `tags` and `image`: the baseline and every change must run on one kind of machine.
# Build your code in this job too, since jobs without `rules` do not run for merge requests.
kerngate-profile:
  stage: build
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - @COMPILER@
    - @PROFILE@
  artifacts:
    paths: [@TRACES@]
    expire_in: 1 day
