#!/usr/bin/env python3
"""Time `kerngate hotspots` on a large dispatch CSV, beside DuckDB's GROUP BY, in one run.

Each time is the best of several, on two cores, with the file in the page cache. kerngate is timed as a whole
process, DuckDB for its query alone. Exits 1 unless kerngate takes half the time in a quarter of the memory.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LAYOUTS = {
    "rocprof": (
        '"Index","KernelName","gpu-id","queue-id","queue-index","pid","tid","grd","wgr","lds","scr","arch_vgpr",'
        '"accum_vgpr","sgpr","wave_size","sig","obj","DispatchNs","BeginNs","EndNs","CompleteNs","DurationNs"',
        '{0},"{1}",8,0,{0},35940,35940,207872,256,0,0,40,0,48,64,"0x0","0x7f67b3145900",{2},{2},{3},{3},{4}\n',
        "KernelName, count(*), sum(EndNs - BeginNs)"),
    "rocprofv3": (
        '"Kind","Agent_Id","Queue_Id","Stream_Id","Thread_Id","Dispatch_Id","Kernel_Id","Kernel_Name",'
        '"Correlation_Id","Start_Timestamp","End_Timestamp","LDS_Block_Size","Scratch_Size","VGPR_Count",'
        '"Accum_VGPR_Count","SGPR_Count","Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z",'
        '"Grid_Size_X","Grid_Size_Y","Grid_Size_Z"',
        '"KERNEL_DISPATCH","Agent 4",1,1,35940,{0},10,"{1}",{0},{2},{3},0,0,8,0,16,64,1,1,1024,1024,1\n',
        "Kernel_Name, count(*), sum(End_Timestamp - Start_Timestamp)"),
}
PEER = """
import duckdb, json, sys, time
connection = duckdb.connect(config={"threads": 2})
connection.execute("SET enable_progress_bar = false")
start = time.perf_counter()
rows = connection.execute(f"SELECT {sys.argv[1]} FROM read_csv(?) GROUP BY 1", [sys.argv[2]]).fetchall()
print(json.dumps({"seconds": time.perf_counter() - start, "version": duckdb.__version__,
                  "calls": sum(row[1] for row in rows), "total_ns": sum(row[2] for row in rows)}))
"""


def write_dispatches(path, layout, rows):
    header, row, _ = LAYOUTS[layout]
    chance = random.Random(1)
    names = [f"void stencil_{n}<float, {n % 8}>({'float const*, ' * (n % 5)}float*, int)" for n in range(200)]
    clock = 1_219_476_491_283_714
    with path.open("w") as out:
        print(header, file=out)
        for index in range(rows):
            duration = 2000 + chance.getrandbits(16)
            out.write(row.format(index, chance.choice(names), clock, clock + duration, duration))
            clock += duration + 1500


def measure(command):
    """Returns the command's JSON, its wall and CPU seconds, and its peak megabytes."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], capture_output=True, check=True)
    wall = time.perf_counter() - start
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return json.loads(done.stdout), wall, user + system, kilobytes / 1024


def compare(args, layout, path):
    ours, theirs = [], []
    for _ in range(args.repeats):
        ours.append(measure([args.kerngate, "hotspots", path, "--json", "-"]))
        theirs.append(measure([args.duckdb_python, "-c", PEER, LAYOUTS[layout][2], path]))
    report, peer = ours[0][0], theirs[0][0]
    if (report["calls"], report["total_ns"]) != (peer["calls"], peer["total_ns"]):
        sys.exit(f"{layout}: the totals differ from DuckDB's")
    seconds = min(run[1] for run in ours), min(run[0]["seconds"] for run in theirs)
    megabytes = min(run[3] for run in ours), min(run[3] for run in theirs)
    print(f"{layout}: {args.rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
    for side, (name, runs) in enumerate([("kerngate", ours), (f"DuckDB {peer['version']}", theirs)]):
        cpu = min(run[2] for run in runs)
        print(f"  {name:14} {seconds[side]:6.2f} s  {megabytes[side]:6.0f} MB  (process CPU {cpu:.2f} s)")
    time_share, memory_share = seconds[0] / seconds[1], megabytes[0] / megabytes[1]
    print(f"  time {time_share:.2f} of DuckDB's (goal 0.50), memory {memory_share:.2f} (goal 0.25)")
    return time_share <= 0.5 and memory_share <= 0.25


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kerngate")
    parser.add_argument("--duckdb-python", default=os.environ.get("DUCKDB_PYTHON", sys.executable),
                        help="a Python that has duckdb (default: $DUCKDB_PYTHON, else this one)")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    met = True
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dispatches.csv")
        for layout in LAYOUTS:
            write_dispatches(path, layout, args.rows)
            met &= compare(args, layout, path)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
