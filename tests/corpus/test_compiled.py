"""Kernels that were built elsewhere give the vendors' figures, and each change its verdict and cause."""

import shutil
import subprocess
import sys

import pytest


def test_figures_verdicts_and_causes(kerngate, shared):
    if not shutil.which("nvdisasm"):
        pytest.skip("nvdisasm is not on PATH; see ci/disassemblers")
    done = subprocess.run([sys.executable, "-B", shared / "tools/check_compiled.py", kerngate.program],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
