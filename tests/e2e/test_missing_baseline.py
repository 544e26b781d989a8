"""Only a job that never had a baseline passes without one, also where the service has forgotten that it had."""

import re
from datetime import datetime, timedelta, timezone

import pytest
from forge_fixtures import Pipeline, commit_all, git
from forge_mock import Answer, GitHub, sha

pytest_plugins = ["forge_fixtures"]

WORKFLOW = """on: [push, pull_request]
jobs:
  speed:
    strategy: {matrix: {gpu: [a100]}}
    steps:
      - run: make
      - uses: team/kerngate@v1
"""
INCLUDED = """include: [{local: .gitlab/kerngate.yml}]
kerngate:
  parallel: {matrix: [{GPU: [a100]}]}
  before_script: [make]
"""
GITHUB = {"GITHUB_WORKFLOW_REF": "team/app/.github/workflows/ci.yml@refs/pull/7/merge"}
GITLAB = {"CI_CONFIG_PATH": ".gitlab-ci.yml", "GITLAB_TOKEN": ""}


def ago(hours):
    """In a zone in which a date that is read without it looks half a day older."""
    return (datetime.now(timezone(timedelta(hours=-12))) - timedelta(hours=hours)).isoformat(timespec="milliseconds")


def set_up(forge, hours, edit=("", "")):
    """`later` added the job, that many hours ago. Returns the variables of a job of the edited change."""
    forge.job_token_reads_code = True
    forge.dates = {sha("opened"): ago(9000), sha("later"): ago(hours), sha("tip"): ago(1)}
    files = {".github/workflows/ci.yml": WORKFLOW, ".gitlab-ci.yml": "include: /ci/speed.yml", "ci/speed.yml": INCLUDED}
    for path, text in files.items():
        forge.sources |= {(sha(commit), path): text for commit in ("later", "tip")}
        forge.sources |= {(sha(commit), path): text.replace(*edit) for commit in ("head", "merge")}
    return GITHUB if isinstance(forge, GitHub) else GITLAB


@pytest.mark.parametrize("edit", [("", ""), ("make", "ninja"), ("@v1", "@v2")])
def test_a_job_that_has_long_been_in_the_pipeline_is_not_new(pipeline, edit):
    said = pipeline.check(200, expect=2, **set_up(pipeline.forge, 25, edit)).stderr
    assert "has expired" in said and "ci.yml since" in said and "on main" in said


@pytest.mark.parametrize("hours, edit", [(23, ("", "")), (3000, ("[a100]", "[a100, h100]"))])
def test_a_new_job_or_leg_is_new(pipeline, hours, edit):
    pipeline.check(200, **set_up(pipeline.forge, hours, edit))
    assert pipeline.verdict() == "no-baseline"


def test_a_leg_of_a_computed_matrix_is_new_only_beside_a_stored_one(workflow, github):
    variables = set_up(github, 3000)
    github.sources = {key: text.replace("[a100]", '"${{ fromJSON(vars.GPUS) }}"')
                      for key, text in github.sources.items()}
    github.store(sha("head"), {}, name="kerngate-report-a100", branch="feature")
    workflow.check(200, "--artifact", "kerngate-baseline-h100", expect=2, **variables)
    github.store(sha("tip"), {}, name="kerngate-baseline-a100")
    workflow.check(200, "--artifact", "kerngate-baseline-h100", **variables)
    assert workflow.verdict() == "no-baseline"


def test_a_pipeline_file_that_cannot_be_read_is_no_sign_of_a_new_job(pipeline):
    pipeline.forge.fail("GET", r"ci(\.|%2E)yml", Answer(500))
    assert "HTTP 500" in pipeline.check(200, "--retries", 0, expect=2, **set_up(pipeline.forge, 3000)).stderr


def test_the_clone_tells_where_the_job_token_may_not_ask(kerngate, gitlab, monkeypatch):
    top = kerngate.folder
    kerngate.write(".gitlab-ci.yml", INCLUDED)
    git(top, "init")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-03-03T12:00:00Z")
    commits = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": commit_all(top, "base"), "CI_COMMIT_SHA": commit_all(top, "head")}
    kerngate.folder = top / "bench"
    assert "since 3 March 2020" in Pipeline(kerngate, gitlab).check(200, expect=2, **GITLAB, **commits).stderr


def test_a_stacked_request_is_judged_by_the_default_branch(pipeline):
    pipeline.store("opened")
    event = {"pull_request": {"number": 7, "head": {"sha": sha("head")}, "base": {"ref": "below"}}}
    where = ({"event": event, "GITHUB_SHA": sha("head")} if isinstance(pipeline.forge, GitHub) else
             {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "below", "CI_MERGE_REQUEST_DIFF_BASE_SHA": sha("pushed")})
    pipeline.forge.merge_base = sha("pushed")
    pipeline.check(200, expect=1, **where)
    assert f"main at {sha('opened')[:10]}, 1 commit before" in pipeline.comment()


def test_a_job_in_a_child_pipeline_finds_its_snapshots(kerngate, gitlab):
    pipeline = Pipeline(kerngate, gitlab)
    pipeline.store("tip")
    gitlab.pipelines[0]["listed"]["source"] = "parent_pipeline"
    pipeline.check(200, expect=1, CI_PIPELINE_SOURCE="parent_pipeline")


def test_the_job_token_takes_an_ancestors_run_and_not_a_later_slowdown(kerngate, gitlab):
    pipeline, gitlab.job_token_reads_code = Pipeline(kerngate, gitlab), True
    pipeline.store("opened", GITLAB_TOKEN="")
    pipeline.store("tip", gemm_us=200, GITLAB_TOKEN="")
    said = pipeline.check(200, expect=1, GITLAB_TOKEN="", CI_MERGE_REQUEST_DIFF_BASE_SHA=sha("later")).stdout
    assert f"{sha('opened')[:10]}, 1 commit before" in " ".join(said.split())


def test_a_release_branch_is_not_judged_by_the_default_branchs_later_code(pipeline):
    pipeline.store("tip")
    event = {"pull_request": {"number": 7, "head": {"sha": sha("head")}, "base": {"ref": "v1"}}}
    where = ({"event": event, "GITHUB_SHA": sha("head")} if isinstance(pipeline.forge, GitHub) else
             GITLAB | {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "v1", "CI_MERGE_REQUEST_DIFF_BASE_SHA": sha("opened")})
    assert "on v1 with `mode: store`" in pipeline.check(200, expect=2, **where).stderr


@pytest.mark.parametrize("answer", [Answer(200, b""), Answer(204, b""), Answer(200, None), Answer(200, {})],
                         ids=["no body", "204", "null", "no fields"])
def test_no_empty_reply_passes_a_slowdown(pipeline, answer):
    pipeline.store("tip")
    forge = pipeline.forge
    forge.requests.clear()
    pipeline.check(200, "--no-comment", expect=1)
    for path in {request.path for request in forge.requests}:
        forge.fail("GET", re.escape(path) + "$", answer)
        done = pipeline.check(200, "--no-comment", "--retries", 0, expect=None)
        assert done.returncode in (1, 2) and not forge.faults, path
