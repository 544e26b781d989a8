"""The verdict's scores on real repeat runs and real changes must not get worse."""

import re
import subprocess
import sys

import pytest

CEILINGS = ("false", "unsure")
# What was reached, in percent, with the scorer's own seed: docs/verdict.md has the method.
REACHED = {
    "^(?!perf)": {
        ("gpu", "1"): {"false": 0, "unsure": 15.7, "+25%": 93.6, "x2": 100, "all-x2": 100},
        ("gpu", "3"): {"false": 0.3, "unsure": 10.3, "+10%": 76.0, "+25%": 100, "x2": 100, "all-x2": 100},
        ("busy-cpu", "1"): {"false": 0},
        ("busy-cpu", "3"): {"false": 1.7},
    },
    "^perf": {("busy-cpu", "1"): {"false": 0}, ("busy-cpu", "3"): {"false": 0}},
}
REACHED_ON_HISTORIES = {
    "gpu once": {"false": 7.4, "unsure": 12.3, "caught": 82.1, "+10%": 58.1, "+25%": 84.9, "x2": 97.3},
    "gpu confirmed": {"false": 0.7, "caught": 76.9, "+10%": 56.5, "+25%": 81.2, "x2": 95.7},
    "cpu once": {"false": 7.2, "unsure": 13.4, "+25%": 35.0, "x2": 72.3},
    "cpu confirmed": {"false": 0.8, "+25%": 31.1, "x2": 70.6},
    "quiet repeats": {"false": 0, "+7%": 81.2, "+10%": 100},
}


@pytest.mark.parametrize("only", REACHED)
def test_the_scores_hold(kerngate, shared, only):
    done = subprocess.run([sys.executable, "-B", shared / "tools/score_verdicts.py", kerngate.program, "--only", only],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    lines = {(machine, size): dict(re.findall(r"(\S+) +([\d.]+)%", rates))
             for machine, size, rates in re.findall(r"^(\S+) +(\d) a side  (.*)$", done.stdout, re.M)}
    for key, reached in REACHED[only].items():
        for label, rate in reached.items():
            now = float(lines[key][label])
            assert now <= rate if label in CEILINGS else now >= rate, f"{key} {label}\n{done.stdout}"


def test_the_scores_on_histories_hold(kerngate, shared):
    done = subprocess.run([sys.executable, "-B", shared / "tools/score_history.py", kerngate.program],
                          capture_output=True, text=True)
    lines = {mode: dict(re.findall(r"(\S+) ([\d.]+)%", rates))
             for mode, rates in re.findall(r"^(\w+ \w+) +(false .*)$", done.stdout, re.M)}
    for mode, reached in REACHED_ON_HISTORIES.items():
        for label, rate in reached.items():
            now = float(lines[mode][label])
            assert now <= rate if label in CEILINGS else now >= rate, f"{mode} {label}\n{done.stdout}{done.stderr}"


def test_the_verdict_cases_hold(kerngate, shared):
    done = subprocess.run([sys.executable, "-B", shared / "tools/check_cases.py", kerngate.program, "--only",
                           "^verdict"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_calibrate_finds_the_one_noisy_stencil_kernel(kerngate, corpus):
    runs = sorted(corpus.glob("rocprof-v1/stencil-run*/results.csv"))
    policy = kerngate("calibrate", *runs).stdout
    assert re.findall(r'match: "(\w+).*limit:', policy) == ["compute_fd_x_kernel"]
    kerngate.write(".kerngate.yml", policy)
    assert kerngate.json("check", runs[0], runs[1])["verdict"] == "pass"
    kerngate("check", runs[0], corpus / "rocprof-v1/stencil-unaligned/results.csv", expect=1)
