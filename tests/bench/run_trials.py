#!/usr/bin/env python3
"""How often `kerngate run` raises a false alarm, and how often it finds one function 15% slower.

Each trial records examples/perf/kernels.c with perf, while another process loads a core on and off.
It exits with 1 past 1 false alarm in 50, or below 45 found in 50.
"""

import argparse
import collections
import json
import multiprocessing
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORD = "perf record -q --no-bpf-event -N -e cpu-clock:u -F 20000 -o {out} %s 40"


def load_on_and_off():
    """Spells of up to a few runs, which stream through more memory than the caches hold."""
    spells, block = random.Random(1), bytearray(64 << 20)
    while True:
        end = time.monotonic() + spells.uniform(0.05, 1.5)
        while time.monotonic() < end:
            block[:] = bytes(block)
        time.sleep(spells.uniform(0.05, 1.5))


def build(path, extra_percent):
    subprocess.run(["cc", "-O2", "-fno-tree-vectorize", f"-DEXTRA_PERCENT={extra_percent}", "-o", path,
                    ROOT / "examples/perf/kernels.c"], check=True)
    return path


def trial(kerngate, baseline, candidate):
    """The verdict, the functions that failed, and the rounds that it took."""
    done = subprocess.run([kerngate, "run", "--baseline-command", RECORD % baseline,
                           "--candidate-command", RECORD % candidate, "--json", "-"],
                          cwd=baseline.parent, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    report = json.loads(done.stdout)
    failed = [row["name"] for row in report["workloads"][0]["kernels"] if row["verdict"] == "fail"]
    return report["verdict"], failed, len(re.findall(r"round \d+ of", done.stderr))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kerngate", type=lambda path: Path(path).resolve())
    parser.add_argument("--trials", type=int, default=50, help="of each kind")
    args = parser.parse_args()
    multiprocessing.Process(target=load_on_and_off, daemon=True).start()
    outcomes = {"identical": [], "slower": []}
    with tempfile.TemporaryDirectory() as folder:
        baseline = build(Path(folder, "old"), 0)
        candidates = {"identical": build(Path(folder, "own"), 0), "slower": build(Path(folder, "new"), 15)}
        for number in range(args.trials):
            for kind, candidate in candidates.items():
                outcomes[kind].append(trial(args.kerngate, baseline, candidate))
                print(number + 1, kind, *outcomes[kind][-1], file=sys.stderr, flush=True)
    for kind, results in outcomes.items():
        verdicts = dict(collections.Counter(verdict for verdict, _, _ in results))
        print(f"{kind}: {verdicts}, median of {statistics.median(rounds for _, _, rounds in results):g} rounds")
    alarms = sum(verdict == "fail" for verdict, _, _ in outcomes["identical"])
    found = sum(any("vector_add" in name for name in failed) for _, failed, _ in outcomes["slower"])
    print(f"false alarms: {alarms} of {args.trials}; found in vector_add: {found} of {args.trials}")
    return 0 if alarms * 50 <= args.trials and found * 50 >= args.trials * 45 else 1


if __name__ == "__main__":
    sys.exit(main())
