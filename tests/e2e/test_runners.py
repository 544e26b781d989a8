"""`gate` and the action's scripts on the runners that GPU teams have."""

import json
import os
import shutil
import subprocess

import pytest
import yaml
from forge_fixtures import Pipeline, commit_all, generated_trace, git
from forge_mock import Answer, sha

pytest_plugins = ["forge_fixtures"]
LOOSE = "limits: {kernel: 500%, total: 500%}\n"


def test_gitlabs_free_tier_names_the_token_and_the_other_route(kerngate, gitlab):
    pipeline = Pipeline(kerngate, gitlab)
    pipeline.store("tip")
    gitlab.is_free_tier = True
    said = pipeline.check(200, expect=2, GITLAB_TOKEN="").stderr
    assert "set GITLAB_TOKEN" in said and "history: branch" in said
    pipeline.check(200, expect=1)


@pytest.mark.parametrize("commit", ["tip", "of long ago"])
def test_expired_baselines_are_not_a_new_project(pipeline, commit):
    if hasattr(pipeline.forge, "artifacts"):
        pipeline.forge.store(sha(commit), {}, expired=True)
    else:
        pipeline.forge.store(sha(commit), {})
        pipeline.forge.fail("GET", "/jobs/.*/artifacts$", Answer(404, {"message": "404 Not found"}))
    said = pipeline.check(200, expect=2).stderr
    assert "has expired" in said and "let the job run once on main" in said and "expired" in pipeline.comment()


def test_a_branch_older_than_every_baseline_is_not_a_new_project(pipeline):
    pipeline.forge.add_commits("tip", "newer")
    pipeline.store("newer")
    assert "rebase this branch" in pipeline.check(200, expect=2).stderr


def test_another_branchs_or_jobs_artifacts_leave_a_project_new(pipeline):
    pipeline.forge.store(sha("tip"), {"x": "x"}, branch="feature")
    pipeline.forge.store(sha("tip"), {"x": "x"}, name="another")
    pipeline.check(200)
    assert pipeline.verdict() == "no-baseline"


def test_two_jobs_of_one_run_cannot_share_a_baseline(workflow, kerngate):
    run = {"GITHUB_RUN_ID": "1", "GITHUB_RUN_ATTEMPT": "1"}
    workflow.store("tip", **run)
    assert "an `id`" in kerngate("gate", "--traces", "trace.json", env=workflow.on_main(**run), expect=2).stderr
    workflow.store("tip", "--artifact", "another", **run)
    workflow.store("tip", **run | {"GITHUB_RUN_ATTEMPT": "2"})


def test_a_rate_limit_on_the_history_leaves_the_verdict(pipeline):
    for commit in ("opened", "later", "tip"):
        pipeline.store(commit, "--history-count", 0)
    pipeline.forge.fail("GET", "/artifacts/1/zip$|/jobs/1/artifacts$", Answer(429, {}, {"Retry-After": 60}), times=9)
    pipeline.check(200, expect=1)
    assert "only 1 of 20 earlier runs" in pipeline.comment() and "rate limit" in pipeline.comment()


def test_stored_names_are_ones_that_the_upload_takes(workflow, kerngate):
    names = ["llama:7b", 'a"<b>|*?\\c', "100%"]
    for name in names:
        kerngate.write(f"all/{name}.json", generated_trace())
    kerngate.write(".kerngate.yml", 'workloads:\n- name: "llama:7b"\n  candidate: x\n  ' + LOOSE)
    workflow.store("tip", "--pair-by-name", traces="all")
    assert [path.name for path in workflow.out.glob("snapshot/*") if set(path.name) & set('":<>|*?\\')] == []
    kerngate.write("all/llama:7b.json", generated_trace(200))
    workflow.check(100, "--pair-by-name", traces="all")
    assert {each["name"] for each in workflow.report()["workloads"]} == set(names)


def test_a_snapshot_pairs_with_a_table_of_any_extension(kerngate):
    for side in ("old", "new"):
        for name in ("dec", "enc"):
            kerngate.write(f"{side}/{name}.tsv", "name\tduration_ns\n" + "gemm\t1000\n" * 9)
    kerngate("snapshot", "old/dec.tsv", "--output", "old/dec.kgs")
    (kerngate.folder / "old/dec.tsv").unlink()
    report = kerngate.json("check", "old", "new", "--pair-by-name")
    assert {each["name"] for each in report["workloads"]} == {"dec", "enc"}


