"""`--history branch`, against a bare repository. tests/services has it against Gitea."""

import os
import subprocess

import pytest
from forge_fixtures import Pipeline, commit_all, generated_trace, git
from forge_mock import sha

pytest_plugins = ["forge_fixtures"]
BRANCH = "kerngate-history"


class OnBranch(Pipeline):
    def __init__(self, kerngate, forge):
        super().__init__(kerngate, forge)
        server = kerngate.folder / "server"
        self.remote = server / "team/app.git"
        git(kerngate.folder, "init", "--bare", self.remote)
        self.variables = {"GITHUB_SERVER_URL": server.as_uri(), "CI_SERVER_URL": server.as_uri(),
                          "CI_PROJECT_PATH": "team/app"}

    def store(self, commit, *flags, traces="trace.json", gemm_us=100, expect=0):
        self.kerngate.write("trace.json", generated_trace(gemm_us))
        return self.kerngate("gate", "--history", "branch", "--traces", traces, *flags, expect=expect,
                             env=self.on_main(commit, **self.variables))

    def check(self, gemm_us, *flags, **options):
        return super().check(gemm_us, "--history", "branch", *flags, **self.variables | options)

    def commits(self, job="kerngate-baseline"):
        return [run[-40:] for run in git(self.remote, "ls-tree", "--name-only", f"{BRANCH}:{job}").split()]

    def tip(self):
        return git(self.remote, "rev-parse", BRANCH)

    def make_by_hand(self, files):
        work = self.kerngate.folder / "work"
        for name, content in files.items():
            self.kerngate.write(work / name, content)
        git(work, "init")
        commit_all(work, "by hand")
        git(work, "push", self.remote, f"HEAD:refs/heads/{BRANCH}")


@pytest.fixture
def project(kerngate, forge):
    return OnBranch(kerngate, forge)


@pytest.fixture
def on_github(kerngate, github):
    return OnBranch(kerngate, github)


def test_the_baseline_and_the_history_come_from_the_branch(project):
    project.check(200)
    assert project.verdict() == "no-baseline"
    project.forge.requests.clear()
    project.forge.add_commits("tip", "newer")
    for number, commit in enumerate(("second", "opened", "later", "newer")):
        project.store(commit, gemm_us=100 + number / 10)
    tip = project.tip()
    project.check(200, expect=1)
    assert f"{sha('later')[:10]}, 1 commit before" in project.comment()
    assert project.report()["workloads"][0]["history_runs"] == 2 and project.tip() == tip
    assert not [each for each in project.forge.requests if "artifacts" in each.path or "pipelines" in each.path]
    assert git(project.remote, "rev-list", "--count", BRANCH) == "1"


def test_the_change_that_moves_the_history_to_the_branch_is_judged_by_the_artifacts(project):
    Pipeline.store(project, "tip")
    project.check(200, expect=1)


def test_gitlabs_free_tier_needs_no_token(kerngate, gitlab):
    gitlab.is_free_tier = True
    project = OnBranch(kerngate, gitlab)
    project.variables["GITLAB_TOKEN"] = ""
    project.store("later")
    assert "GITLAB_TOKEN is not set" in project.check(200, expect=1).stderr
    project.store("tip", gemm_us=200)
    project.check(200)


def test_a_second_run_of_a_commit_replaces_the_first(on_github):
    for commit, gemm_us in (("tip", 100), ("later", 100), ("tip", 200)):
        on_github.store(commit, gemm_us=gemm_us)
    assert on_github.commits() == [sha("tip"), sha("later")]
    on_github.check(200)


def test_jobs_that_store_at_once_all_land(on_github, kerngate):
    kerngate.write("trace.json", generated_trace())
    env = on_github.on_main(**on_github.variables) | {"PATH": os.environ["PATH"]}
    jobs = [subprocess.Popen([kerngate.program, "gate", "--history", "branch", "--traces", "trace.json", "--artifact",
                              f"leg {number % 2}", "--output-dir", f"out{number}"], cwd=kerngate.folder,
                             env=env | {"GITHUB_SHA": sha(str(number))}) for number in range(6)]
    assert [job.wait() for job in jobs] == [0] * 6
    for leg in (0, 1):
        assert set(on_github.commits(f"leg%20{leg}")) == {sha(str(number)) for number in range(leg, 6, 2)}


