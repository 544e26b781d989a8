"""Fixtures for the tests that run the real program."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("KERNGATE", ROOT / "build/kerngate")).resolve()
SHARED = Path(os.environ.get("KERNGATE_SHARED", ROOT.parent / "shared")).resolve()
SKIPPED = 77  # ctest lists a test that exits with this as skipped
CI_PREFIXES = ("GITHUB_", "GITLAB_", "GITEA_", "CI")


class Kerngate:
    """Runs the program in a test's own folder, cut off from any CI service around the tests."""

    def __init__(self, folder):
        self.folder = folder
        self.program = PROGRAM

    def __call__(self, *args, expect=0, env=None, stdin=None):
        clean = {name: value for name, value in os.environ.items() if not name.startswith(CI_PREFIXES)}
        done = subprocess.run([PROGRAM, *map(str, args)], cwd=self.folder, env=clean | (env or {}),
                              input=stdin or b"", capture_output=True, timeout=300)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        assert expect is None or done.returncode == expect, done.stdout + done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", "-", **options).stdout)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture
def kerngate(tmp_path):
    return Kerngate(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def samples():
    return ROOT / "tests/samples"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "corpus").is_dir():
        pytest.exit(f"skipped: no real recordings in {SHARED}", returncode=SKIPPED)
    return SHARED


@pytest.fixture(scope="session")
def corpus(shared):
    return shared / "corpus"
