"""Every real recording gives its right totals, and a damaged copy never passes for a whole one."""

import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

CUTS = FLIPS = 20


@pytest.mark.parametrize("folder", ["corpus", "wild"])
def test_totals(kerngate, shared, folder):
    done = subprocess.run([sys.executable, "-B", shared / "tools/check_corpus.py", kerngate.program,
                           "--corpus", shared / folder], capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0, done.stderr


def read(kerngate, name, content):
    path = kerngate.write(name, content)
    done = kerngate("hotspots", path, "--json", "-", expect=None)
    path.unlink()
    assert done.returncode in (0, 2), f"{name}: exit {done.returncode}"
    assert done.returncode == 0 or (name in done.stderr and "fix" in done.stderr.lower()), done.stderr
    return json.loads(done.stdout) if done.returncode == 0 else None


def quiet_changes(kerngate, path):
    """The damage to this file that changed its totals without an error or a new warning."""
    content, chance = path.read_bytes(), random.Random(path.name)
    name = f"{path.parent.name}-{path.name}"
    whole = read(kerngate, name, content)

    def is_quiet(damaged):
        report = read(kerngate, name, damaged)
        return whole and report and report["total_ns"] != whole["total_ns"] and report["warnings"] == whole["warnings"]

    found = []
    for end in (len(content) * cut // (CUTS + 1) for cut in range(1, CUTS + 1)):
        # A table that ends between two rows is a shorter table.
        if is_quiet(content[:end]) and b"\n" not in content[end - 1:end + 1]:
            found.append(f"{name} cut at {end}")
    for at in chance.sample(range(len(content)), min(FLIPS, len(content))):
        flipped = content[:at] + bytes([content[at] ^ 1 << chance.randrange(8)]) + content[at + 1:]
        # Only a checksum can tell one digit from another.
        if is_quiet(flipped) and path.suffix == ".gz":
            found.append(f"{name} flipped at {at}")
    return found


def test_damage_is_never_a_crash_or_a_quiet_change(kerngate, corpus):
    """One file of each format and layout; with KERNGATE_EVERY_FILE=1, all of them."""
    chosen = {}
    for entry in json.loads((corpus / "manifest.json").read_text()):
        path = corpus / entry["file"]
        kind = entry["file"].split("/")[0], entry.get("rule"), tuple(path.suffixes)
        if path.is_file():
            chosen.setdefault(path if os.environ.get("KERNGATE_EVERY_FILE") else kind, path)
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda path: quiet_changes(kerngate, path), chosen.values())
    assert sum(found, []) == []


def test_suites_that_other_tools_got_wrong(kerngate, shared):
    done = subprocess.run([sys.executable, "-B", shared / "tools/check_cases.py", kerngate.program, "--only", "^suite"],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
