"""Runs each folder of tests/cases, and compares all that it prints and writes with its `expected` folder."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent.parent
CASES = sorted(path.parent for path in TESTS.glob("cases/*/commands"))
LINKS = {"samples": TESTS / "samples", "examples": TESTS.parent / "examples", "runs": TESTS / "cases/runs",
         "builds": TESTS / "builds"}
SURROUNDINGS = {"COLUMNS": "100", "PATH": "/nonexistent"}  # no disassembler and no git, whatever the machine has


def settled(text):
    """Without what changes from release to release, or with the compressor's version."""
    text = re.sub(r"(wrote .*, in )[\d.]+ \w+", r"\1SIZE", text)
    return re.sub(r'(kerngate |"version": ")\d+\.\d+\.\d+', r"\1VERSION", text)


def play(kerngate, case):
    """The session as a terminal shows it, and each report that the commands left in `out`."""
    shutil.copytree(case, kerngate.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected"))
    for name, target in LINKS.items():
        (kerngate.folder / name).symlink_to(target)
    (kerngate.folder / "out").mkdir()
    session = ""
    for line in (case / "commands").read_text().splitlines():
        done = kerngate(*shlex.split(line)[1:], expect=None, env=SURROUNDINGS)
        errors = "".join(f"[stderr] {text}" for text in done.stderr.splitlines(True))
        session += f"$ {line}\n{done.stdout}{errors}[exit {done.returncode}]\n"
    reports = {path.name: path.read_text() for path in (kerngate.folder / "out").iterdir()}
    return {name: settled(text) for name, text in ({"session.txt": session} | reports).items()}


def assert_rows_add_up(report):
    for workload in report.get("workloads", []):
        rows = [row for row in workload["kernels"] if row.get("in_total")]
        for side in ("baseline", "candidate") if rows else ():
            assert sum(row[side]["total_ns"] for row in rows if row[side]) == workload["total"][side]["total_ns"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(kerngate, case):
    found, expected = play(kerngate, case), case / "expected"
    if os.environ.get("KERNGATE_UPDATE"):
        shutil.rmtree(expected, ignore_errors=True)
        expected.mkdir()
        for name, text in found.items():
            (expected / name).write_text(text)
    assert sorted(found) == sorted(path.name for path in expected.iterdir())
    for name, text in found.items():
        assert text == (expected / name).read_text(), f"{name} changed; if that is meant, run tests/cases/update"
        if name.endswith(".json"):
            assert_rows_add_up(json.loads(text))
