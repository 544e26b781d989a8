"""examples/perf/kernels.c, recorded with the real perf."""

import gzip
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "examples/perf/kernels.c"
KERNELS = {"matrix_multiply", "vector_add", "reduce"}
HAS_FMA = platform.machine() == "aarch64" or " fma " in Path("/proc/cpuinfo").read_text()
WIDE = ["-mavx2", "-mfma"] if platform.machine() == "x86_64" and HAS_FMA else []
VECTORISED = ["-O3", "-ffast-math", *WIDE]
SCALAR = ["-O2", "-fno-tree-vectorize", "-fno-ipa-cp", "-ffp-contract=off"]
RECORD = "perf record -q -e cpu-clock:u"


class Bench:
    """A folder that is also the home, and so has a build-id cache of its own."""

    def __init__(self, folder):
        self.folder, self.env = folder, {"HOME": str(folder), "DEBUGINFOD_URLS": ""}

    def run(self, *words, check=True):
        return subprocess.run(words, cwd=self.folder, env=os.environ | self.env, check=check, capture_output=True)

    def build(self, name, *flags):
        self.run("cc", "-g", *flags, SOURCE, "-o", name)

    def record(self, name, *options, rounds=300):
        self.run(*RECORD.split(), *options, "-o", f"{name}.data", f"./{name}", str(rounds))
        return self.folder / f"{name}.data"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("perf"))
    if not shutil.which("perf"):
        pytest.skip("perf is not installed")
    probe = bench.run(*RECORD.split(), "-o", "probe.data", "true", check=False)
    if probe.returncode:
        pytest.skip(f"perf cannot record here: {probe.stderr.decode()[:300]}")
    for name, flags in (("vectorised", VECTORISED), ("scalar", SCALAR)):
        bench.build(name, *flags)
        bench.record(name, "-g")
    return bench


