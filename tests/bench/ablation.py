"""What each part of the noise model is worth, and its scores on histories that it was not fitted to.

usage: ablation.py TUNED_BENCH SHARED history|repeats|left-out
TUNED_BENCH is the build target of that name. Each prints a table of docs/verdict.md.
"""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

PROGRAM, SHARED = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve()
sys.path.insert(0, str(SHARED / "tools"))
import histories  # noqa: E402
import score_history  # noqa: E402

SUITES = histories.suites(histories.FOLDER)
HISTORY_PARTS = {
    "nothing": "",
    "The level from history": "level_runs=1 slow_baseline=1",
    "A slow baseline counts half": "slow_baseline=0",
    "Past steps are not noise": "jump=1e9",
    "Each row's own response to the machine": "loading=100",
    "Spikes": "most_spike=0",
    "The lone slow run": "lone_slow_run=0",
    "Usual noise passes": "unusual=100",
}
REPEAT_PARTS = {
    "mixbench|stencil|vcopy|matmult": {
        "nothing": "",
        "The stalled run": "stalled_run=1e9",
        "Scaling by the other rows' scatter": "most_scaling=1 least_launch_scaling=1",
    },
    "transformer": {
        "nothing": "",
        "A host's wander and stalls": "host_wander=0 host_stalls=0",
        "A host's load": "host_load=0",
    },
}
GRID = {"false_alarm_history": (0.0005, 0.008), "jump": (4, 9), "most_spike": (0, 0.08)}


def replay(model):
    """The hits of each suite."""
    os.environ["KERNGATE_MODEL"] = model
    with ProcessPoolExecutor(2) as pool:
        return list(pool.map(partial(score_history.replay, PROGRAM, 1), SUITES))


def rates(suites):
    keys = {key for hits in suites for key, values in hits.items() if values}
    return {key: mean(hit for hits in suites for hit in hits.get(key, [])) for key in keys}


def show(name, found):
    print(name)
    for mode in score_history.GOALS:
        own = {label: rate for (its, label), rate in found.items() if its == mode}
        if own:
            print(f"  {mode:14} {score_history.show(own)}", flush=True)


def shortfall(found):
    """How far the goals are missed, each as a share of itself."""
    goals = [(label, rate, score_history.GOALS[mode].get(label)) for (mode, label), rate in found.items()]
    return sum(max(rate - goal if label in score_history.CEILINGS else 4 * (goal - rate), 0) / goal
               for label, rate, goal in goals if goal)


def left_out():
    models = [" ".join(f"{name}={value}" for name, value in zip(GRID, values))
              for values in itertools.product(*GRID.values())]
    scores = {model: replay(model) for model in models}
    held_out = []
    for index, suite in enumerate(SUITES):
        best = min(models, key=lambda model: shortfall(rates(scores[model][:index] + scores[model][index + 1:])))
        held_out.append(scores[best][index])
        show(f"{suite.name}, fitted without it: {best}", rates(held_out[-1:]))
    show("All, each fitted without it", rates(held_out))


def history():
    for name, model in HISTORY_PARTS.items():
        show(f"Without: {name}", rates(replay(model)))


def repeats():
    for sets, models in REPEAT_PARTS.items():
        for name, model in models.items():
            done = subprocess.run([sys.executable, "-B", SHARED / "tools/score_verdicts.py", PROGRAM, "--only", sets],
                                  text=True, capture_output=True, env=os.environ | {"KERNGATE_MODEL": model})
            print(f"Without: {name}\n ", done.stdout.splitlines()[-1], flush=True)


if __name__ == "__main__":
    {"history": history, "repeats": repeats, "left-out": left_out}[sys.argv[3]]()
