"""`kerngate inspect`: its figures, the files that it finds kernels in, and those that it refuses."""

import json
import platform
import struct
import subprocess
import zipfile
import zlib

import pytest
from compiled_fixtures import BUILDS, NAMES, archive, build, bundle, content, fat_binary, short
from report_fixtures import validated

CUBIN, HSACO = content("cuda-sm_90a.cubin"), content("hip-gfx942.hsaco")


def listed(kerngate, *args):
    return {(short(row), row["arch"]): row for row in kerngate.json("inspect", *args)["kernels"]}


def everything_for(*archs):
    return {(name, arch) for name in NAMES for arch in archs}


def refusal(kerngate, *args):
    error = kerngate.json("inspect", *args, expect=2)["error"]
    return error["code"], error["message"]


@pytest.mark.parametrize("vendor, change, key, figures", [
    ("cuda", "base", ("correlate", "sm_80"), dict(
        raw_name="_Z9correlatePKfPfi", registers=17, scalar_registers=None, shared_bytes=0, scratch_bytes=0, spills=0,
        code_bytes=896, launch_bound=512, occupancy_percent=100, occupancy_limit=None, compiler="CUDA 13.0")),
    ("cuda", "base", ("permute", "sm_90"), dict(scratch_bytes=384, spills=0, launch_bound=None, block_threads=256)),
    ("cuda", "spill", ("correlate", "sm_90"), dict(registers=32, scratch_bytes=1160, spills=1114)),
    ("cuda", "registers", ("correlate", "sm_90"), dict(occupancy_percent=25, occupancy_limit="registers")),
    ("cuda", "shared", ("reverse_tiles", "sm_80"), dict(shared_bytes=40960, occupancy_percent=50)),
    ("cuda", "shared", ("reverse_tiles", "sm_90"), dict(
        shared_bytes=41984, occupancy_percent=62.5, occupancy_limit="shared memory")),
    ("hip", "spill", ("correlate", "gfx942"), dict(
        registers=256, accumulator_registers=0, scalar_registers=15, scratch_bytes=220, spills=117, scalar_spills=0,
        launch_bound=512, occupancy_percent=25, compiler="Debian clang version 19.1.7")),
    ("hip", "registers", ("correlate", "gfx1100"), dict(registers=114, occupancy_percent=75)),
    ("hip", "shared", ("reverse_tiles", "gfx942"), dict(code_bytes=92, launch_bound=None, occupancy_percent=12.5)),
])
def test_figures(kerngate, vendor, change, key, figures):
    row = listed(kerngate, build(vendor, change))[key]
    assert {field: row[field] for field in figures} == figures


@pytest.mark.parametrize("name, archs", [
    ("cuda-base.fatbin", ["sm_80", "sm_90"]), ("cuda-lz4.o", ["sm_80", "sm_90"]), ("cuda-sm_90a.cubin", ["sm_90a"]),
    ("cuda-rdc-base.cubin", ["sm_90"]), ("cuda-12.4.cubin", ["sm_80"]), ("hip-base.hipfb", ["gfx942", "gfx1100"]),
    ("hip-host.o", ["gfx942", "gfx1100"]), ("hip-gfx942.hsaco", ["gfx942"]), ("hip-packaged.bin", ["gfx942"]),
])
def test_what_compilers_write_is_known_by_its_content(kerngate, name, archs):
    assert listed(kerngate, kerngate.write("blob", content(name))).keys() == everything_for(*archs)


def test_an_older_cubin_does_not_say_whether_its_scratch_is_a_spill(kerngate):
    row = listed(kerngate, BUILDS / "cuda-12.4.cubin")["permute", "sm_80"]
    assert (row["scratch_bytes"], row["spills"], row["compiler"]) == (384, None, "CUDA 12.4")


def packed_bundle(version, plain=bundle(HSACO)):
    packed = zlib.compress(plain)
    sizes = {1: struct.pack("<I", len(plain)), 2: struct.pack("<II", 24 + len(packed), len(plain)),
             3: struct.pack("<QQ", 32 + len(packed), len(plain))}
    return b"CCOB" + struct.pack("<HH", version, 0) + sizes[version] + bytes(8) + packed


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_version_of_a_compressed_bundle(kerngate, version):
    assert listed(kerngate, kerngate.write("k", packed_bundle(version))).keys() == everything_for("gfx942")