def test_only_the_default_branch_writes(project):
    assert "only the default branch" in project.check(100, "--mode", "store", expect=2).stderr
    assert git(project.remote, "for-each-ref") == ""


def test_a_branch_that_forbids_force_pushes_grows_by_commits(on_github):
    git(on_github.remote, "config", "receive.denyNonFastForwards", "true")
    for commit in ("later", "tip"):
        on_github.store(commit)
    assert on_github.commits() == [sha("later"), sha("tip")]


def test_somebodys_branch_is_never_replaced(on_github):
    on_github.make_by_hand({"work.txt": "mine"})
    tip = on_github.tip()
    assert "kerngate did not make it" in on_github.store("tip", expect=2).stderr and on_github.tip() == tip
    assert "cannot name a branch" in on_github.store("tip", "--history-branch", "a..b", expect=2).stderr


def test_a_refusal_is_neither_a_stored_snapshot_nor_a_new_project(on_github, kerngate):
    kerngate.write(on_github.remote / "hooks/pre-receive", "#!/bin/sh\necho read only\nexit 1\n").chmod(0o755)
    said = on_github.store("tip", expect=2).stderr
    assert "read only" in said and "contents: write" in said and on_github.verdict() == "error"
    on_github.check(200, "--retries", 0, GITHUB_SERVER_URL=(kerngate.folder / "nowhere").as_uri(), expect=2)


def test_a_change_older_than_the_branch_is_not_a_new_project(on_github):
    on_github.store("newer")
    assert "rebase this branch" in on_github.check(200, expect=2).stderr


@pytest.mark.parametrize("kind", [Pipeline, OnBranch])
def test_the_traced_binary_is_stored_and_compared(kerngate, github, root, kind):
    project, builds = kind(kerngate, github), root / "examples/compiled"
    project.store("later")
    project.check(100, "--binary", builds / "spills.fatbin")
    assert "stored without its binary" in project.comment()
    project.store("tip", "--binary", builds / "baseline.fatbin", gemm_us=100.1)
    project.check(100)
    assert project.report()["workloads"][0]["inputs"]["baseline"]["runs"] == 1
    for file, gemm_us in {"base.json": 100, "renamed.json": 200}.items():
        kerngate.write(file, generated_trace(gemm_us).replace("gemm", "correlate(float const*, float*, int)"))
    project.store("tip", "--binary", builds / "baseline.fatbin", traces="base.json")
    project.check(100, "--binary", builds / "spills.fatbin", "--history-count", 0, traces="renamed.json", expect=1)
    [row] = [row for row in project.report()["workloads"][0]["kernels"] if row["name"].startswith("correlate")]
    assert [row["compiled"][side]["scratch_bytes"] for side in ("baseline", "candidate")] == [0, 1160]


def test_old_runs_are_thinned_but_a_step_keeps_its_commit(on_github, kerngate):
    """Runs 0 to 23 are of one day, and run 12 is the first slow one."""
    files = {".kerngate-history": ""}
    for number in range(100):
        kerngate.write("old.csv", "name,duration_ns\n" + "".join(
            f"{name},{us * 1000 + (number * 7 + us) % 11 * 50}\n" for name, us in
            {"gemm": 100 if number < 12 else 120, "relu": 41, "norm": 33}.items()) * 5)
        kerngate("snapshot", "old.csv", "--commit", sha(str(number)), "--output", "old.kgs")
        name = f"2020010{1 + (number >= 24)}T000000Z-{number:06}-{sha(str(number))}"
        files[f"kerngate-baseline/{name}/baseline.kgs"] = (kerngate.folder / "old.kgs").read_bytes()
    on_github.make_by_hand(files)
    for number in range(100, 126):
        kerngate("gate", "--history", "branch", "--traces", "old.csv",
                 env=on_github.on_main(str(number), **on_github.variables))
    assert on_github.commits() == [sha(str(number)) for number in [0, *range(10, 16), 24, *range(26, 126)]]

    git(kerngate.folder, "clone", "--branch", BRANCH, on_github.remote, "history")
    [workload] = kerngate.json("trend", "history/kerngate-baseline")["workloads"]
    assert [(row["name"], workload["runs"][step["index"]]["commit"])
            for row in workload["kernels"] for step in row["steps"]] == [("gemm", sha("12"))]
