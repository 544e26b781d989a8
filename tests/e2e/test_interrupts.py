"""A signal ends any command at once, whatever it is waiting for, and leaves no temporary file."""

import json
import os
import signal
import subprocess
import time

import pytest


def interrupt(kerngate, arguments, is_waiting, stdin=b"", env=None):
    tmp = kerngate.folder / "tmp"
    tmp.mkdir()
    with subprocess.Popen([kerngate.program, *arguments], cwd=kerngate.folder, stdin=subprocess.PIPE,
                          env=os.environ | {"TMPDIR": str(tmp)} | (env or {}), stderr=subprocess.PIPE) as process:
        process.stdin.write(stdin)
        process.stdin.flush()
        while not is_waiting(tmp):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=20) == 2 and b"interrupted by SIGTERM" in process.stderr.read()
    assert not list(tmp.iterdir())


def test_the_copy_of_a_piped_database_goes(kerngate, samples):
    database = (samples / "nsys-sqlite/sample.db").read_bytes()
    interrupt(kerngate, ["hotspots", "-"], lambda tmp: list(tmp.glob("*/input")), stdin=database + bytes(8 << 20))


@pytest.mark.parametrize("on_term", ["-", "''"])
def test_a_converter_is_stopped_and_its_folder_goes(kerngate, on_term):
    kerngate.write("app.nsys-rep", b"NVIDIA Tegra Profiler Report" + bytes(200))
    script = f"#!/bin/sh\ntrap {on_term} TERM; echo $$ > part; mv part pid; exec sleep 100\n"
    kerngate.write("bin/nsys", script).chmod(0o755)
    pid = kerngate.folder / "pid"
    interrupt(kerngate, ["hotspots", "app.nsys-rep"], lambda tmp: pid.exists(),
              env={"PATH": f"{kerngate.folder}/bin:{os.environ['PATH']}"})
    for _ in range(200):
        if not os.path.exists(f"/proc/{int(pid.read_text())}/exe"):
            return
        time.sleep(0.05)
    pytest.fail("the converter is still running")


def test_the_reports_say_so(kerngate):
    kerngate.write("report.json", '{"verdict": "pass"}')
    command = "touch started; mkfifo {out}; echo > {out}"
    interrupt(kerngate, ["run", "--baseline-command", command, "--candidate-command", command, "--json", "report.json"],
              lambda tmp: (kerngate.folder / "started").exists())
    report = json.loads((kerngate.folder / "report.json").read_text())
    assert report["verdict"] == "error" and "interrupted" in report["error"]["message"]


def test_a_mapped_file_that_shrinks_is_refused(kerngate):
    event = b'{"ph":"X","cat":"kernel","name":"k","ts":1,"dur":1}'
    for _ in range(20):  # the program may finish before it is seen at work
        trace = kerngate.write("trace.json", b'{"traceEvents":[' + b",".join([event] * 600_000) + b"]}")
        with subprocess.Popen([kerngate.program, "hotspots", trace, "--threads", "1"], stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True) as process:
            with open(f"/proc/{process.pid}/maps") as maps:
                while "trace.json" not in maps.read() and process.poll() is None:
                    maps.seek(0)
            os.truncate(trace, 0)
            message = process.communicate(timeout=20)[1]
        if "its disk failed" in message:
            break
    assert process.returncode == 2 and "trace.json" in message and "it shrank, or its disk failed" in message
