"""Policies that once passed a slowdown without a word."""

import subprocess
import sys


def test_each_case_holds(kerngate, shared):
    tool = shared / "tools/check_cases.py"
    done = subprocess.run([sys.executable, "-B", tool, kerngate.program, "--only", "^policy"],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