@pytest.fixture
def bench(recorded, tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def pair(recorded):
    return recorded.folder / "vectorised.data", recorded.folder / "scalar.data"


def by_kernel(rows):
    return {row["name"].split(".")[0]: row for row in rows if row["name"].split(".")[0] in KERNELS}


@pytest.mark.parametrize("command", [
    "report --stdio", "report --stdio --no-children -n --show-total-period -t ; -g none", "script",
    "report --stdio --no-children --hierarchy", "report --stdio --header -v --sort sym,dso", "script -G --header",
    "script -F comm,pid,tid,time,period,event,ip,sym,symoff,dso,srcline",
])
def test_each_text_gives_the_times_of_the_recording(kerngate, recorded, pair, command):
    exact = by_kernel(kerngate.json("hotspots", pair[0])["kernels"])
    text = kerngate.write("text", recorded.run("perf", *command.split(), "-i", pair[0]).stdout)
    read = by_kernel(kerngate.json("hotspots", text)["kernels"])
    for name in KERNELS:
        assert read[name]["total_ns"] == pytest.approx(exact[name]["total_ns"], rel=2e-3)


def test_lost_vectors_fail_with_their_cause_and_both_listings(kerngate, pair):
    report = kerngate.json("check", *pair, "--html", "r.html", expect=1)
    rows = by_kernel(report["workloads"][0]["kernels"])
    for name in KERNELS:
        assert rows[name]["match"] in ("exact", "renamed")  # one side has .constprop clones
        assert any("no longer vectorised" in cause["message"] for cause in rows[name]["causes"])
    page = (kerngate.folder / "r.html").read_text()
    for profile in kerngate.json("annotate", *pair)["profiles"]:
        assert by_kernel(profile["functions"])["reduce"]["instructions"][-1]["text"] in page


def test_annotate_counts_the_vectors_and_shows_the_source(kerngate, pair):
    fast, slow = (by_kernel(profile["functions"]) for profile in kerngate.json("annotate", *pair)["profiles"])
    assert all(fast[name]["mix"]["vector"] and not slow[name]["mix"]["vector"] for name in KERNELS)
    assert bool(fast["matrix_multiply"]["mix"]["fma"]) == HAS_FMA and not slow["matrix_multiply"]["mix"]["fma"]
    assert "sums[i] += terms[i];" in [line["source"] for line in slow["vector_add"]["instructions"]]


def test_a_rule_requires_vectors(kerngate, pair):
    kerngate.write(".kerngate.yml", "version: 1\nrules: [{match: 'reduce*', vectorised: true}]\n")
    for path, code, verdict in zip(pair, (0, 1), ("pass", "fail")):
        assert kerngate.json("check", path, path, expect=code)["verdict"] == verdict


def test_tests_against_versions_are_one_table(kerngate, pair):
    for version, path in zip(("v1", "v2"), pair):
        for test in ("small", "large"):
            kerngate.write(f"{version}/{test}_{version}.data", path.read_bytes())
    summary = kerngate("check", "v1", "v2", "--pair-by-name", "--markdown", "-", expect=1).stdout
    assert "small" in summary and "large" in summary and "FMA" in summary


def test_a_rebuild_loses_the_symbols_and_a_snapshot_keeps_them(kerngate, bench):
    bench.build("app", *VECTORISED)
    recording = bench.record("app", "--no-buildid-cache")
    kerngate("snapshot", recording, "--output", "kept.kgs", env=bench.env)
    bench.build("app", *SCALAR)
    done = kerngate("check", recording, "kept.kgs", "--json", "-", env=bench.env, expect=2)
    assert '"no-symbols"' in done.stdout and "kerngate snapshot" in done.stderr
    assert by_kernel(kerngate.json("annotate", "kept.kgs")["profiles"][0]["functions"])["reduce"]["mix"]["vector"]


def test_wrong_names_without_a_build_id_are_refused(kerngate, bench):
    bench.build("app", *SCALAR, "-Wl,--build-id=none")
    recording = bench.record("app", rounds=30)
    assert "no-build-id" in [warning["code"] for warning in kerngate.json("hotspots", recording)["warnings"]]
    bench.build("app", "-O0", "-Wl,--build-id=none")
    os.utime(recording, (0, 0))
    assert kerngate.json("hotspots", recording, expect=2)["error"]["code"] == "no-symbols"


def test_any_name_a_pipe_and_gzip_work_and_a_cut_is_refused(kerngate, pair):
    content, total = pair[0].read_bytes(), kerngate.json("hotspots", pair[0])["total_ns"]
    assert kerngate.json("hotspots", kerngate.write("-x $(y) 'z", content))["total_ns"] == total
    assert kerngate.json("hotspots", "-", stdin=gzip.compress(content))["total_ns"] == total
    kerngate.write("cut", content[:len(content) // 2])
    assert kerngate.json("hotspots", "cut", expect=2)["error"]["code"] == "truncated"


def test_a_folder_of_one_recordings_files_is_one_run(kerngate, recorded, pair):
    kerngate.write("in/perf.data", pair[0].read_bytes())
    kerngate.write("in/perf.data.old", pair[1].read_bytes())
    for command in ("annotate --stdio --dsos vectorised", "report --stdio", "script"):
        text = recorded.run("perf", *command.split(), "-i", pair[0]).stdout
        kerngate.write(f"in/perf_{command.split()[0]}.txt", text)
    report = kerngate.json("hotspots", "in")
    assert (report["format"], report["total_ns"]) == ("perf-data", kerngate.json("hotspots", pair[0])["total_ns"])


def test_a_recording_in_threads_is_one_recording(kerngate, bench):
    bench.build("app", *SCALAR)
    if bench.run(*RECORD.split(), "--threads", "-o", "threads", "./app", "30", check=False).returncode:
        pytest.skip("this perf has no --threads")
    report = kerngate.json("annotate", "threads", env=bench.env)
    assert by_kernel(report["profiles"][0]["functions"])["reduce"]["instructions"] and not report["warnings"]


def test_run_reads_each_recording_before_the_next_build(kerngate, recorded, bench):
    commands = [f"cp {recorded.folder / name} app && {RECORD} -N -o {{out}} ./app 100"
                for name in ("vectorised", "scalar")]
    done = kerngate("run", "--baseline-command", commands[0], "--candidate-command", commands[1], env=bench.env,
                    expect=1)
    assert "no longer vectorised" in done.stdout
