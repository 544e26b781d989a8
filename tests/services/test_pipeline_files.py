"""The pipeline files against their linters and schemas."""

import json
import re

import pytest
import yaml
from service_tools import PROGRAM, ROOT, Project, run_tool

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SPEC, JOBS = yaml.safe_load_all((ROOT / "ci/gitlab/kerngate.yml").read_text())
[JOB] = JOBS.values()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def check_schema(project, schema, *words):
    assert "ok" in run_tool(project.folder, "check-jsonschema", "--builtin-schema", f"vendor.{schema}", *words)


def test_the_action_fits_its_schema(project):
    check_schema(project, "github-actions", ROOT / "action.yml")


def test_the_workflows_pass_actionlint_and_their_schema(project):
    project.write("action.yml", (ROOT / "action.yml").read_text())
    run_tool(project.folder, PROGRAM, "init", "github", "--forks", "--action", "./", "--tarball-url", "file:///k.tgz",
             "--tarball-sha256", "0" * 64)
    workflows = sorted(project.folder.glob(".github/workflows/*")) + sorted(ROOT.glob(".github/workflows/*"))
    assert run_tool(project.folder, "actionlint", *workflows) == ""
    check_schema(project, "github-workflows", *workflows)


def test_the_gitlab_files_fit_their_schema(project):
    """The schema knows neither two documents nor inputs, so the defaults are filled in first."""
    project.init("gitlab")
    project.write("spec.yml", yaml.safe_dump(SPEC))
    project.write("jobs.yml", re.sub(r"\$\[\[ inputs\.(\S+) \]\]",
                                     lambda use: str(SPEC["spec"]["inputs"][use[1]]["default"]), json.dumps(JOBS)))
    check_schema(project, "gitlab-ci", "--data-transform", "gitlab-ci", ".gitlab-ci.yml", "spec.yml", "jobs.yml")


def test_the_templates_script_passes_shellcheck(project):
    project.write("job.sh", "#!/bin/sh\n" + "".join(JOB["script"]))
    assert run_tool(project.folder, "shellcheck", "job.sh") == ""


def test_inputs_reach_the_shell_only_as_variables():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]
    assert "$[[" not in "".join(JOB["script"])


def test_every_input_is_used_and_documented():
    manual = (ROOT / "docs/ci.md").read_text()
    for inputs, user in ((ACTION["inputs"], ACTION["runs"]), (SPEC["spec"]["inputs"], JOBS)):
        assert set(re.findall(r"inputs\.([\w-]+)", str(user))) == set(inputs)
        assert [name for name in inputs if f"`{name}`" not in manual] == []
