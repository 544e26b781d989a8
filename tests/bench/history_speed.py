#!/usr/bin/env python3
"""Time a check of 8 ranks a side with 20 runs of history, and with ten times the ranks, runs or kernels.

usage: history_speed.py KERNGATE [FOLDER]
The sides are traces, and the history is snapshots. Needs time. A FOLDER keeps the inputs for the next call.
"""

import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from capped import Capped

CASES = (8, 20, 300), (80, 20, 300), (8, 200, 300), (8, 20, 3000)  # ranks, runs of history, kernels
STEPS, KERNELS_A_COLLECTIVE = 10, 30
STEP = '{"ph":"X","cat":"user_annotation","name":"ProfilerStep#%d","pid":9,"tid":9,"ts":%.3f,"dur":%.3f}'
LAUNCH = ('{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":%.3f,"dur":2,'
          '"args":{"correlation":%d}},\n{"ph":"X","cat":"kernel","name":"%s","pid":0,"tid":7,"ts":%.3f,"dur":%.3f,'
          '"args":{"correlation":%d,"device":0,"stream":7,"grid":[%d,1,1],"block":[256,1,1]}}')


def write_run(folder, seed, ranks, kernels, slowdown=1.0):
    """`slowdown` is that of the first kernel."""
    noise = random.Random(seed)
    names = [f"void model::layer_kernel<{n}>(float*)" if (n + 1) % KERNELS_A_COLLECTIVE
             else "ncclDevKernel_AllReduce_Sum_f32_RING_LL" for n in range(kernels)]
    levels = [(5 + n % 80 if n else 500 * slowdown) * noise.gauss(1, 0.003) for n in range(kernels)]
    folder.mkdir()
    for rank in range(ranks):
        events, now = [], seed * 1e8
        for step in range(STEPS):
            begin = now
            for n, name in enumerate(names):
                link, duration = step * kernels + n + 1, levels[n] * (0.98 + 0.04 * noise.random())
                events.append(LAUNCH % (now, link, name, now + 3, duration, link, 1 + n % 80))
                now += duration + 1
            events.append(STEP % (step, begin, now - begin - 1))
        (folder / f"rank{rank}.json").write_text(
            f'{{"schemaVersion":1,"distributedInfo":{{"rank":{rank},"world_size":{ranks}}},'
            f'"traceEvents":[{",".join(events)}]}}')


def prepare(program, folder, ranks, runs, kernels):
    (folder / "history").mkdir(parents=True)
    for run in range(runs):
        write_run(folder / "run", run, ranks, kernels)
        subprocess.run([program, "snapshot", "run", "--commit", f"{run + 1:040x}", "--output", f"history/{run}.kgs"],
                       cwd=folder, check=True, capture_output=True)
        shutil.rmtree(folder / "run")
    write_run(folder / "baseline", runs, ranks, kernels)
    write_run(folder / "candidate", runs + 1, ranks, kernels, slowdown=2)


def main(kerngate):
    for ranks, runs, kernels in CASES:
        folder = kerngate.folder / f"{ranks}-{runs}-{kernels}"
        if not folder.exists():
            prepare(kerngate.program, folder, ranks, runs, kernels)
        report = kerngate.json(f"{ranks} ranks, {runs} runs of history, {kernels:,} kernels", "check",
                               "--baseline", folder / "baseline", "--candidate", folder / "candidate",
                               "--history", *(folder / f"history/{run}.kgs" for run in range(runs)), expect=1)
        rows = report["workloads"][0]["kernels"]
        assert sum(row["candidate"]["calls"] for row in rows if row["kind"] == "kernel") == ranks * STEPS * kernels


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as work:
        main(Capped(sys.argv[1], Path(sys.argv[2] if len(sys.argv) == 3 else work).resolve()))