def test_only_check_needs_a_workloads_baseline(workflow, kerngate):
    kerngate.write(".kerngate.yml", "workloads: [{name: decode, candidate: trace.json}]")
    kerngate.write("trace.json", generated_trace())
    kerngate("gate", env=workflow.on_main())
    workflow.keep_snapshots("tip")
    kerngate.write("trace.json", generated_trace(200))
    kerngate("gate", env=workflow.forge.job(kerngate.folder), expect=1)
    assert "names no baseline" in kerngate("check", expect=2).stderr


class Container(Pipeline):
    """A pull request's head is checked out, and the job runs in bench/. Since it left main, main got slower."""

    def __init__(self, kerngate, github):
        self.top, self.ids = kerngate.folder / "workspace", {}
        kerngate.folder = self.top / "bench"
        super().__init__(kerngate, github)
        kerngate.write(".kerngate.yml", LOOSE.replace("500", "50"))
        git(self.top, "init", "-b", "main")
        for name, parents in {"opened": [], "tip": ["opened"], "head": ["opened"], "merge": ["tip", "head"]}.items():
            if parents:
                git(self.top, "checkout", "--detach", self.ids[parents[0]])
            if name == "merge":
                git(self.top, "merge", "--no-commit", "--no-ff", self.ids["head"])
            text = "new" if name in ("tip", "merge") else "old"
            kerngate.write("kernel.cu", text)
            commit = self.ids[name] = commit_all(self.top, name)
            github.parents[commit] = [self.ids[parent] for parent in parents]
            github.sources |= {(commit, "bench/kernel.cu"): text,
                               (commit, "bench/.kerngate.yml"): LOOSE.replace("500", "50")}
        github.merge_base, github.changed_files = self.ids["opened"], ["bench/kernel.cu"]
        for name, gemm_us in {"opened": 100, "tip": 200}.items():
            kerngate.write("trace.json", generated_trace(gemm_us))
            kerngate("snapshot", "trace.json", "--output", f"../../{name}.kgs")
            github.store(self.ids[name], {"baseline.kgs": (self.top.parent / f"{name}.kgs").read_bytes()})

    def on(self, runner, checkout):
        git(self.top, "checkout", "--detach", self.ids[checkout])
        variables = {"GITHUB_WORKSPACE": str(self.top), "GITHUB_SHA": self.ids["merge"]}
        if runner == "another user's" and os.geteuid() == 0:
            subprocess.run(["chown", "-R", "nobody", self.top], check=True)
        if runner == "another user's":
            return variables | {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": "/dev/null",
                                "GIT_CONFIG_NOSYSTEM": "1"}
        if runner == "bare files":
            shutil.rmtree(self.top / ".git")
        return variables if runner == "plain" else variables | {"PATH": "/nonexistent"}

    def pull_request(self, variables, *flags, expect=0):
        event = {"pull_request": {"number": 7, "head": {"sha": self.ids["head"]}, "base": {"ref": "main"}}}
        return self.check(200, *flags, expect=expect, event=event, **variables)

    def dispatch(self, variables, *flags, name="workflow_dispatch", expect=0):
        return self.check(200, *flags, expect=expect, name=name, event={},
                          **variables | {"GITHUB_REF": "refs/heads/main", "GITHUB_SHA": self.ids["tip"]})


@pytest.fixture
def container(kerngate, github):
    return Container(kerngate, github)


RUNNERS = ["plain", "another user's", "no git", "bare files"]


@pytest.mark.parametrize("runner", RUNNERS)
@pytest.mark.parametrize("checkout, base, code", [("head", "opened", 1), ("merge", "tip", 0)])
def test_a_container_gets_the_result_of_a_plain_runner(container, runner, checkout, base, code):
    variables = container.on(runner, checkout)
    container.pull_request(variables, expect=code)
    assert container.ids[base][:10] in container.comment() and "edits the policy" not in container.comment()
    container.kerngate.write(".kerngate.yml", LOOSE)
    container.pull_request(variables, "--policy-from", "target", expect=code)
    assert "edits the policy" in container.comment()
    assert "50%" in (container.out / "report/target-policy.yml").read_text()


def test_what_cannot_be_known_without_git_is_an_error(container):
    container.ids["own"] = commit_all(container.top, "a commit that the job made")
    assert "install git" in container.pull_request(container.on("no git", "own"), expect=2).stderr
    variables = container.on("bare files", "merge") | {"GITHUB_WORKSPACE": str(container.top.parent)}
    assert "install git" in container.pull_request(variables, "--policy-from", "target", expect=2).stderr
    assert "install git" in container.dispatch(variables, expect=2).stderr


