#!/usr/bin/env python3
"""Run kerngate on very large inputs, check its totals, and print time and peak memory.

usage: extremes.py KERNGATE [SCALE]
Needs time, isal and 6 GB of temporary space. SCALE, such as 0.1, shrinks every case, for sanitizer builds.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from make_trace import write_trace

TIME_CAP_SECONDS = 600


def attempt(label, calls, kerngate, *args):
    done = subprocess.run(["/usr/bin/time", "-f", "%e %M", kerngate, *args, "--json", "-"],
                          capture_output=True, text=True, timeout=TIME_CAP_SECONDS)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert calls == (report["calls"] if "calls" in report else report["workloads"][0]["total"]["candidate"]["calls"])
    seconds, kilobytes = done.stderr.split()[-2:]
    print(f"{label:<46} {float(seconds):6.2f} s {int(kilobytes) / 1024:6.0f} MB", flush=True)


def main(kerngate, work, scale):
    trace = work / "trace.json"
    launches = int(400_000 * scale)
    write_trace(trace, launches, frames=52)
    size = f"{trace.stat().st_size / 1e9:.1f} GB"
    subprocess.run(["igzip", "-k", trace], check=True)
    attempt(f"check of two {size} traces", launches, kerngate, "check", trace, trace)
    attempt("the same, gzipped", launches, kerngate, "check", f"{trace}.gz", f"{trace}.gz")

    launches = int(10_000_000 * scale)
    with open(trace, "w") as file:
        file.write('{"schemaVersion":1,"traceEvents":[{}')
        file.writelines(f',{{"ph":"X","cat":"kernel","name":"k{n % 500}","pid":0,"tid":7,'
                        f'"ts":{n * 9},"dur":5.{n % 7}}}\n' for n in range(launches))
        file.write("]}")
    attempt(f"hotspots of {launches:,} launches", launches, kerngate, "hotspots", trace)
    attempt("check of two such traces", launches, kerngate, "check", trace, trace)

    kernels = int(100_000 * scale)
    write_trace(trace, 3 * kernels, kernels=kernels)
    attempt(f"check of {kernels:,} distinct kernels", 3 * kernels, kerngate, "check", trace, trace)

    files = int(1000 * scale)
    (work / "runs").mkdir()
    for run in range(files):
        write_trace(work / f"runs/run{run}.json", 1000)
    attempt(f"check of {files:,} files a side", 1000 * files, kerngate, "check", work / "runs", work / "runs")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder), float(sys.argv[2]) if len(sys.argv) == 3 else 1)
