#!/usr/bin/env python3
"""Time `trend` on 1,000 snapshots of 500 kernels, and on half as many of each.

usage: trend_speed.py KERNGATE [--steps N] [--keep FOLDER]
Each snapshot is one of 60 generated traces, whose kernels share a noisy machine. A kernel is launched twice
in each step. Half way, every 50th kernel gets 20% slower, and exactly those steps have to be found.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from ranks_speed import measure

DISTINCT = 30


def generated_trace(seed: int, kernels: int, steps: int, slower: bool) -> str:
    jitter, events, now = random.Random(seed), [], 0.0
    machine = jitter.gauss(1, 0.02)
    times = [(80 + n % 40) * machine * jitter.gauss(1, 0.005) * (1.2 if slower and n % 50 == 0 else 1)
             for n in range(kernels)]
    for step in range(steps):
        begin = now
        for n in list(range(kernels)) * 2:
            name = f"void model::layer{n}::elementwise_kernel<128, at::native::Functor{n}<float>>(int, float const*)"
            duration = round(times[n] * jitter.uniform(0.99, 1.01), 3)
            events.append({"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, "ts": round(now, 3),
                           "dur": duration, "args": {"device": 0, "stream": 7, "grid": [n + 1, 1, 1],
                                                     "block": [256, 1, 1]}})
            now += duration + 1
        events.append({"ph": "X", "cat": "user_annotation", "name": f"ProfilerStep#{step}", "pid": 9, "tid": 9,
                       "ts": round(begin, 3), "dur": round(now - begin - 0.5, 3)})
    return json.dumps({"schemaVersion": 1, "traceEvents": events})


def prepare(kerngate: str, folder: Path, runs: int, kernels: int, steps: int) -> Path:
    history, draw = folder / f"{runs}x{kernels}x{steps}", random.Random(1)
    if history.exists():
        return history
    history.mkdir(parents=True)
    for run in range(runs):
        seed = draw.randrange(DISTINCT) + DISTINCT * (2 * run >= runs)
        snapshot = folder / f"{kernels}x{steps}-{seed}.kgs"
        if not snapshot.exists():
            subprocess.run([kerngate, "snapshot", "-", "--output", snapshot], check=True, capture_output=True,
                           cwd=folder, input=generated_trace(seed, kernels, steps, seed >= DISTINCT).encode())
        os.link(snapshot, history / f"{run}.kgs")
    return history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kerngate", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="reuse the snapshots in this folder")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kerngate-trend-") as name:
        for runs, kernels in (1000, 500), (500, 500), (1000, 250):
            history = prepare(args.kerngate, (args.keep or Path(name)).resolve(), runs, kernels, args.steps)
            seconds, cpu, megabytes, output = measure(args.kerngate, "trend", history, "--threads", "2", "--json", "-")
            rows = json.loads(output)["workloads"][0]["kernels"]
            found = [step["index"] for row in rows for step in row["steps"] if step["change_percent"] > 15]
            if found != [runs // 2] * (kernels // 50):
                sys.exit(f"{history.name}: the steps were found at {found}")
            print(f"{runs:5} snapshots of {kernels} kernels {seconds:6.2f} s {cpu:6.2f} s of CPU {megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