def test_a_repository_above_the_workspace_is_not_trusted(container):
    container.forge.changed_files = []
    variables = container.on("another user's", "head") | {"GITHUB_WORKSPACE": str(container.kerngate.folder)}
    container.pull_request(variables)
    assert container.ids["tip"][:10] in container.comment()


@pytest.mark.parametrize("runner", RUNNERS[:3])
@pytest.mark.parametrize("name", ["workflow_dispatch", "repository_dispatch", "schedule"])
def test_a_dispatched_pull_request_is_checked_and_not_stored(container, runner, name):
    variables = container.on(runner, "head")
    assert "checked and not stored" in container.dispatch(variables, name=name, expect=1).stderr
    assert "is checked out" in container.dispatch(variables, "--mode", "store", name=name, expect=2).stderr
    assert not (container.out / "snapshot").exists()


def test_a_dispatch_of_the_default_branch_itself_is_stored(container):
    container.dispatch(container.on("another user's", "tip"))
    assert container.verdict() == "stored"


def test_a_schedule_is_of_the_default_branch_even_where_its_event_does_not_say(workflow, kerngate):
    event = str(kerngate.write("schedule.json", "{}"))
    workflow.check(100, name="schedule", GITHUB_REF="refs/heads/trunk", GITHUB_EVENT_PATH=event)
    assert workflow.verdict() == "stored"


def action(kerngate, root, job, **inputs):
    """Runs the action's step as the runner would, and returns its outputs."""
    defaults = yaml.safe_load((root / "action.yml").read_text())["inputs"]
    names = {"comment-author": "author"}
    values = {names.get(name, name): about.get("default", "") for name, about in defaults.items()} | {"matrix": "null"}
    env = {"KG_" + name.upper().replace("-", "_"): value for name, value in (*values.items(), *inputs.items())}
    outputs = kerngate.write("outputs", "")
    subprocess.run([root / "ci/action/gate"], cwd=kerngate.folder, check=True, env=env | job | {
        "PATH": os.environ["PATH"], "KG_PROGRAM": kerngate.program, "RUNNER_TEMP": kerngate.folder,
        "GITHUB_OUTPUT": outputs, "GITHUB_STEP_SUMMARY": kerngate.folder / "summary"})
    return dict(line.split("=", 1) for line in outputs.read_text().splitlines())


def test_each_leg_of_a_matrix_has_its_own_baseline(workflow, kerngate, root):
    kerngate.write("trace.json", generated_trace())
    legs = [None, {}, {"gpu": "a100"}, {"gpu": "h100"}, {"gpu": "ä"}, {"gpu": "ö"},
            *({"image": "x" * 200, "on": [number]} for number in (1, 2))]
    names = [action(kerngate, root, workflow.on_main(), traces="trace.json",
                    matrix=json.dumps(leg, indent=2, ensure_ascii=False))["snapshot-artifact"] for leg in legs]
    assert names[:2] == ["kerngate-baseline"] * 2 and len(set(names)) == len(legs) - 1
    assert action(kerngate, root, workflow.on_main(), traces="trace.json", id="mine",
                  matrix='{"gpu": 1}')["snapshot-artifact"] == "kerngate-baseline-mine"


def test_a_forks_reports_are_posted_leg_by_leg_and_none_is_no_failure(kerngate, root, github):
    job = github.job(kerngate.folder)
    assert action(kerngate, root, job, mode="comment", report="got") == {"exit-code": "0"} and not github.requests
    for leg in ("a100", "h100"):
        kerngate.write(f"got/kerngate-report-{leg}/summary.md", f"the report of {leg}")
        kerngate.write(f"got/kerngate-report-{leg}/id.txt", leg)
    for _ in range(2):
        action(kerngate, root, job, mode="comment", report="got")
    assert [each["body"].split()[-1] for each in github.comments] == ["a100", "h100"]


def test_a_bad_input_of_the_action_withdraws_the_last_verdict(workflow, kerngate, root):
    workflow.store("tip")
    workflow.check(100)
    outputs = action(kerngate, root, workflow.forge.job(kerngate.folder), traces="trace.json", pair_by_name="yes")
    assert outputs["exit-code"] == "2" and "cannot judge" in workflow.comment()
