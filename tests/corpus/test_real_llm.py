"""Real traces of vLLM, SGLang and PyTorch."""

import subprocess
import sys

import pytest


def test_the_cases_hold(kerngate, shared):
    done = subprocess.run([sys.executable, "-B", shared / "tools/check_cases.py", kerngate.program, "--only", "^llm"],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name, phase", [("sglang_decode", "decode"), ("sglang_prefilldecode", "prefill"),
                                         ("vllm_piecewise", "mixed")])
def test_one_pass_is_one_step_of_its_phase_and_no_name_stays_mangled(kerngate, shared, name, phase):
    path = shared / f"llm/{name}.json.gz"
    report = kerngate.json("hotspots", path, "--steps")
    assert len(report["steps"]) == 1 and not [row["name"] for row in report["kernels"] if row["name"].startswith("_Z")]
    assert kerngate.json("hotspots", path, "--by", "phase")["kernels"][0]["name"] == phase


def test_a_swap_of_attention_is_one_row_with_one_cause(kerngate, shared):
    report = kerngate.json("check", shared / "llm/flux_aiter_a.json.gz", shared / "llm/flux_sage_b.json.gz", expect=1)
    swap, *rest = report["workloads"][0]["kernels"]
    assert "were replaced by sage_fwd" in swap["causes"][0]["message"]
    assert not {"slower", "calls"} & {cause["kind"] for cause in swap["causes"]}
    assert not [row["name"] for row in rest if row["kind"] == "kernel" and row["match"] in ("added", "removed")]
