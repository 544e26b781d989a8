#!/usr/bin/env python3
"""Wraps the release tarball as a wheel beside it, with its checksum. pip puts the program on PATH.

usage: packaging/make_wheel.py kerngate-VERSION-linux-MACHINE.tar.gz
"""

import base64
import hashlib
import re
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

SUMMARY = "A CI gate for GPU and CPU kernel performance"


def files_of(tarball: Path) -> Iterator[tuple[str, bytes, int]]:
    """Each file's path below the top folder, its content and its mode."""
    with tarfile.open(tarball) as archive:
        for member in archive:
            content = archive.extractfile(member) if member.isfile() else None
            if content:
                yield member.name.partition("/")[2], content.read(), member.mode


def make_wheel(tarball: Path, version: str, machine: str) -> Path:
    # It uses no library of the system's, so it suits the oldest that pip knows on both machines.
    platforms = [f"{system}_{machine}" for system in ("manylinux2014", "manylinux_2_17", "musllinux_1_1")]
    name, entries = f"kerngate-{version}", []
    for path, content, mode in files_of(tarball):
        if path == "bin/kerngate":
            entries.append((f"{name}.data/scripts/kerngate", content, mode))
        elif re.match(r"lib[^/]*/kerngate/|share/(kerngate|man)/", path):
            entries.append((f"{name}.data/data/{path}", content, mode))
        elif path.endswith("/kerngate/LICENSE"):
            entries.append((f"{name}.dist-info/LICENSE", content, mode))
    about = {"METADATA": f"Metadata-Version: 2.1\nName: kerngate\nVersion: {version}\nSummary: {SUMMARY}\n",
             "WHEEL": "Wheel-Version: 1.0\nGenerator: kerngate\nRoot-Is-Purelib: false\n"
                      + "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)}
    entries += [(f"{name}.dist-info/{file}", text.encode(), 0o644) for file, text in about.items()]
    record = "".join(
        f"{path},sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},"
        f"{len(content)}\n" for path, content, _ in entries)
    entries.append((f"{name}.dist-info/RECORD", f"{record}{name}.dist-info/RECORD,,\n".encode(), 0o644))

    wheel = tarball.with_name(f"{name}-py3-none-{'.'.join(platforms)}.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content, mode in entries:
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100000 | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel


def main() -> None:
    tarball = Path(sys.argv[-1])
    named = re.fullmatch(r"kerngate-([\d.]+)-linux-(\w+)\.tar\.gz", tarball.name)
    if not named:
        sys.exit(__doc__)
    wheel = make_wheel(tarball, named[1], named[2])
    Path(f"{wheel}.sha256").write_text(f"{hashlib.sha256(wheel.read_bytes()).hexdigest()}  {wheel.name}\n")
    print(wheel)


if __name__ == "__main__":
    main()
