"""Real recordings of every kind, damaged where their hottest kernel ran: none may pass.

Whatever that kernel cost in the part that is cut, thinned or zeroed, the damaged file is the same, so each
one also stands for a candidate in which it was slowed there.
"""

import csv
import gzip
import io
import json
import random
import sqlite3
import subprocess
import sys

import pytest

CHROME = ["kineto-cuda/bert_small_h100.json.gz", "kineto-rocm/bert_small_mi300.json.gz", "kineto-cuda/dlrm_rank0.json",
          "kineto-old/resnet50_w0_a.json.gz", "rocprof-v1/matmul-systrace/results.json", "rpd/matmul.json",
          "tf-timeline/mnist_gpu_step1.json", "onnxruntime/cnn_cpu_run1.json", "jax/grad_cpu.trace.json.gz"]
LAUNCH_TABLES = ["rocprof-v1/stencil-run1/results.csv", "rocprofv3/torch-gemm/66960_kernel_trace.csv",
                 "rocprofv3/hit_rate_counter_collection.csv", "omniperf/set-mixbench-mi100/HBM.csv",
                 "nvprof-trace-csv/transpose_a.csv", "nsys-csv/gputrace_2021_stdout.csv"]
SUMMARIES = ["rocprof-v1/stencil-run1/results.stats.csv", "nsys-csv/ocr_cuda_gpu_kern_sum.csv",
             "perf-report/probe_O2_run1.txt"]
DATABASES = {"nsys-sqlite/gaussian_2.sqlite": ("CUPTI_ACTIVITY_KIND_KERNEL", "start", "end"),
             "rocprof-v1/stencil-run1/results.db": ("KERN", "BeginNs", "EndNs"),
             "rpd/matmul_result.rpd": ("rocpd_op", "start", "end")}
OTHERS = ["rocprofv3/908_results.json.gz", "rocprofv3/matmult-trace/output_results.pftrace",
          "omnitrace/2024-05-matmult-a.proto", "ncu-csv/gemv_details_a.csv", "nvbench-json/ref.json"]
# With no steps, launch calls or numbers, one kernel's fewer launches are also what an optimisation looks like.
BARE = {"tf-timeline/mnist_gpu_step1.json", "nvprof-trace-csv/transpose_a.csv"}


