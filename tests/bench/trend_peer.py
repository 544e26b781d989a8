#!/usr/bin/env python3
"""Score and time `trend` beside ruptures, on the same stretches of real histories.

usage: trend_peer.py KERNGATE SHARED [--seed N] [--penalty P]
Needs ruptures 1.1: micromamba create -p DIR -c conda-forge python=3.10 "ruptures>=1.1", then DIR/bin/python.
ruptures runs its compiled PELT search with a Gaussian kernel on each benchmark's logarithms. Its time is that
of the search alone; kerngate's includes starting, reading the 80 files and writing the report.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy
import ruptures


def by_ruptures(finding, penalty, spent):
    def detect(commits):
        found = {}
        for name in {name for commit in commits for name in commit}:
            places = [at for at, commit in enumerate(commits) if name in commit]
            values = numpy.log([commits[at][name] for at in places])
            start = time.process_time()
            ends = ruptures.KernelCPD("rbf", min_size=3).fit(values).predict(pen=penalty) if len(places) > 5 else []
            spent.append(time.process_time() - start)
            levels = [float(numpy.median(values[begin:end])) for begin, end in zip([0, *ends], ends)]
            rises = any(after > before for before, after in zip(levels, levels[1:]))
            found[name] = finding([places[end] for end in ends[:-1]], rises, len(ends) > 1)
        return found

    return detect


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kerngate", type=Path, nargs="?")
    parser.add_argument("shared", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--penalty", type=float, default=4.5, help="the default keeps false findings under 1%%")
    args = parser.parse_args()
    sys.path.insert(0, str(args.shared / "tools"))
    import score_trend

    spent = []
    print("ruptures")
    score_trend.report(by_ruptures(score_trend.Finding, args.penalty, spent), args.shared / "histories", args.seed)
    print(f"{sum(spent):.1f} s of CPU")
    if args.kerngate:
        print("kerngate")
        score_trend.report(score_trend.by_kerngate(str(args.kerngate.resolve())), args.shared / "histories", args.seed)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU")


if __name__ == "__main__":
    main()
