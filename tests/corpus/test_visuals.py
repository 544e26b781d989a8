"""Timelines and HTML reports of real recordings."""

import re
import xml.etree.ElementTree as ElementTree

import pytest

TIMED = ["nvprof-trace-csv/backprop_with_api_rows.csv", "nvprof-trace-csv/correlation_seconds.csv",
         "nsys-csv/julia_cuda_gpu_trace.csv", "nsys-sqlite/graph_2025.sqlite", "kineto-rocm/minitoy_mi250.json.gz",
         "kineto-cpu/cpu_only.json.gz", "onnxruntime/cnn_cpu_run1.json", "rocprof-v1/matmult-hip-hsa",
         "rocprofv3/matmult-trace", "rocprofv2/vcopy-mi300x.csv", "rpd/matmul_result.rpd",
         "omnitrace/2024-05-matmult-a.proto", "tf-timeline/mnist_gpu_step0.json"]
UNTIMED = ["nsys-csv/ocr_cuda_gpu_kern_sum.csv", "ncu-csv/gemv_details_a.csv", "nvbench-json/ref.json",
           "perf-report/probe_O2_run1.txt"]


@pytest.mark.parametrize("name", TIMED)
def test_every_format_with_timestamps_has_a_timeline(kerngate, corpus, name):
    picture = ElementTree.fromstring(kerngate("timeline", corpus / name, "--output", "-").stdout)
    assert picture.findall("{*}g/{*}rect")
    assert 'class="timeline"' in kerngate("check", corpus / name, corpus / name, "--html", "-").stdout


@pytest.mark.parametrize("name", UNTIMED)
def test_the_others_have_a_report_without_one(kerngate, corpus, name):
    assert "no timestamps" in kerngate("timeline", corpus / name, "--output", "-", expect=2).stderr
    page = kerngate("check", corpus / name, corpus / name, "--html", "-").stdout
    assert 'class="timeline"' not in page and not re.search(r"[\[,:\" >]-?(nan|inf)\b", page)


def test_a_roofline_has_the_measured_peaks(kerngate, corpus):
    folder = corpus / "omniperf/mixbench-mi200-v1"
    page = kerngate("check", folder, folder, "--html", "-").stdout
    bandwidth, speed = map(float, re.search(r'"roofline" data-values="\[\[([\d.]+),\d+,([\d.]+)', page).groups())
    assert 20_000 < speed < 24_000 and 1300 < bandwidth < 1640
