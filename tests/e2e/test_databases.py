"""Databases as files: packed, piped, half written, and behind NVIDIA's closed reports."""

import gzip
import json
import os
import shlex
import shutil
import sqlite3

import pytest

DATABASES = ["nsys-sqlite", "nvprof-db", "rocpd", "rpd", "rocprof-db"]
NSYS_REPORT = b"NVIDIA Tegra Profiler Report 2025@1@1@1v0.\n"
NCU_REPORT = b"NVR\0\2\0\0\0"
NCU_PAGE = '"ID","Kernel Name","gpu__time_duration.sum"\n"","","ns"\n"0","k","2500"\n'


def table(report):
    return [(row["name"], row["calls"], row["total_ns"]) for row in report["kernels"]]


def with_stand_in(kerngate, name, script):
    """An environment whose PATH starts with a stand-in for one of NVIDIA's programs."""
    kerngate.write(f"bin/{name}", f'#!/bin/sh\necho "$@" > {kerngate.folder}/arguments\n{script}\n').chmod(0o755)
    (kerngate.folder / "tmp").mkdir()
    return {"PATH": f"{kerngate.folder}/bin:{os.environ['PATH']}", "TMPDIR": str(kerngate.folder / "tmp")}


@pytest.mark.parametrize("name", DATABASES)
def test_a_database_reads_alike_packed_piped_and_oddly_named(kerngate, samples, name):
    content = (samples / name / "sample.db").read_bytes()
    plain = kerngate.json("hotspots", kerngate.write("in/50% of #1?mode=rw.db", content))
    assert plain["format"] == name
    assert len(os.listdir(kerngate.folder / "in")) == 1
    assert table(kerngate.json("hotspots", kerngate.write("a.gz", gzip.compress(content)))) == table(plain)
    assert table(kerngate.json("hotspots", "-", stdin=content)) == table(plain)


@pytest.mark.parametrize("name", DATABASES)
def test_a_sample_database_is_what_its_sql_makes(samples, name):
    made = sqlite3.connect(":memory:")
    made.executescript((samples / name / "sample.sql").read_text())
    stored = sqlite3.connect(f"file:{samples / name}/sample.db?immutable=1", uri=True)
    assert list(stored.iterdump()) == list(made.iterdump())


@pytest.mark.parametrize("path", ["nsys-sqlite/sample.db", "nvprof-db/sample.db", "rocpd/sample.db",
                                  "rocprofv3-json/sample.json"])
def test_the_command_line_and_environment_are_not_kept(kerngate, samples, path):
    assert b"hunter2" in (samples / path).read_bytes()
    assert "hunter2" not in kerngate("hotspots", samples / path, "--kernel", "*", "--steps", "--json", "-").stdout


def test_one_run_gives_one_table_in_every_format(kerngate, samples):
    for kind in ("kernel", "copy", "api"):
        database, document = (kerngate.json("hotspots", samples / path, "--kind", kind)
                              for path in ("rocpd/sample.db", "rocprofv3-json/sample.json"))
        assert table(database) == table(document) != []


def test_rows_still_in_the_write_ahead_log_count(kerngate, samples):
    path = kerngate.write("live/a.db", (samples / "rocpd/sample.db").read_bytes())
    writer = sqlite3.connect(path)
    writer.executescript("PRAGMA journal_mode = WAL;"
                         "INSERT INTO rocpd_kernel_dispatch_a1 (kernel_id, start, end) VALUES (7, 9000, 9100)")
    left = {name: (path.parent / name).read_bytes() for name in ("a.db", "a.db-wal")}
    writer.close()
    for name, content in left.items():
        kerngate.write(f"killed/{name}", content)
    assert kerngate.json("hotspots", "killed/a.db")["total_ns"] == 1000
    assert {file.name: file.read_bytes() for file in (kerngate.folder / "killed").iterdir()} == left
    assert kerngate.json("hotspots", path)["total_ns"] == 1000
    assert os.listdir(path.parent) == ["a.db"]


def test_a_database_left_in_the_middle_of_a_write_is_refused(kerngate, samples):
    shutil.copy(samples / "rpd/sample.db", kerngate.folder / "a.rpd")
    kerngate.write("a.rpd-journal", bytes.fromhex("d9d505f920a163d7"))
    assert "middle of a write" in kerngate("hotspots", "a.rpd", expect=2).stderr


def test_a_nsys_report_is_exported(kerngate, samples):
    env = with_stand_in(kerngate, "nsys", f'grep -q Tegra "$6" && cp {samples}/nsys-sqlite/sample.db "$5"')
    report = kerngate.json("hotspots", kerngate.write("old.qdrep", NSYS_REPORT), env=env)
    assert table(report) == table(kerngate.json("hotspots", samples / "nsys-sqlite/sample.db"))
    arguments = (kerngate.folder / "arguments").read_text().split()
    assert arguments[:2] == ["export", "--type=sqlite"] and arguments[-1].endswith(".qdrep")
    assert not os.listdir(env["TMPDIR"])


def test_a_piped_ncu_report_is_exported(kerngate):
    env = with_stand_in(kerngate, "ncu", f"grep -q NVR \"$7\" && printf '{NCU_PAGE}'")
    assert table(kerngate.json("hotspots", "-", stdin=NCU_REPORT, env=env)) == [("k", 1, 2500)]
    assert not os.listdir(env["TMPDIR"])


@pytest.mark.parametrize("script, cause", [
    ("echo too new >&2; exit 3", "exit code 3: too new"),
    ("true", "wrote no export"),
    ('cp "$6" "$5"', "no table of kernels"),
    ('printf "SQLite format 3\\0" > "$5"', "cut off"),
])
def test_a_failed_export_names_the_report(kerngate, script, cause):
    kerngate.write("a.nsys-rep", NSYS_REPORT)
    env = with_stand_in(kerngate, "nsys", script)
    error = kerngate.json("hotspots", "a.nsys-rep", env=env, expect=2)["error"]
    assert error["file"] == "a.nsys-rep" and cause in error["message"]
    assert not os.listdir(env["TMPDIR"])


@pytest.mark.parametrize("name, content, command", [
    ("it's $here.nsys-rep", NSYS_REPORT,
     ["nsys", "export", "--type=sqlite", "--quiet=true", "--output", "it's $here.sqlite", "it's $here.nsys-rep"]),
    ("a.ncu-rep", NCU_REPORT,
     ["ncu", "--csv", "--page", "raw", "--print-units", "base", "--import", "a.ncu-rep", ">", "a.csv"]),
])
def test_without_the_program_the_error_gives_the_command(kerngate, name, content, command):
    kerngate.write(name, content)
    error = kerngate.json("hotspots", name, env={"PATH": str(kerngate.folder)}, expect=2)["error"]
    assert shlex.split(error["fix"].split(": ", 1)[1]) == command


def test_nvbench_from_before_2022(kerngate):
    figures = {"Number of Samples (Cold)": "10", "Average GPU Time (Cold)": "2e-06", "Average CPU Time (Cold)": "9e-06"}
    state = {"is_skipped": False, "summaries": {title: {"value": {"value": value}} for title, value in figures.items()}}
    document = {"devices": [], "benchmarks": [{"name": "copy", "states": {"Device=0 N=4": state}}]}
    report = kerngate.json("hotspots", kerngate.write("old.json", json.dumps(document)))
    assert [(row["name"], row["calls"], row["total_ns"]) for row in report["kernels"]] == [
        ("copy Device=0 N=4", 10, 20000)]
