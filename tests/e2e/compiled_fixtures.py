"""The files of tests/builds, and ways to wrap them. The figures are those of cuobjdump and llvm-readelf."""

import struct
from pathlib import Path

BUILDS = Path(__file__).resolve().parents[1] / "builds"
NAMES = ["copy_rows", "correlate", "decay", "multiply_tiles", "permute", "reverse_tiles"]


def build(vendor, change):
    return BUILDS / f"{vendor}-{change}.{'fatbin' if vendor == 'cuda' else 'hipfb'}"


def content(name):
    return (BUILDS / name).read_bytes()


def short(row):
    return row["name"].split("(")[0]


def fat_binary(*cubins, flags=0x11, size=0):
    entries = b"".join(struct.pack("<HHIQI20xQ8xQ", 2, 0x101, 64, len(cubin), len(cubin), flags, size) + cubin
                       for cubin in cubins)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def bundle(image, times=1):
    target = b"hipv4-amdgcn-amd-amdhsa--gfx942"
    entry = struct.pack("<QQQ", 32 + times * (24 + len(target)), len(image), len(target)) + target
    return b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", times) + entry * times + image


def archive(**members):
    return b"!<arch>\n" + b"".join(f"{name + '.o/':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n".encode() + data
                                   + b"\n" * (len(data) % 2) for name, data in members.items())
