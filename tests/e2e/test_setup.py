"""ci/setup, among stand-ins for a system's programs, so that nothing is installed."""

import shutil
import subprocess

import pytest


@pytest.fixture
def setup(kerngate, root):
    """Returns what an ordinary user's sudo was asked to do. dpkg knows none of what is there."""
    def run(lacking="", cmake="3.31.1"):
        scripts = dict.fromkeys(["cc", "c++", "make", "protoc-c", "apt-get"], "true") | {
            "cmake": f"echo cmake version {cmake}", "id": "echo 1000", "dpkg-query": "false",
            "pkg-config": f'case " {lacking} " in *" $2 "*) false; esac', "sudo": 'echo "$*" >> asked'}
        for name, script in scripts.items():
            kerngate.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
        for name in "cat", "grep", "cut":
            (kerngate.folder / "bin" / name).symlink_to(shutil.which(name))
        asked = kerngate.write("asked", "")
        subprocess.run([root / "ci/setup", "build"], cwd=kerngate.folder, env={"PATH": str(kerngate.folder / "bin")},
                       check=True)
        return asked.read_text().split()
    return run


def test_neither_isal_nor_a_cmake_on_the_path_asks_for_root(setup):
    assert setup(lacking="libisal") == []


def test_what_is_required_and_missing_does(setup):
    asked = setup(lacking="libisal libzip")
    assert {word for word in asked if word.endswith("-dev")} == {"libzip-dev", "libisal-dev"} and "cmake" not in asked


def test_a_cmake_that_is_too_old_is_missing(setup):
    assert "cmake" in setup(cmake="3.16.3")
