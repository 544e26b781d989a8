"""Generated histories for the tests of `trend`."""

import json
import os
import random
import subprocess

from verdict_runs import MODEL, google_benchmark, kineto, launches


def traces(count=24, change=lambda at: {}, edit=lambda at, run: run, **options):
    """`change` gives each run's factors by kernel; `edit` may then change its launches."""
    rng = random.Random(count)
    runs = []
    for at in range(count):
        noise = {name: rng.gauss(1, 0.003) * change(at).get(name, 1) for name in MODEL}
        runs.append(kineto(edit(at, launches(steps=6, seed=at, every=change(at).get("every", 1), **noise)), **options))
    return runs


def benchmarks(series):
    """A file for each run, from each benchmark's times; None leaves one out."""
    return [google_benchmark({name: [time] for name, time in zip(series, times) if time})
            for times in zip(*series.values())]


def noisy(levels, noise=0.003, seed=0):
    rng = random.Random(seed)
    return [level and level * rng.gauss(1, noise) for level in levels]


def with_header(trace, **keys):
    return json.dumps(keys | json.loads(trace))


def write_history(kerngate, runs, folder="history"):
    for at, text in enumerate(runs):
        kerngate.write(f"{folder}/run{at}.json", text)
    return folder


def commit_daily(kerngate, count, hours=24):
    """Makes the test's folder a repository, whose first commit is of 1 March 2027."""
    def git(*words, **env):
        return subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words], text=True,
                              cwd=kerngate.folder, env=os.environ | env, check=True, capture_output=True).stdout

    git("init", "-q")
    for at in range(count):
        git("commit", "-q", "--allow-empty", "-m", str(at),
            GIT_COMMITTER_DATE=f"{1803902400 + at * hours * 3600} +0000")
    return git("rev-list", "--reverse", "HEAD").split()


def snapshot_history(kerngate, runs, commits, name=lambda commit: f"history/{commit}.kgs"):
    for text, commit in zip(runs, commits):
        kerngate.write(name(commit), "").unlink()
        kerngate("snapshot", kerngate.write("run.json", text), "--commit", commit, "--output", name(commit))
    return "history"


def rows_of(report, workload=0):
    return {row["name"]: row for row in report["workloads"][workload]["kernels"] if row["kind"] != "api"}


def steps_of(row, *keys):
    return [tuple(step[key] for key in keys) for step in row["steps"]]
