#!/usr/bin/env python3
"""Time kerngate on PyTorch traces, beside simdjson, igzip and, where it is installed, rapidgzip, in one run.

usage: trace_speed.py KERNGATE [TRACE.json...]
Without a trace, it generates some. A TRACE.json.gz beside a trace is taken for its packed form.
Needs g++, time, libsimdjson-dev and isal. Each time is the best of five, taken in turns with the peers', with
the file in the page cache.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from make_trace import write_trace

HERE = Path(__file__).resolve().parent
LAUNCHES, ROUNDS = 40_000, 5


def seconds_of(command):
    """On the clock, and of CPU."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert not status, command
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def megabytes_of(command):
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def compare(kerngate, peer, trace, work):
    packed = Path(f"{trace}.gz")
    if not packed.exists():
        packed = work / "packed.json.gz"
        packed.write_bytes(subprocess.check_output(["gzip", "-c", trace]))
    commands = {"hotspots": [kerngate, "hotspots", trace], "check, of two": [kerngate, "check", trace, trace],
                "igzip": ["igzip", "-t", packed], "hotspots, gzipped": [kerngate, "hotspots", packed]}
    if shutil.which("rapidgzip"):
        commands["rapidgzip"] = ["rapidgzip", "-P", str(len(os.sched_getaffinity(0))), "-dc", packed]
    parses, times = [], {label: [] for label in commands}
    for _ in range(ROUNDS):
        found, seconds = subprocess.check_output([peer, trace], text=True).split()
        parses.append(float(seconds))
        for label, command in commands.items():
            times[label].append(seconds_of(command))
    calls = json.loads(subprocess.check_output([kerngate, "hotspots", trace, "--json", "-"]))["calls"]
    assert int(found) in (calls, 0)  # the peer counts no host operators
    print(f"{trace.name}: {calls:,} launches in {trace.stat().st_size / 1e6:.0f} MB")
    print(f"  {'simdjson, in memory':<22} {min(parses) * 1000:8.1f} ms")
    peers, inflation = {"hotspots": min(parses), "check, of two": 2 * min(parses)}, min(times["igzip"])[0]
    for label, command in commands.items():
        best, cpu = map(min, zip(*times[label]))
        print(f"  {label:<22} {best * 1000:8.1f} ms {cpu * 1000:8.1f} ms of CPU {megabytes_of(command):6.0f} MB "
              f"{best / peers.get(label, inflation):6.2f} of the peer's time", flush=True)


def main(kerngate, traces, work):
    peer = work / "peer"
    subprocess.run(["g++", "-O3", "-march=native", HERE / "simdjson_peer.cpp", "-lsimdjson", "-o", peer], check=True)
    for trace in traces:
        compare(kerngate, peer, Path(trace), work)
    for launches, frames in [] if traces else [(LAUNCHES, 0), (10 * LAUNCHES, 0), (LAUNCHES, 55)]:
        write_trace(work / "generated.json", launches, frames=frames)
        compare(kerngate, peer, work / "generated.json", work)
    example = HERE.parent.parent / "examples/pytorch"
    check = [kerngate, "check", example / "baseline/run1.json.gz", example / "unchanged/run1.json.gz"]
    print(f"check of the bundled example: {min(seconds_of(check) for _ in range(ROUNDS))[0] * 1000:.1f} ms")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2:], Path(folder))
