"""Each gate that `init` writes, under the services' own checkers; and the gate in turns, run."""

import pytest
from forge_fixtures import commit_all, generated_trace, git
from init_fixtures import PROJECTS
from service_tools import ACTION, PROGRAM, ROOT, Project, run_tool
from test_action import Workflow
from test_template import Pipeline

IN_TURNS = ("--gate", "turns", "--build-command", "cp recorded.json built.json",
            "--profile-command", "cp built.json {out}")


def make_project(parent, kind):
    project = Project(parent)
    for name, text in PROJECTS[kind].items():
        project.write(name, text)
    return project


@pytest.mark.parametrize("kind", PROJECTS)
def test_the_workflow_passes_actionlint(tmp_path, kind):
    project = make_project(tmp_path, kind)
    project.write("action.yml", (ROOT / "action.yml").read_text())
    project.write(".github/actionlint.yaml", "self-hosted-runner: {labels: [gpu-a100]}")
    run_tool(project.folder, PROGRAM, "init", "github", "--action", "./")
    assert run_tool(project.folder, "actionlint", ".github/workflows/kerngate.yml") == ""


@pytest.mark.parametrize("kind", ["cuda", "cuda with a runner", "c", "pytest"])
def test_gitlab_ci_local_accepts_the_pipeline(tmp_path, kind):
    project = make_project(tmp_path, kind)
    run_tool(project.folder, PROGRAM, "init", "gitlab")
    if ".gitlab-ci.yml" in PROJECTS[kind]:
        project.write(".gitlab-ci.yml", PROJECTS[kind][".gitlab-ci.yml"] + "include: .gitlab/kerngate-pipeline.yml")
    commit_all(project.folder, "gate")
    jobs = run_tool(project.folder, "gitlab-ci-local", "--list-csv", "--variable=CI_COMMIT_BRANCH=main",
                    "--variable=CI_DEFAULT_BRANCH=main")
    assert "\nkerngate;" in jobs and ("\ntest;" in jobs) == (".gitlab-ci.yml" in PROJECTS[kind])


def test_the_workflow_in_turns_fails_a_slower_change(tmp_path, github):
    workflow = Workflow(tmp_path, github)
    run_tool(workflow.folder, PROGRAM, "init", "github", "--action", ACTION, *IN_TURNS)
    workflow.pull_request(200, expect=1)
    assert "gemm" in github.comments[0]["body"] and "+100" in github.comments[0]["body"]


def test_the_pipeline_in_turns_fails_a_slower_change(tmp_path, gitlab):
    pipeline = Pipeline(tmp_path, gitlab)
    run_tool(pipeline.folder, PROGRAM, "init", "gitlab", *IN_TURNS)
    pipeline.write("recorded.json", generated_trace(100))
    commit_all(pipeline.folder, "base")
    git(pipeline.folder, "config", f"url.{pipeline.folder}.insteadOf", gitlab.url + "/team/app.git")
    pipeline.merge_request(200, expect=1)
    assert pipeline.kept("verdict") == "fail\n" and "gemm" in gitlab.comments[0]["body"]
