#!/usr/bin/env python3
"""Time the gate on a job of 1,000 ranks: from the ranks' traces, from their snapshots, and from one snapshot.

usage: ranks_speed.py KERNGATE [--ranks N] [--trace KINETO.json[.gz]]
Every rank is a copy of one trace, by default a generated one. Both sides are the same job, so each
reading has to pass and to count every launch. Times are the best of three.
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def generated_trace():
    """Ten steps of 200 launches, from 80 kernels."""
    jitter, events, now = random.Random(1), [], 0.0
    for step in range(10):
        begin = now
        for n in range(200):
            link = {"correlation": 200 * step + n + 1}
            duration = round((5 + n % 80) * jitter.uniform(0.98, 1.02), 3)
            shape = {"device": 0, "stream": 7, "grid": [1 + n % 80, 1, 1], "block": [256, 1, 1]}
            events += [{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9,
                        "ts": round(now, 3), "dur": 2, "args": link},
                       {"ph": "X", "cat": "kernel", "name": f"void model::layer_kernel<{n % 80}>(float*)", "pid": 0,
                        "tid": 7, "ts": round(now + 3, 3), "dur": duration, "args": link | shape}]
            now += duration + 1
        events.append({"ph": "X", "cat": "user_annotation", "name": f"ProfilerStep#{step}", "pid": 9, "tid": 9,
                       "ts": round(begin, 3), "dur": round(now - begin - 1, 3)})
    return json.dumps({"schemaVersion": 1, "traceEvents": events}).encode()


def measure(*command):
    """Seconds, CPU seconds, peak megabytes and standard output of the quickest run."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {command}")
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output))
    return min(runs)


def size_of(path):
    return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))


def prepare(kerngate, folder, trace, ranks):
    traces, snapshots, merged = folder / "traces", folder / "snapshots", folder / "merged.kgs"
    traces.mkdir()
    snapshots.mkdir()

    def reduce_rank(rank):
        os.link(trace, traces / f"rank{rank}.json")
        subprocess.run([kerngate, "snapshot", traces / f"rank{rank}.json", "--output", snapshots / f"{rank}.kgs"],
                       check=True, capture_output=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(reduce_rank, range(ranks)))
    subprocess.run([kerngate, "snapshot", snapshots, "--output", merged], check=True, capture_output=True)
    return {"the ranks' traces": traces, "the ranks' snapshots": snapshots, "one merged snapshot": merged}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kerngate")
    parser.add_argument("--ranks", type=int, default=1000)
    parser.add_argument("--trace", type=Path, help="a trace that names no rank of its own")
    args = parser.parse_args()
    content = args.trace.read_bytes() if args.trace else generated_trace()
    with tempfile.TemporaryDirectory(prefix="kerngate-ranks-") as name:
        trace = Path(name, "trace.json")
        trace.write_bytes(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)
        calls = json.loads(subprocess.check_output([args.kerngate, "hotspots", trace, "--json", "-"]))["calls"]
        print(f"check of {args.ranks:,} ranks a side, {calls:,} launches each")
        for label, side in prepare(args.kerngate, Path(name), trace, args.ranks).items():
            seconds, cpu, megabytes, output = measure(args.kerngate, "check", side, side, "--json", "-")
            rows = json.loads(output)["workloads"][0]["kernels"]
            if sum(row["candidate"]["calls"] for row in rows if row["kind"] == "kernel") != calls * args.ranks:
                sys.exit(f"{label}: not every launch was counted")
            print(f"{label:21} {size_of(side) / 1e6:9.2f} MB a side {seconds:7.2f} s {cpu:7.2f} s of CPU "
                  f"{megabytes:5.0f} MB peak")


if __name__ == "__main__":
    main()
