#!/usr/bin/env python3
"""How often `kerngate bisect` finds one slower kernel among 64 commits, and in how many runs, beside `git bisect run`.

The benchmark is simulated. git's script is given what kerngate has to find out: the kernel, and a threshold midway
between its two true levels. It exits with 1 when kerngate finds fewer than 19 in 20.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

COMMITS = 64
# usage: record OUT. Each run has a seed of its own. gemm takes `speed` times 1,000 us.
RECORD = """echo >> "$RUNS"
awk -v seed="$SEED$(wc -l < "$RUNS")" -v speed="$(cat speed)" -v noise="$NOISE" -v shared="$SHARED" '
function normal() { return sqrt(-2 * log(1 - rand())) * cos(6.2831853 * rand()) }
BEGIN { srand(seed); print "name,duration_us"; machine = normal()
    split("gemm softmax layer_norm gelu scale reduce", names)
    for (k = 1; k <= 6; k++) {
        time = 1000 / k * (k == 1 ? speed : 1) * exp(noise * (shared ? machine : normal()))
        for (i = 0; i < 20; i++) printf "%s,%.2f\\n", names[k], time * (0.995 + 0.01 * rand()) } }' > "$1"
"""
# usage: judge REPEATS THRESHOLD
JUDGE = """for run in $(seq "$1"); do sh ../record ../out.csv; cat ../out.csv; done |
awk -F, -v limit="$2" '$1 == "gemm" { sum += $2; n++ } END { exit sum / n > limit }'
"""


def git(folder: Path, *words: str, env: dict[str, str] | None = None, text: str | None = None) -> str:
    return subprocess.run(["git", "-C", str(folder), *words], env=env, input=text, check=True, text=True,
                          capture_output=True).stdout


def make_history(folder: Path, first_bad: int, step: float) -> list[str]:
    folder.mkdir()
    git(folder, "init", "-b", "main")
    git(folder, "fast-import", text="".join(
        f"commit refs/heads/main\ncommitter trial <trial> {number} +0000\ndata <<.\nChange {number}\n.\n"
        f"M 644 inline speed\ndata <<.\n{1 + step * (number >= first_bad)}\n.\n" for number in range(COMMITS + 1)))
    git(folder, "reset", "--hard")
    return git(folder, "rev-list", "--reverse", "main").split()


def trial(args: argparse.Namespace, folder: Path, number: int, shared: bool) -> dict[str, tuple[bool, int]]:
    """For each tool, whether it named the right commit, and its runs."""
    first_bad, project, log = random.Random(number).randint(1, COMMITS), folder / "project", folder / "runs"
    commits = make_history(project, first_bad, args.step)
    (folder / "record").write_text(RECORD)
    (folder / "judge").write_text(JUDGE)
    env = os.environ | {"RUNS": str(log), "SEED": f"{number + 1}000", "NOISE": str(args.noise),
                        "SHARED": str(int(shared)), "XDG_CACHE_HOME": str(folder / "cache")}

    def outcome(found: str | None) -> tuple[bool, int]:
        runs = log.read_text().count("\n")
        log.unlink()
        return found == commits[first_bad], runs

    done = subprocess.run([args.kerngate, "bisect", commits[0], "main", "--command", f"sh {folder}/record {{out}}",
                           "--json", "-"], cwd=project, env=env, text=True, capture_output=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    report = json.loads(done.stdout)
    print(number + 1, report["outcome"], report["runs"], report["check"]["verdict"], file=sys.stderr, flush=True)
    outcomes = {"kerngate bisect": outcome(report["first_bad"])}
    for repeats in args.repeats:
        git(project, "bisect", "start", "main", commits[0])
        git(project, "bisect", "run", "sh", "../judge", str(repeats), str(1000 * (1 + args.step) ** 0.5), env=env)
        outcomes[f"git bisect run, mean of {repeats}"] = outcome(git(project, "rev-parse", "refs/bisect/bad").strip())
        git(project, "bisect", "reset")
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kerngate", type=lambda path: Path(path).resolve())
    parser.add_argument("--trials", type=int, default=20, help="of each kind of noise")
    parser.add_argument("--step", type=float, default=0.1)
    parser.add_argument("--noise", type=float, default=0.05, help="the deviation between runs")
    parser.add_argument("--repeats", type=int, nargs="*", default=[1, 5, 10], help="runs of a commit, for git")
    args = parser.parse_args()
    met = True
    for shared, kind in (True, "all kernels move together"), (False, "each kernel moves alone"):
        trials = []
        for number in range(args.trials):
            with tempfile.TemporaryDirectory() as folder:
                trials.append(trial(args, Path(folder), number, shared))
        print(kind)
        for tool in trials[0]:
            right, runs = zip(*(each[tool] for each in trials))
            print(f"  {tool}: right in {sum(right)} of {args.trials}, median of {statistics.median(runs):g} runs")
        met &= 20 * sum(each["kerngate bisect"][0] for each in trials) >= 19 * args.trials
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
