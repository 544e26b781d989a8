"""The action under act, against the stand-in for GitHub."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from forge_fixtures import commit_all, generated_trace, git
from forge_mock import TOKEN, Answer
from service_tools import ACTION, ROOT, Project, release_tarball, run_tool

C_LIBRARY = {"libc.so.6", "libm.so.6", "libresolv.so.2"}
MAIN = {"repository": {"default_branch": "main"}}


class Workflow(Project):
    def __init__(self, parent, github):
        super().__init__(parent)
        self.github = github
        self.variables = {"GITHUB_API_URL": github.url + github.root, "GITHUB_SERVER_URL": github.url,
                          "GITHUB_REPOSITORY": "team/app"}
        self.write("recorded.json", generated_trace(100))
        self.base = github.merge_base = commit_all(self.folder, "base")

    def use(self, inputs, **job):
        """One job of the action, which then keeps its outputs in the store."""
        steps = [{"uses": "actions/checkout@v4"}, {"id": "gate", "uses": ACTION, "with": inputs},
                 {"if": "always()", "run": 'echo "$OUTPUTS" > "$STORE/outputs"',
                  "env": {"OUTPUTS": "${{ toJSON(steps.gate.outputs) }}"}}]
        self.write(".github/workflows/kerngate.yml", yaml.safe_dump(
            {"on": ["push", "pull_request"], "jobs": {"gate": {"runs-on": "ubuntu-latest", "steps": steps} | job}}))

    def outputs(self):
        return yaml.safe_load((self.store / "outputs").read_text())

    def push(self, **options):
        return self.act("push", MAIN | {"ref": "refs/heads/main"}, TOKEN, self.variables, **options)

    def keep_baseline(self, name="kerngate-baseline"):
        self.github.store(self.base, self.stored(name), name=name)

    def pull_request(self, gemm_us, **options):
        git(self.folder, "checkout", "-B", "feature")
        self.write("recorded.json", generated_trace(gemm_us))
        self.head = commit_all(self.folder, "change")
        request = {"number": 7, "head": {"sha": self.head, "ref": "feature"}, "base": {"ref": "main"}}
        return self.act("pull_request", MAIN | {"number": 7, "pull_request": request}, TOKEN, self.variables, **options)


@pytest.fixture
def workflow(tmp_path, github):
    return Workflow(tmp_path, github)


def test_inputs_stay_text_and_outputs_are_set(workflow, github, tmp_path):
    odd = f'a/b "$(touch {tmp_path}/ran)"'
    workflow.write("my traces/1.json", generated_trace(100))
    workflow.use({"traces": "my traces/*.json\nrecorded.json\n", "id": odd, "arguments": f"--note\n{odd} *"})
    workflow.push()
    assert workflow.outputs()["verdict"] == "stored"
    workflow.keep_baseline(workflow.outputs()["snapshot-artifact"])
    workflow.write("my traces/1.json", generated_trace(200))
    output = workflow.pull_request(200, expect=1)
    outputs = workflow.outputs()
    assert [outputs[key] for key in ("verdict", "exit-code", "baseline-commit")] == ["fail", "1", workflow.base]
    assert "Summary - " in output and "::error" in output and "touch" in github.comments[0]["body"]
    assert len(list(workflow.store.glob("kerngate-report-*/junit.xml"))) == 1 and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("if_missing, verdict, code", [("warn", "no-baseline", 0), ("fail", "error", 1)])
def test_no_baseline_yet(workflow, if_missing, verdict, code):
    workflow.use({"traces": "recorded.json", "if-missing": if_missing})
    assert "no baseline yet" in workflow.pull_request(100, expect=code)
    assert workflow.outputs()["verdict"] == verdict


def test_a_fork_keeps_its_verdict_and_the_second_workflow_comments(workflow, github):
    workflow.init("github", "--forks")
    workflow.push()
    workflow.keep_baseline()
    github.fail("POST", "", Answer(403, {"message": "Resource not accessible by integration"}))
    assert "pull-requests: write" in workflow.pull_request(100)
    assert not github.comments

    github.pulls = [{"number": 7, "state": "open", "head": {"sha": workflow.head}}]
    run = {"id": 1, "event": "pull_request", "conclusion": "success", "head_sha": workflow.head,
           "head_branch": "feature", "head_repository": {"id": 2, "owner": {"login": "fork"}}}
    workflow.act("workflow_run", {"workflow_run": run, "repository": {"id": 1}}, TOKEN, workflow.variables,
                 "kerngate-comment.yml")
    assert "its author controls" in github.comments[0]["body"]


def test_the_second_workflow_has_nothing_to_post_for_an_early_end_or_for_dependabot(workflow, github):
    workflow.init("github", "--forks")
    run = {"id": 1, "event": "pull_request", "conclusion": "failure", "head_sha": workflow.base,
           "head_repository": {"id": 2, "owner": {"login": "fork"}}, "actor": {"login": "dependabot[bot]"}}
    for repository, runs in ((1, True), (2, False)):
        output = workflow.act("workflow_run", {"workflow_run": run, "repository": {"id": repository}}, TOKEN,
                              workflow.variables, "kerngate-comment.yml")
        assert ("nothing to post" in output) == runs and not github.requests


def test_a_command_is_confirmed_and_each_leg_of_a_matrix_has_its_baseline(workflow, github):
    workflow.use({"command": 'echo >> "$STORE/runs"; cp recorded.json {out}', "max-runs": 2},
                 strategy={"matrix": {"gpu": ["a100", "h100"]}, "max-parallel": 1, "fail-fast": False})
    workflow.push()
    names = [path.name for path in workflow.store.glob("kerngate-baseline*")]
    assert len(names) == 2
    for name in names:
        workflow.keep_baseline(name)
    workflow.pull_request(200, expect=1)
    assert (workflow.store / "runs").read_text().count("\n") == 2 + 2 * 2 and len(github.comments) == 2


def test_without_traces_the_policys_workloads_are_gated(workflow, github):
    workflow.write(".kerngate.yml", "workloads: [{name: decode, candidate: recorded.json}]")
    workflow.use({})
    workflow.push()
    workflow.keep_baseline()
    workflow.pull_request(200, expect=1)
    assert workflow.outputs()["verdict"] == "fail" and "gemm" in github.comments[0]["body"]


def test_measures_two_commands(workflow):
    workflow.write("base.json", generated_trace(100))
    workflow.use({"baseline-command": "cp base.json {out}", "candidate-command": "cp recorded.json {out}"})
    workflow.pull_request(200, expect=1)
    assert workflow.outputs()["verdict"] == "fail"


def test_a_tarball_must_have_its_checksum(workflow, github):
    url, checksum = release_tarball(github.storage)
    workflow.use({"traces": "recorded.json", "tarball-url": url, "tarball-sha256": "0" * 64})
    assert "does not have the checksum" in workflow.push(installed=False, expect=1)
    workflow.use({"traces": "recorded.json", "tarball-url": url, "tarball-sha256": checksum})
    workflow.push(installed=False)
    assert workflow.outputs()["verdict"] == "stored" and not github.storage.saw_token()


@pytest.mark.parametrize("downloader", ["wget", "/usr/lib/apt/apt-helper"])
def test_a_tarball_needs_no_curl(github, tmp_path, downloader):
    if not shutil.which(downloader):
        pytest.skip(f"there is no {downloader}")
    url, checksum = release_tarball(github.storage)
    for name in ("bash", "dirname", "mktemp", "sha256sum", "tar", "gzip", "dpkg", downloader):
        (tmp_path / Path(name).name).symlink_to(shutil.which(name))
    subprocess.run([ROOT / "ci/action/find"], check=True, env={
        "PATH": tmp_path, "RUNNER_TEMP": tmp_path, "GITHUB_OUTPUT": tmp_path / "outputs", "no_proxy": "127.0.0.1",
        "KG_TARBALL_URL": url, "KG_TARBALL_SHA256": checksum})
    assert os.access((tmp_path / "outputs").read_text().strip().removeprefix("program="), os.X_OK)


def test_builds_once_and_then_uses_the_cache(workflow):
    workflow.use({"traces": "recorded.json"})
    assert "Linking C executable" in workflow.push(installed=False)
    (workflow.folder.parent / "action/ci/setup").write_text("#!/bin/sh\necho no root here\nexit 1\n")
    assert "Linking C executable" not in workflow.push(installed=False)
    [program] = workflow.store.glob("cache/*/kerngate")
    listed = run_tool(workflow.folder, "ldd", program, program.parent / "lib/libcurl.so.4")
    needed = re.findall(r"(\S+) => (\S+)", listed)
    assert not {name for name, _ in needed if not (program.parent / "lib" / name).exists()} - C_LIBRARY
    assert dict(needed[::-1])["libzip.so.4"].startswith(str(program.parent))
    assert workflow.outputs()["verdict"] == "stored"
