"""Runs the steps that follow ci/test in the release workflow, with a `gh` that only records its arguments."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

import yaml

jobs = yaml.safe_load(Path(".github/workflows/release.yml").read_text())["jobs"]
steps = jobs["package"]["steps"] + jobs["publish"]["steps"]
tested = steps.index({"run": "ci/test"})
scripts = [step["run"] for step in steps[tested + 1:] if "run" in step]
version = subprocess.check_output(["build/kerngate", "--version"], text=True).split()[1]


def release(tag):
    """Returns the arguments of gh, or None if a step failed."""
    with tempfile.TemporaryDirectory() as folder:
        gh = Path(folder, "gh")
        gh.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.arguments"\n')
        gh.chmod(0o755)
        job = {"PATH": folder + ":" + os.environ["PATH"], "GITHUB_REF_NAME": tag, "GITHUB_REPOSITORY": "team/kerngate"}
        if any(subprocess.run(["sh", "-ec", script], env=os.environ | job).returncode for script in scripts):
            return None
        return Path(folder, "gh.arguments").read_text().splitlines()


assert release(f"v{version}9") is None
arguments = release(f"v{version}")
assert arguments[:3] == ["release", "create", f"v{version}"], arguments
files = {word for word in arguments if word.startswith("build/")}
[deb], [tarball], [wheel] = ([name for name in files if name.endswith(end)] for end in (".deb", ".tar.gz", ".whl"))
assert files == {name + end for name in (deb, tarball, wheel) for end in ("", ".sha256")}, files
for package in map(Path, (deb, tarball, wheel)):
    assert Path(f"{package}.sha256").read_text().split() == [hashlib.sha256(package.read_bytes()).hexdigest(),
                                                             package.name]
print("ok: the release workflow")
