"""The reports, on real recordings."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parent.parent / "e2e"))
from report_fixtures import EVERY_REPORT, read_json, read_junit, validated, waiver_in  # noqa: E402

PAIRS = [
    ("kineto-old/resnet50_w0_a.json.gz", "kineto-old/resnet50_w4_b.json.gz"),
    ("rocprof-v1/laplacian-k3", "rocprof-v1/laplacian-k1"),
    ("nvprof-trace-csv/transpose_a.csv", "nvprof-trace-csv/transpose_b.csv"),
    ("nvbench-json/ref.json", "nvbench-json/cmp.json"),
    ("ncu-csv/gemv_details_a.csv", "ncu-csv/gemv_details_b.csv"),
    ("busy-cpu/base-02.json.gz", "busy-cpu/wide-02.json.gz"),
    ("perf-report/probe_O2_run1.txt", "perf-report/probe_O0.txt"),
    ("perf-annotate/probe_O2.txt", "perf-annotate/probe_O0.txt"),
    ("kineto-cuda/alexnet_a100_a.json.gz", "kineto-cuda/bert_small_h100.json.gz"),
]


@pytest.mark.parametrize("baseline, candidate", PAIRS)
def test_every_report_is_valid(kerngate, shared, corpus, baseline, candidate):
    pair, folder = (corpus / baseline, corpus / candidate), kerngate.folder
    code = kerngate("check", *pair, *EVERY_REPORT, expect=None).returncode
    assert (code == 2) == ("bert" in candidate)
    subprocess.run(["xmllint", "--noout", "--schema", shared / "ci/junit-10.xsd", folder / "report.xml"], check=True)
    verdict = read_json(folder / "report.json")["verdict"]
    assert code == {"fail": 1, "error": 2}.get(verdict, 0)
    outcomes = {outcome for cases in read_junit(folder / "report.xml").values() for outcome in cases.values()}
    assert ("failure" in outcomes) == (code == 1)
    diff = validated(kerngate.json("diff", *pair), "diff")
    for path, side in zip(pair, [diff["total"]["baseline"], *diff["total"]["candidates"]]):
        alone = validated(kerngate.json("hotspots", path, "--kernel", "*"), "hotspots")
        assert (side["calls"], side["total_ns"]) == (alone["calls"], alone["total_ns"])
    if code == 1:
        kerngate.write(".kerngate.yml", waiver_in((folder / "report.md").read_text()))
        kerngate("check", *pair)


def test_the_comment_names_the_causes_in_one_line(kerngate, corpus):
    text = kerngate("check", *(corpus / path for path in PAIRS[1]), "--markdown", "-", expect=1).stdout
    [line] = [line for line in text.split("<details>")[0].splitlines() if line.startswith("- `laplacian_kernel")]
    assert all(part in line for part in ("bytes fetched nearly doubled", "eight times larger", "from 92 to 24"))


def test_no_report_is_taken_for_a_recording(kerngate, corpus):
    """Or else a second run would refuse to replace it."""
    manifest = json.loads((corpus / "manifest.json").read_text())
    files = {Path(entry["file"]).parts[0]: entry["file"] for entry in manifest if entry["expect"].get("calls")}
    for file in files.values():
        for command in ["hotspots"], ["diff", corpus / file], ["hotspots"]:
            kerngate(*command, corpus / file, *EVERY_REPORT[:8])
