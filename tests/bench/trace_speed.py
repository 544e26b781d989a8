#!/usr/bin/env python3
"""Time kerngate on generated PyTorch traces, beside simdjson and igzip, in one run.

usage: trace_speed.py KERNGATE
Needs g++, time, libsimdjson-dev and isal. Each time is the best of five, with the file in the page cache.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from make_trace import write_trace

HERE = Path(__file__).resolve().parent
LAUNCHES = 40_000


def measure(*command, rounds=5):
    """The best wall time in seconds, and the peak memory in MB."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    peak = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True).stderr
    return min(times), int(peak.split()[-1]) / 1024


def show(label, *command):
    seconds, megabytes = measure(*command)
    print(f"  {label:<22} {seconds * 1000:8.1f} ms {megabytes:6.0f} MB", flush=True)


def main(kerngate, work):
    trace, peer = work / "trace.json", work / "peer"
    subprocess.run(["g++", "-O3", "-march=native", HERE / "simdjson_peer.cpp", "-lsimdjson", "-o", peer], check=True)
    for launches, frames in (LAUNCHES, 0), (10 * LAUNCHES, 0), (LAUNCHES, 55):
        write_trace(trace, launches, frames=frames)
        subprocess.run(["gzip", "-kf", trace], check=True)
        found, seconds = subprocess.check_output([peer, trace], text=True).split()
        report = json.loads(subprocess.check_output([kerngate, "hotspots", trace, "--json", "-"]))
        assert report["calls"] == int(found) == launches
        print(f"{launches:,} launches in {trace.stat().st_size / 1e6:.0f} MB")
        print(f"  {'simdjson, in memory':<22} {float(seconds) * 1000:8.1f} ms")
        show("hotspots", kerngate, "hotspots", trace)
        show("check, of two", kerngate, "check", trace, trace)
        show("igzip -t", "igzip", "-t", f"{trace}.gz")
        show("hotspots, gzipped", kerngate, "hotspots", f"{trace}.gz")
    print("The bundled example, one run a side")
    example = HERE.parent.parent / "examples/pytorch"
    show("check", kerngate, "check", example / "baseline/run1.json.gz", example / "unchanged/run1.json.gz")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
