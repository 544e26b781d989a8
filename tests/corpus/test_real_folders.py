"""Real profiler folders, and snapshots of real recordings."""

import json
import shutil

import pytest

RESNET = "kineto-old/resnet50_w0_a.json.gz"


@pytest.mark.parametrize("folder, view", [
    ("rocprof-v1/laplacian-k1", "results.csv"),
    ("rocprof-v1/stencil-run1", "results.csv"),
    ("rocprof-v1/matmul-systrace", "results.db"),
    ("rocprof-v1/matmult-hip-hsa", "result.db"),
    ("rocprof-v1/opencl-hsa-only", "result.json"),
    ("rocprofv3/matmult-trace", "output_kernel_trace.csv"),
    ("rocprofv3/torch-gemm", "66960_kernel_trace.csv"),
    ("omniperf/mixbench-mi200-v1", "timestamps.csv"),
    ("rocprofiler-systems/matmult-a", "perfetto-trace-3527607.proto"),
])
def test_several_views_count_once(kerngate, corpus, folder, view):
    whole, alone = kerngate.json("hotspots", corpus / folder), kerngate.json("hotspots", corpus / folder / view)
    assert (whole["calls"], whole["total_ns"], whole["input"]["runs"]) == (alone["calls"], alone["total_ns"], 1)
    assert not whole["warnings"]


@pytest.mark.parametrize("folder", ["rocprof-v1/matmul-systrace", "rocprofv3/matmult-trace"])
def test_copies_count_once(kerngate, corpus, folder):
    table = next((corpus / folder).glob("*copy_*.csv"))
    whole, alone = (kerngate.json("hotspots", path, "--kind", "copy") for path in (corpus / folder, table))
    assert (whole["calls"], whole["total_ns"]) == (alone["calls"], alone["total_ns"])


def test_omniperf_without_its_timing_run_is_another_measurement(kerngate, corpus):
    whole = corpus / "omniperf/mixbench-mi200-v1"
    shutil.copytree(whole, kerngate.folder / "roof", ignore=shutil.ignore_patterns("timestamps.csv"))
    assert [warning["code"] for warning in kerngate.json("hotspots", "roof")["warnings"]] == ["counter-times"]
    assert kerngate.json("check", whole, "roof", expect=2)["error"]["code"] == "different-measurement"


@pytest.mark.parametrize("pattern, reading", [
    ("rocprofv3/matmult-pmc-passes", "12 counter passes, read as repeat runs"),
    ("rocprof-v1/stencil-run?", "7 repeat runs"),
    ("omniperf/set-vcopy-mi300x", "30 repeat runs"),
    ("omniperf/set-mixbench-mi100", "85 repeat runs"),
    ("kineto-cuda/dlrm_rank?.json", "4 ranks of one run"),
    ("omnitrace/2024*", "2 repeat runs"),
    ("nsys-*/julia*", "2 repeat runs"),
])
def test_the_reading_that_is_taken(kerngate, corpus, pattern, reading):
    assert kerngate.json("hotspots", *sorted(corpus.glob(pattern)))["input"]["reading"] == reading


def test_an_export_and_its_table_under_other_names_count_once(kerngate, corpus):
    (kerngate.folder / "out").mkdir()
    for path in corpus.glob("nsys-*/julia*"):
        shutil.copy(path, kerngate.folder / "out")
    assert kerngate.json("hotspots", "out")["calls"] == 1


def test_no_real_duration_is_called_impossible(kerngate, corpus):
    entries = json.loads((corpus / "manifest.json").read_text())
    timed = [entry["file"] for entry in entries if entry["expect"].get("calls") and "/set-" not in entry["file"]]
    assert len(timed) > 80
    for name in timed:
        codes = [warning["code"] for warning in kerngate.json("hotspots", corpus / name)["warnings"]]
        assert "impossible-duration" not in codes, name


def test_the_resnet_snapshot_is_small(kerngate, corpus):
    kerngate("snapshot", corpus / RESNET, "--output", "s.kgs")
    assert (kerngate.folder / "s.kgs").stat().st_size < 100_000


@pytest.mark.parametrize("baseline, candidate", [
    (RESNET, "kineto-old/resnet50_w4_a.json.gz"),
    ("kineto-old/resnet50_w0_?.json.gz", "kineto-old/resnet50_w4_?.json.gz"),
    ("kineto-cuda/dlrm_rank?.json", "kineto-cuda/dlrm_rank?.json"),
    ("rocprof-v1/laplacian-k3", "rocprof-v1/laplacian-k1"),
    ("rocprof-v1/stencil-run?", "rocprof-v1/stencil-unaligned"),
    ("rocprofv3/matmult-pmc-passes", "rocprofv3/matmult-pmc-passes/pmc_1"),
    ("omniperf/gemm-no_swizzle", "omniperf/gemm-no_swizzle"),
    ("nsys-sqlite/gaussian_5.sqlite", "nsys-sqlite/gaussian_2.sqlite"),
    ("ncu-csv/gemv_details_a.csv", "ncu-csv/gemv_details_b.csv"),
    ("nvbench-json/ref.json", "nvbench-json/cmp.json"),
    ("busy-cpu/base-0[024].json.gz", "busy-cpu/wide-*.json.gz"),
    ("perf-report/probe_O2_run[123].txt", "perf-report/probe_O0.txt"),
    ("perf-annotate/probe_O2.txt", "perf-annotate/probe_O0.txt"),
])
def test_snapshots_give_the_same_verdicts_figures_and_causes(kerngate, corpus, baseline, candidate):
    sides = [sorted(corpus.glob(pattern)) for pattern in (baseline, candidate)]
    for name, paths in zip(("a.kgs", "b.kgs"), sides):
        kerngate("snapshot", *paths, "--output", name)
    kerngate.write(".kerngate.yml", "version: 1\nlimits: {step: 5%, copies: 5%, api: 50%}\n")
    reports = [kerngate.json("check", "--baseline", *sides[0], "--candidate", *sides[1], expect=None),
               kerngate.json("check", "a.kgs", "b.kgs", expect=None)]
    for report in reports:
        assert report["verdict"] != "error"
        del report["workloads"][0]["inputs"], report["workloads"][0]["name"]
    assert reports[0]["workloads"] == reports[1]["workloads"]