def test_libraries_archives_wheels_and_folders(kerngate):
    both = everything_for("sm_80", "sm_90", "gfx942", "gfx1100")
    kerngate.write("libk.a", archive(cuda=content("cuda-lz4.o"), notes=b"odd", hip=content("hip-host.o")))
    rows = listed(kerngate, "libk.a")
    assert rows.keys() == both and rows["decay", "gfx942"]["file"] == "libk.a(hip.o)"
    with zipfile.ZipFile(kerngate.folder / "k-1.0.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("k/__init__.py", "")
        wheel.write(kerngate.folder / "libk.a", "k/libk.a")
    assert listed(kerngate, "k-1.0.whl").keys() == both
    kerngate.write("out/.libs/deep/a.o", content("cuda-lz4.o"))
    kerngate.write("out/hip.o", content("hip-host.o"))
    (kerngate.folder / "out/loop").symlink_to(".")
    assert len(kerngate.json("inspect", "out", "libk.a", ".")["kernels"]) == len(both)


def test_a_linked_library_has_the_kernels_of_each_object(kerngate):
    if platform.machine() != "x86_64":
        pytest.skip("the objects are for another processor")
    subprocess.run(["ld", "-r", "-o", "k.o", BUILDS / "cuda-lz4.o", BUILDS / "hip-host.o", BUILDS / "hip-host.o",
                    "--allow-multiple-definition"], cwd=kerngate.folder, check=True)
    assert listed(kerngate, "k.o").keys() == everything_for("sm_80", "sm_90", "gfx942", "gfx1100")


def test_fat_binaries_kept_as_data_are_found(kerngate):
    host = content("hip-host.o").replace(b".hip_fatbin\0", b".other_data\0")
    kerngate.write("k.so", host + fat_binary(CUBIN)[:8] + fat_binary(CUBIN))
    assert listed(kerngate, "k.so").keys() == everything_for("sm_90a")


def test_tritons_cache_gives_shared_memory_and_block_size(kerngate):
    for folder, shared in ("AAAA", 0), ("BBBB", 65536):
        kerngate.write(f"cache/{folder}/decay.cubin", CUBIN)
        described = dict(shared=shared, num_warps=4, triton_version="3.6.0")
        kerngate.write(f"cache/{folder}/decay.json", json.dumps(described))
    rows = [row for row in kerngate.json("inspect", "cache")["kernels"] if short(row) == "decay"]
    assert [(row["shared_bytes"], row["launch_bound"], row["occupancy_percent"]) for row in rows] == \
        [(0, 128, 100), (65536, 128, 18.75)]
    assert rows[0]["compiler"] == "Triton 3.6.0 with CUDA 13.0"


def test_arch_chooses(kerngate):
    assert listed(kerngate, BUILDS / "cuda-sm_90a.cubin", "--arch", "sm_90").keys() == everything_for("sm_90a")
    assert listed(kerngate, build("hip", "base"), "--arch", "gfx1100").keys() == everything_for("gfx1100")
    code, message = refusal(kerngate, build("cuda", "base"), "--arch", "sm_75")
    assert code == "no-kernels" and "only for sm_80, sm_90" in message


def test_an_unknown_architecture_has_no_occupancy_and_says_so(kerngate):
    report = kerngate.json("inspect", kerngate.write("k", HSACO.replace(b"--gfx942", b"--gfx999")))
    assert {(row["arch"], row["occupancy_percent"]) for row in report["kernels"]} == {("gfx999", None)}
    assert [warning["code"] for warning in report["warnings"]] == ["unknown-architecture"]


def test_ptx_beside_machine_code_is_a_warning(kerngate):
    kerngate.write("out/a.cubin", CUBIN)
    kerngate.write("out/b.fatbin", content("cuda-ptx.fatbin"))
    assert "b.fatbin: 1 of its translation units holds only PTX" in kerngate("inspect", "out").stdout


@pytest.mark.parametrize("data, code, words", [
    (content("cuda-ptx.fatbin"), "no-kernels", "only PTX"),
    (b"//\n.version 8.0\n.target sm_80\n", "no-kernels", "only PTX"),
    (content("hip-bitcode.o"), "no-kernels", "only bitcode"),
    (b"!<thin>\n", "no-kernels", "thin archive"),
    (b"name,time\n", "no-kernels", "no GPU kernels"),
    (b"", "no-kernels", "no GPU kernels"),
    (fat_binary(b"not LZ4", flags=0x2011, size=100), "malformed", "compressed cubin is damaged"),
    (fat_binary(b"small", flags=0x8011, size=1 << 40), "limit", "500 times its size"),
    (bundle(bytes(1 << 20), times=1000), "limit", "500 times its size"),
    (bundle(bundle(bundle(bundle(bundle(bundle(bundle(bundle(HSACO)))))))), "limit", "wrapped more than 8 times"),
    (HSACO.replace(b".vgpr_count", b".vgpr_c0unt"), "malformed", "description of a kernel"),
], ids=range(11))
def test_refusals(kerngate, data, code, words):
    found, message = refusal(kerngate, kerngate.write("k.o", data))
    assert found == code and words in message


@pytest.mark.parametrize("name", ["cuda-base.fatbin", "cuda-lz4.o", "cuda-12.4.cubin", "hip-base.hipfb", "hip-host.o",
                                  "hip-gfx942.hsaco", "hip-packaged.bin", "archive", "wheel"])
def test_a_file_cut_short_is_refused_also_in_a_folder(kerngate, name):
    with zipfile.ZipFile(kerngate.folder / "k.whl", "w") as wheel:
        wheel.writestr("k.cubin", CUBIN)
    made = {"archive": archive(a=CUBIN, b=HSACO), "wheel": (kerngate.folder / "k.whl").read_bytes()}
    data = made.get(name) or content(name)
    kerngate.write("out/whole.cubin", CUBIN)
    for size in 30, len(data) // 3, len(data) * 3 // 4, len(data) - 400:
        kerngate.write("out/cut.whl" if name == "wheel" else "out/cut", data[:size])
        assert refusal(kerngate, "out")[0] == "truncated", size


def test_diff_lists_the_resources_that_changed_first(kerngate):
    rows = validated(kerngate.json("diff", build("hip", "base"), build("hip", "shared")), "diff")["kernels"]
    assert [(row["metric"], row["baseline"]["per_run"], row["candidates"][0]["per_run"])
            for row in rows if row["name"].endswith("[gfx942]")][:3] == \
        [("shared_memory", 2048, 40960), ("occupancy", 100, 12.5), ("code_size", 396, 396)]
