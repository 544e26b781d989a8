# Comments for forks, whose own runs cannot.
# This job can write, so it checks out nothing and runs nothing from the pull request. The report is
# untrusted: it is only posted, disarmed, on the open pull request whose head that run measured.
name: kerngate comment

on:
  workflow_run:
    workflows: [kerngate]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion) &&
      github.event.workflow_run.head_repository.id != github.event.repository.id
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: kerngate-report*  # one for each leg of a matrix; none if the run ended early
          path: ${{ runner.temp }}/untrusted
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: @ACTION@
        with:
          mode: comment
          report: ${{ runner.temp }}/untrusted
          @INSTALL@
