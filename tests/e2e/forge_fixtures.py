"""A small history, checkouts and traces for the tests of the CI commands. Load it with `pytest_plugins`.

PYTEST_DONT_REWRITE: tests import it first.
"""

import json
import subprocess

import pytest
from forge_mock import GitHub, GitLab, sha


def with_history(forge):
    """The pull request left main at `opened`, and main has since moved on to `tip`."""
    forge.add_commits("first", "second", "opened", "later", "tip")
    forge.add_commits("opened", "pushed", "head")
    forge.parents[sha("merge")] = [sha("tip"), sha("head")]
    forge.merge_base = sha("opened")
    return forge


@pytest.fixture
def github():
    with GitHub() as forge:
        yield with_history(forge)


@pytest.fixture
def gitlab():
    with GitLab() as forge:
        yield with_history(forge)


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    return request.getfixturevalue(request.param)


def git(folder, *args):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run([*command, *map(str, args)], cwd=folder, check=True, capture_output=True,
                          text=True).stdout.strip()


def commit_all(folder, message):
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def generated_trace(gemm_us=100, device="A GPU"):
    """Forty launches each of six kernels, of which only `gemm` varies."""
    durations = {"gemm": gemm_us, "softmax": 40, "relu": 20, "norm": 30, "reduce": 25, "gather": 35}
    launches = [(name, us) for _ in range(40) for name, us in durations.items()]
    return json.dumps({"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": device}], "traceEvents": [
        {"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, "ts": 1000 * at, "dur": us + at % 7 / 100}
        for at, (name, us) in enumerate(launches)]})


class Pipeline:
    def __init__(self, kerngate, forge):
        self.kerngate, self.forge, self.out = kerngate, forge, kerngate.folder / "kerngate-out"

    def on_main(self, commit="tip", **variables):
        if isinstance(self.forge, GitHub):
            return self.forge.job(self.kerngate.folder, "push", {}, GITHUB_REF="refs/heads/main",
                                  GITHUB_SHA=sha(commit), **variables)
        return self.forge.job(None, CI_MERGE_REQUEST_IID="", CI_COMMIT_BRANCH="main", CI_COMMIT_SHA=sha(commit),
                              **variables)

    def store(self, commit, *flags, traces="trace.json", gemm_us=100, **variables):
        self.kerngate.write("trace.json", generated_trace(gemm_us))
        done = self.kerngate("gate", "--traces", traces, *flags, env=self.on_main(commit, **variables))
        self.keep_snapshots(commit)
        return done

    def keep_snapshots(self, commit):
        assert self.verdict() == "stored"
        self.forge.store(sha(commit), {path.name: path.read_bytes() for path in self.out.glob("snapshot/*")})

    def check(self, gemm_us, *flags, traces="trace.json", expect=0, **variables):
        self.kerngate.write("trace.json", generated_trace(gemm_us))
        return self.kerngate("gate", "--traces", traces, *flags, expect=expect,
                             env=self.forge.job(self.kerngate.folder, **variables))

    def verdict(self):
        return (self.out / "verdict").read_text().strip()

    def report(self):
        return json.loads((self.out / "report/report.json").read_text())

    def comment(self):
        [comment] = self.forge.comments
        return comment["body"]


@pytest.fixture
def pipeline(kerngate, forge):
    return Pipeline(kerngate, forge)


@pytest.fixture
def workflow(kerngate, github):
    return Pipeline(kerngate, github)
