"""`hotspots` and `diff`."""

import json

import pytest

from ingest_fixtures import span, v3_counters, v3_kernels
from report_fixtures import KERNELS, read_csv, trace, validated, write_pair


def test_json_holds_every_row_whatever_is_shown(kerngate):
    kerngate.write("t.json", trace())
    report = validated(kerngate.json("hotspots", "t.json", "--top", "2"), "hotspots")
    assert (report["format"], report["kind"], report["calls"], report["total_ns"]) == ("kineto", "kernel", 48, 64e6)
    assert [(row["name"], row["share_percent"]) for row in report["kernels"]] == [
        (name, time / 80) for name, time in KERNELS.items()]
    for option, shown in (["--top", "2"], 2), (["--min-share", "7.5%"], 4), (["--top=0"], 6):
        text = kerngate("hotspots", "t.json", *option).stdout
        assert [name for name in KERNELS if f" {name} " in text] == list(KERNELS)[:shown]
        assert (f"and {6 - shown} more" in text) == (shown < 6)


def test_spellings_of_one_kernel_share_a_row(kerngate):
    kerngate.write("t.json", trace({"_Z4gemmi": 100, "gemm(int)": 50}))
    [row] = kerngate.json("hotspots", "t.json")["kernels"]
    assert (row["name"], row["raw_names"], row["calls"]) == ("gemm(int)", ["_Z4gemmi", "gemm(int)"], 16)


def test_kinds(kerngate):
    kerngate.write("gpu.json", trace(copy=200))
    kerngate.write("cpu.json", json.dumps({"schemaVersion": 1, "traceEvents": [span("cpu_op", "aten::mm", 0, 900)]}))
    assert kerngate.json("hotspots", "gpu.json", "--kind", "copy")["total_ns"] == 8 * 200_000
    assert kerngate.json("hotspots", "gpu.json", "--kind", "api")["kernels"][0]["name"] == "cudaLaunchKernel"
    assert kerngate.json("hotspots", "cpu.json")["kind"] == "host"
    error = validated(kerngate.json("hotspots", "cpu.json", "--kind", "kernel", expect=2), "check")["error"]
    assert error["code"] == "no-kernels" and "--kind host" in error["fix"]
    for paths in ("gpu.json", "cpu.json"), ("cpu.json", "gpu.json"):
        assert kerngate.json("diff", *paths, expect=2)["error"]["file"] == "cpu.json"


def test_a_cut_file_is_read_only_on_request(kerngate):
    kerngate.write("cut.json", trace()[:3000])
    kerngate("hotspots", "cut.json", expect=2)
    assert kerngate.json("hotspots", "cut.json", "--allow-truncated")["warnings"][0]["code"] == "truncated"


def test_one_kernel_in_depth(kerngate):
    kerngate.write("out/1_kernel_trace.csv", v3_kernels())
    kerngate.write("out/1_counter_collection.csv", v3_counters("TCC_HIT_sum", 750))
    report = validated(kerngate.json("hotspots", "out", "--kernel", "gemm"), "hotspots")
    assert [(row["grid"], row["block"], row["median_ns"]) for row in report["shapes"]] == [("10", "64", 500_000)]
    assert [(entry["block"], entry["value"]) for entry in report["counters"]] == [("L2 cache", 750)]
    assert "L2 cache  TCC_HIT_sum" in kerngate("hotspots", "out", "--kernel", "g?mm*").stdout
    assert "no name matches 'conv'" in kerngate("hotspots", "out", "--kernel", "conv", expect=2).stderr


def test_single_launches(kerngate):
    kerngate.write("t.json", trace())
    report = validated(kerngate.json("hotspots", "t.json", "--launches", "--steps", "--csv", "l.csv"), "hotspots")
    durations = [launch["duration_ns"] for launch in report["launches"]]
    assert durations == sorted(durations, reverse=True) and sum(durations) == report["total_ns"]
    assert [(row["start_ns"], row["step"], row["grid"]) for row in read_csv(kerngate.folder / "l.csv")[:2]] == [
        ("0", "1", "64x2x1"), ("8070000", "2", "64x2x1")]
    assert [step["wall_ns"] for step in report["steps"]] == [8_070_000] * 8
    assert {launch["name"] for launch in kerngate.json("hotspots", "t.json", "--launches", "--kernel", "norm")[
        "launches"]} == {"norm"}


@pytest.mark.parametrize("option", ["--launches", "--steps"])
def test_a_summary_has_no_launches_or_steps(kerngate, option):
    kerngate.write("sum.csv", '"Name","Calls","TotalDurationNs","AverageNs","Percentage"\n"k",3,1500,500,100\n')
    assert f"leave out {option}" in kerngate("hotspots", "sum.csv", option, expect=2).stderr


def test_diff_judges_nothing(kerngate):
    report = validated(kerngate.json("diff", *write_pair(kerngate, norm=9000, gemm=3000)), "diff")
    assert [(row["name"], row["candidates"][0]["change_percent"]) for row in report["kernels"][:2]] == [
        ("norm", 800), ("gemm", -25)]
    assert "a baseline and" in kerngate("diff", "base.json", expect=2).stderr


def test_each_column_of_a_diff_adds_up(kerngate):
    """The candidates pair the baseline's kernels in different ways."""
    versions = [KERNELS, {"gemm": 4000, "fused": 2500, "gelu": 600, "add": 300, "scale": 100},
                {"gemm": 4000, "softmax": 2000, "tail": 1900, "add": 300, "scale": 100, "extra": 70},
                KERNELS | {"extra": 50}]
    paths = [kerngate.write(f"v{index}.json", trace(kernels)) for index, kernels in enumerate(versions)]
    report = validated(kerngate.json("diff", *paths), "diff")
    for index, kernels in enumerate(versions):
        cells = [[row["baseline"], *row["candidates"]][index] for row in [report["total"], *report["kernels"]]]
        assert sorted(name for cell in cells for name in cell["names"]) == sorted(kernels)
        assert cells[0]["total_ns"] == sum(cell["total_ns"] for cell in cells[1:]) == 8000 * sum(kernels.values())
    [extra] = [row for row in report["kernels"] if row["name"] == "extra"]
    assert [cell["match"] for cell in extra["candidates"]] == [None, "added", "added"]


def test_diff_takes_the_mean_of_repeat_runs_and_says_what_differs(kerngate):
    kerngate.write("base/1.json", trace(gemm=3000))
    kerngate.write("base/2.json", trace(gemm=5000))
    kerngate.write("same.json", trace())
    kerngate.write("other.json", trace(steps=4, gpu="NVIDIA H100"))
    report = kerngate.json("diff", "base", "same.json", "other.json")
    assert [cell["change_percent"] for cell in report["total"]["candidates"]] == [0, -50]
    assert {"different-device", "different-length"} <= {warning["code"] for warning in report["warnings"]}


def test_diff_compares_benchmarks_by_their_means(kerngate):
    for name, times in {"a": [("A", 2.2), ("A", 2.2), ("B", 9000)], "b": [("A", 2.9)]}.items():
        entries = [{"name": case, "run_name": case, "run_type": "iteration", "iterations": 10, "real_time": time,
                    "cpu_time": time, "time_unit": "ns"} for case, time in times]
        kerngate.write(name, json.dumps({"context": {"num_cpus": 2, "mhz_per_cpu": 3000}, "benchmarks": entries}))
    assert kerngate.json("diff", "a", "b")["total"]["candidates"][0]["change_percent"] == pytest.approx(31.8, abs=0.1)
