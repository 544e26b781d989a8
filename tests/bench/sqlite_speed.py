#!/usr/bin/env python3
"""Times `kerngate hotspots` beside the equivalent query in `sqlite3`, on generated databases.

Each database is a sample from tests/samples, with its launches multiplied and API calls to go with them.
Exits 1 when kerngate takes more than 1.5 times the query's time, or when their totals differ.
"""

import argparse
import json
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
GOAL = 1.5
KERNELS = 200
NAME = "'void at::native::elementwise_kernel<128, 4, functor_' || i || '>(int, float*, float const*)'"
KERNEL = f"1000 + i * 7919 % {KERNELS}"
START, END = "1000000000000 + i * 10000", "1000000002000 + i * 10000 + i * 31 % 5000"
SPAN = {"start": START, "end": END}
AMD_SPAN = {"BeginNs": START, "EndNs": END}


def by_id(table, name_id, strings, key, text, where=""):
    """Groups by id before it joins, which is the quickest way to write the query."""
    return (f"SELECT {text}, calls, total FROM (SELECT {name_id} AS named, count(*) AS calls, "
            f"sum(end - start) AS total FROM {table} {where} GROUP BY 1) "
            f"JOIN {strings} AS s ON s.{key} = named ORDER BY total DESC")


# For each format: the query, then the names, the launches and the calls as (table, changed columns).
FORMATS = {
    "nsys-sqlite": (
        by_id("CUPTI_ACTIVITY_KIND_KERNEL", "demangledName", "StringIds", "id", "value"),
        ("StringIds", {"id": "1000 + i", "value": NAME}),
        ("CUPTI_ACTIVITY_KIND_KERNEL", SPAN | {"demangledName": KERNEL}),
        ("CUPTI_ACTIVITY_KIND_RUNTIME", SPAN)),
    "nvprof-db": (
        by_id("CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", "name", "StringTable", "_id_", "value"),
        ("StringTable", {"_id_": "1000 + i", "value": NAME}),
        ("CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", SPAN | {"_id_": "NULL", "name": KERNEL}),
        ("CUPTI_ACTIVITY_KIND_RUNTIME", SPAN | {"_id_": "NULL"})),
    "rocpd": (
        by_id("rocpd_kernel_dispatch_a1", "kernel_id", "rocpd_info_kernel_symbol_a1", "id", "display_name"),
        ("rocpd_info_kernel_symbol_a1", {"id": "1000 + i", "display_name": NAME}),
        ("rocpd_kernel_dispatch_a1", SPAN | {"id": "NULL", "kernel_id": KERNEL}),
        ("rocpd_region_a1", SPAN | {"id": "NULL"})),
    "rpd": (
        by_id("rocpd_op", "description_id", "rocpd_string", "id", "string",
              "WHERE opType_id IN (SELECT id FROM rocpd_string WHERE string IN ('KernelExecution', 'Task'))"),
        ("rocpd_string", {"id": "1000 + i", "string": NAME}),
        ("rocpd_op", SPAN | {"id": "NULL", "description_id": KERNEL}),
        ("rocpd_api", SPAN | {"id": "NULL"})),
    "rocprof-db": (
        "SELECT KernelName, count(*), sum(EndNs - BeginNs) FROM KERN GROUP BY 1 ORDER BY 3 DESC",
        None,
        ("KERN", AMD_SPAN | {"KernelName": NAME.replace("|| i ||", f"|| ({KERNEL}) ||")}),
        ("HIP", AMD_SPAN)),
}


def multiply(db, table, changes, count):
    """Adds `count` copies of the table's first row."""
    columns = [changes.get(row[1], f'"{row[1]}"') for row in db.execute(f"PRAGMA table_info({table})")]
    db.execute(f"CREATE TEMP TABLE first AS SELECT * FROM {table} LIMIT 1")
    db.execute(f"WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {count}) "
               f"INSERT INTO {table} SELECT {', '.join(columns)} FROM first CROSS JOIN n")
    db.execute("DROP TABLE first")


def generate(path, name, launches, calls):
    db = sqlite3.connect(path)
    db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                     + (SAMPLES / name / "sample.sql").read_text())
    for growth, count in zip(FORMATS[name][1:], (KERNELS, launches, calls)):
        if growth:
            multiply(db, *growth, count)
    db.commit()
    db.close()


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def best_time(command, clock, repeats):
    times = []
    for _ in range(repeats):
        before = clock()
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        times.append(clock() - before)
    return min(times), output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kerngate")
    parser.add_argument("--launches", type=int, default=1_000_000)
    parser.add_argument("--calls", type=int, default=3, help="API calls for each launch")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, for a busy machine")
    args = parser.parse_args()
    clock = cpu_of_children if args.cpu else time.perf_counter
    print("| Format | Size | sqlite3 | kerngate | Ratio |\n|---|---|---|---|---|")
    missed = False
    for name, (query, *_) in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "profile.db"
            generate(path, name, args.launches, args.launches * args.calls)
            theirs, rows = best_time(["sqlite3", "-readonly", path, query], clock, args.repeats)
            ours, report = best_time([args.kerngate, "hotspots", path, "--json", "-"], clock, args.repeats)
            total = sum(int(row.rsplit("|", 1)[1]) for row in rows.splitlines())
            # The queries leave out CUDA graphs, which are rows of their own.
            if total != sum(row["total_ns"] for row in json.loads(report)["kernels"]
                            if "CUDA graph" not in row["name"]):
                sys.exit(f"{name}: the totals differ")
            print(f"| {name} | {path.stat().st_size / 1e6:.0f} MB | {theirs:.2f} s | {ours:.2f} s "
                  f"| {ours / theirs:.2f} |", flush=True)
            missed |= ours > GOAL * theirs
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
