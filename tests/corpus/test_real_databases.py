"""Real runs that were written in two formats must give one table."""

import pytest


def totals(kerngate, path, kind):
    report = kerngate.json("hotspots", path, "--kind", kind)
    return sorted((row["name"], row["calls"], row["total_ns"]) for row in report["kernels"])


@pytest.mark.parametrize("binary, text, kind", [
    ("rocprofv3/matmult-trace/output_results.pftrace", "output_kernel_trace.csv", "kernel"),
    ("rocprofv3/matmult-trace/output_results.pftrace", "output_memory_copy_trace.csv", "copy"),
    ("rocprof-v1/stencil-run1/results.db", "results.csv", "kernel"),
    ("rocprof-v1/matmul-systrace/results.db", "results.json", "kernel"),
    ("rocprof-v1/matmul-systrace/results.db", "results.json", "copy"),
    ("rocprof-v1/matmult-hip-hsa/result.db", "result.stats.csv", "kernel"),
])
def test_two_formats_of_one_run_agree(kerngate, corpus, binary, text, kind):
    assert totals(kerngate, corpus / binary, kind) == totals(kerngate, (corpus / binary).parent / text, kind) != []


def test_graph_launches_are_rows_of_their_own(kerngate, corpus):
    assert totals(kerngate, corpus / "nsys-sqlite/graph_2025.sqlite", "graph") == [("[CUDA graph 1]", 2, 3104)]


def test_an_export_without_a_kernel_table_is_no_pass(kerngate, corpus):
    folder = corpus / "nsys-sqlite"
    report = kerngate.json("check", folder / "gaussian_2.sqlite", folder / "no_kernel_table.sqlite", expect=2)
    assert report["error"]["code"] == "no-kernels"
