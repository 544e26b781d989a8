"""Pairing and causes on real kernel names and real recordings."""

import csv
import json

import pytest

LANDMARKS = [("first_landmark", 50), ("second_landmark", 50), ("third_landmark", 50)]


def trace(launches):
    events, now = [], 0
    for name, duration in launches:
        events.append({"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, "ts": now, "dur": duration})
        now += duration + 1
    return json.dumps({"traceEvents": events})


def rows_of(kerngate, baseline, candidate):
    paths = kerngate.write("a.json", trace(baseline)), kerngate.write("b.json", trace(candidate))
    rows = kerngate.json("check", *paths, expect=None)["workloads"][0]["kernels"]
    return [row for row in rows if not row["name"].endswith("_landmark")]


def name_pairs(shared, label):
    with (shared / "name_pairs.tsv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["label"] == label]
    assert len(rows) >= 10
    return [pair for row in rows for pair in ((row["name_a"], row["name_b"]), (row["name_b"], row["name_a"]))]


@pytest.mark.parametrize("label, matches", [("same", {"exact", "renamed"}), ("replaced", {"replaced"})])
def test_names_alone_pair_them(kerngate, shared, label, matches):
    """The two have different places and call counts, so nothing but their names can pair them."""
    wrong = []
    for a, b in name_pairs(shared, label):
        rows = rows_of(kerngate, [(a, 100), *LANDMARKS], [*LANDMARKS, (b, 50), (b, 50)])
        if len(rows) != 1 or rows[0]["match"] not in matches:
            wrong.append((a, b, [row["match"] for row in rows]))
    assert wrong == []


@pytest.mark.parametrize("label", ["different", "replaced"])
def test_kernels_on_both_sides_keep_their_rows(kerngate, shared, label):
    for a, b in name_pairs(shared, label):
        rows = rows_of(kerngate, [(a, 100), (b, 200), *LANDMARKS], [(a, 200), (b, 100), *LANDMARKS, ("new", 1)])
        members = {(tuple(row["baseline_names"]), tuple(row["candidate_names"])) for row in rows}
        assert members == {((a,), (a,)), ((b,), (b,)), ((), ("new",))}


def test_a_different_kernel_that_arrives_is_added(kerngate, shared):
    for a, b in name_pairs(shared, "different"):
        rows = rows_of(kerngate, [(a, 100), *LANDMARKS], [(a, 100), (b, 300), *LANDMARKS])
        assert sorted((row["match"], row["candidate_names"]) for row in rows) == [("added", [b]), ("exact", [a])]


def kernel_rows(kerngate, *paths, expect=0):
    rows = kerngate.json("check", *paths, expect=expect)["workloads"][0]["kernels"]
    return [row for row in rows if row["kind"] == "kernel"]


@pytest.mark.parametrize("sides", [("w0_a", "w4_a"), ("w4_b", "w0_b")])
def test_resnet_swaps_are_one_row(kerngate, corpus, sides):
    rows = kernel_rows(kerngate, *(corpus / f"kineto-old/resnet50_{side}.json.gz" for side in sides))
    swapped, = [row for row in rows if row["match"] != "exact"]
    assert swapped["match"] == "replaced" and abs(swapped["change_percent"]) < 3
    assert all(row["baseline"]["calls"] == row["candidate"]["calls"] for row in rows if row is not swapped)


@pytest.mark.parametrize("pattern", ["kineto-old/resnet50_w0_?.json.gz", "kineto-cuda/alexnet_a100_?.json.gz"])
def test_unchanged_runs_pair_exactly(kerngate, corpus, pattern):
    assert {row["match"] for row in kernel_rows(kerngate, *sorted(corpus.glob(pattern)))} == {"exact"}


def test_the_laplacian_comment_gives_the_three_causes(kerngate, corpus):
    folders = corpus / "rocprof-v1/laplacian-k3", corpus / "rocprof-v1/laplacian-k1"
    comment = kerngate("check", *folders, "--markdown", "-", expect=1).stdout
    line, = [line for line in comment.splitlines() if "bytes fetched nearly doubled" in line]
    assert "grid is eight times larger" in line and "registers fell from 92 to 24" in line


def test_a_counter_bound_needs_no_timing(kerngate, corpus):
    kerngate.write(".kerngate.yml", """
        version: 1
        limits: {kernel: off, total: off}
        rules: [{match: "*", counters: [{name: bytes_fetched, max_rise: 50%}]}]""")
    folders = corpus / "rocprof-v1/laplacian-k3", corpus / "rocprof-v1/laplacian-k1"
    failed = [row["name"] for row in kernel_rows(kerngate, *folders, expect=1) if row["verdict"] == "fail"]
    assert "laplacian_kernel" in failed and "test_function_kernel" not in failed