def content(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def hottest(kerngate, whole):
    """The raw name of the hottest row that ran several times."""
    kind = "host" if any(word in str(whole) for word in ("onnx", "jax")) else "kernel"
    rows = kerngate.json("hotspots", whole, "--kind", kind)["kernels"]
    return next((row for row in rows if row["calls"] > 1), rows[0])["raw_names"][0]


def assert_no_pass(kerngate, whole, damaged):
    """Unless the damage missed the work, and left every figure as it was."""
    kerngate.write("damaged", damaged)
    report = kerngate.json("check", whole, "damaged", expect=None)
    if report["verdict"] == "pass":
        total = report["workloads"][0]["total"]
        before, after = ((total[side]["calls"], total[side]["total_ns"]) for side in ("baseline", "candidate"))
        assert before == after, report["summary"]


@pytest.mark.parametrize("damage", ["cut", "cut at a line's end", "zero the tail", "zero a stretch"])
@pytest.mark.parametrize("name", CHROME + LAUNCH_TABLES + SUMMARIES + list(DATABASES) + OTHERS)
def test_lost_bytes(kerngate, corpus, name, damage):
    data = content(corpus / name)
    at = int(len(data) * random.Random(name + damage).uniform(0.3, 0.7))
    if name in SUMMARIES:  # they are sorted, so a kernel that was slowed is not among the small ones at the end
        at = data.index(b"\n", data.index(hottest(kerngate, corpus / name).encode())) + 9
    damaged = {"cut": data[:at], "cut at a line's end": data[:data.rfind(b"\n", 0, at) + 1],
               "zero the tail": data[:at].ljust(len(data), b"\0"),
               "zero a stretch": data[:at] + bytes(len(data) // 5) + data[at + len(data) // 5:]}[damage]
    assert_no_pass(kerngate, corpus / name, damaged)


def cases(names, damages):
    return [(name, damage) for name in names for damage in damages if damage == "zero" or name not in BARE]


@pytest.mark.parametrize("name, damage", cases(CHROME, ["cut", "thin", "zero"]))
def test_lost_events(kerngate, corpus, name, damage):
    document, hot = json.loads(content(corpus / name)), hottest(kerngate, corpus / name)
    events = document["traceEvents"] if isinstance(document, dict) else document
    own = sorted((e for e in events if e.get("ph") == "X" and e.get("name") == hot), key=lambda e: float(e["ts"]))
    lost = own[::2] if damage == "thin" else own[len(own) // 2:]
    for event in lost:
        event.update(ts=0, dur=0)
        event.get("args", {}).update({key: "0" for key in ("BeginNs", "DurationNs") if key in event.get("args", {})})
    if damage != "zero":
        gone = set(map(id, lost))
        events[:] = [event for event in events if id(event) not in gone]
    assert_no_pass(kerngate, corpus / name, json.dumps(document))


@pytest.mark.parametrize("name, damage", cases(LAUNCH_TABLES, ["thin", "zero"]))
def test_lost_rows(kerngate, corpus, name, damage):
    rows, hot = list(csv.reader(io.StringIO(content(corpus / name).decode()))), hottest(kerngate, corpus / name)
    titles = next(row for row in rows if any(title.endswith("Name") for title in row) and len(row) > 5)
    own = [row for row in rows if any(cell.startswith(hot) for cell in row)]
    lost = set(map(id, own[len(own) // 2:] if damage == "zero" or "counter" in name else own[::2]))
    times = [at for at, title in enumerate(titles) if title.startswith(("Start", "Begin", "End", "Duration"))]
    out = io.StringIO()
    for row in rows:
        if id(row) not in lost or damage == "zero":
            csv.writer(out).writerow(["0" if id(row) in lost and at in times else cell for at, cell in enumerate(row)])
    assert lost
    assert_no_pass(kerngate, corpus / name, out.getvalue())


@pytest.mark.parametrize("name", SUMMARIES)
def test_a_summary_without_its_hottest_row(kerngate, corpus, name):
    hot = hottest(kerngate, corpus / name).encode()
    lines = [line for line in content(corpus / name).splitlines(True) if hot not in line]
    kerngate.write("damaged", b"".join(lines))
    assert "percentages" in kerngate("check", corpus / name, "damaged", expect=2).stderr


@pytest.mark.parametrize("change", ["DELETE FROM {0} WHERE rowid > {3}", "DELETE FROM {0} WHERE rowid % 2",
                                    'UPDATE {0} SET "{1}" = 0, "{2}" = 0 WHERE rowid > {3}',
                                    'UPDATE {0} SET "{2}" = "{1}" WHERE rowid > {3}'])
@pytest.mark.parametrize("name", DATABASES)
def test_lost_records(kerngate, corpus, name, change):
    copy = kerngate.write("copy", content(corpus / name))
    database = sqlite3.connect(copy, isolation_level=None)
    count, = database.execute(f"SELECT count(*) FROM {DATABASES[name][0]}").fetchone()
    database.execute(change.format(*DATABASES[name], count // 2))
    database.close()
    assert_no_pass(kerngate, corpus / name, copy.read_bytes())


def test_whole_recordings_are_fit_to_judge(kerngate, corpus):
    for name in CHROME + LAUNCH_TABLES + SUMMARIES + list(DATABASES) + OTHERS + [
            "nsys-sqlite/graph_2025.sqlite", "nsys-sqlite/mfu_after.sqlite"]:
        kerngate("snapshot", corpus / name, "--output", "whole.kgs")


def test_the_cases_of_broken_captures(kerngate, shared):
    command = [sys.executable, "-B", shared / "tools/check_cases.py", kerngate.program, "--only", "^capture"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
