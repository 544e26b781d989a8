"""Holds `kerngate inspect` against the vendors' tools on shipped libraries: every figure, then time and memory.

usage: compiled_libraries.py KERNGATE LIBRARY...
It needs cuobjdump for CUDA libraries, and llvm-readelf (15 or later) for ROCm's. Exits 1 if a figure differs.
"""

import json
import re
import resource
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

ROUNDS = 5
CUDA_FIELDS = ("registers", "scratch_bytes", "shared_bytes")
AMD_FIELDS = {"registers": ".vgpr_count", "accumulator_registers": ".agpr_count", "scalar_registers": ".sgpr_count",
              "shared_bytes": ".group_segment_fixed_size", "scratch_bytes": ".private_segment_fixed_size",
              "spills": ".vgpr_spill_count", "scalar_spills": ".sgpr_spill_count"}
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def by_cuobjdump(library):
    """Device functions are listed too, but only a kernel has a bank of parameters."""
    rows = set()
    for image in output("cuobjdump", "-res-usage", library).split("\narch = ")[1:]:
        arch = image.split()[0].rstrip("f")
        for name, line in re.findall(r"Function (\S+):\n(.*CONSTANT\[0\].*)", image):
            figures = {key: int(value) for key, value in re.findall(r"(\w+):(\d+)", line)}
            rows.add((name, arch, figures["REG"], figures.get("STACK", 0) + figures["LOCAL"], figures["SHARED"]))
    return rows


def code_objects(content):
    for start in (found.start() for found in re.finditer(BUNDLE, content)):
        at = start + 32
        for _ in range(*struct.unpack_from("<Q", content, start + 24)):
            offset, size, id_size = struct.unpack_from("<QQQ", content, at)
            at += 24 + id_size
            if size:
                yield content[start + offset:start + offset + size]


def by_readelf(content):
    rows = set()
    for image in code_objects(content):
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(image)
            notes = output("llvm-readelf", "--notes", file.name)
        metadata = yaml.load(notes[notes.index("---"):notes.rindex("...")], yaml.CSafeLoader)
        arch = re.search(r"gfx\w+", metadata["amdhsa.target"])[0]
        rows |= {(each[".name"], arch, *map(each.get, AMD_FIELDS.values())) for each in metadata["amdhsa.kernels"]}
    return rows


def measure(command):
    """GNU time starts it, since a child of this process would inherit its peak of memory."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, sum(after[:2]) - sum(before[:2]), int(done.stderr.split()[-1]) / 1024


def race(kerngate, library):
    commands = [["cuobjdump", "-res-usage", library], [kerngate, "inspect", library]]
    rounds = [[measure(command) for command in commands] for _ in range(ROUNDS)]
    best = [[min(figures) for figures in zip(*side)] for side in zip(*rounds)]
    for command, (wall, cpu, memory) in zip(commands, best):
        print(f"  {Path(command[0]).name:10} {wall:6.3f} s, {cpu:6.3f} s of CPU, {memory:5.0f} MiB")
    print(f"  {best[0][0] / best[1][0]:.1f} times as fast, and {best[0][1] / best[1][1]:.1f} by CPU time")


def agrees(kerngate, library):
    content = Path(library).read_bytes()
    is_amd = b".hip_fatbin" in content
    theirs, fields = (by_readelf(content), AMD_FIELDS) if is_amd else (by_cuobjdump(library), CUDA_FIELDS)
    listed = json.loads(output(kerngate, "inspect", library, "--json", "-"))["kernels"]
    ours = {(row["raw_name"], row["arch"], *(row[field] for field in fields)) for row in listed}
    print(f"{Path(library).name}, {len(content) / 1e6:.0f} MB: {len(ours & theirs)} of {len(ours | theirs)} rows agree")
    for row in sorted(ours ^ theirs, key=str)[:6]:
        print("  only", "ours" if row in ours else "theirs", row)
    if not is_amd:
        race(kerngate, library)
    return ours == theirs


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(not all([agrees(sys.argv[1], library) for library in sys.argv[2:]]))
