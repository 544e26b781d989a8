"""No command loses an input or reads its own report, and no failed run leaves a green result."""

import json
import os
import resource
import signal
import subprocess

import pytest
from forge_fixtures import generated_trace

pytest_plugins = ["forge_fixtures"]
TABLE = "name,duration_ns\n" + "".join(f"gemm,{1000 + n}\n" for n in range(40))


def start(kerngate, *words, env=None, **options):
    return subprocess.Popen([kerngate.program, *words], cwd=kerngate.folder, stdout=subprocess.DEVNULL,
                            env={"PATH": os.environ["PATH"]} | (env or {}), **options)


def fill_the_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.glob("**/*") if path.is_file()}


@pytest.mark.parametrize("flags", [
    ["--traces", "kerngate-out/snapshot/t.json"], ["--traces", "link.json"], ["--traces", "kerngate-out/snapshot"],
    ["--traces", "kerngate-out"], ["--traces", "."], ["--policy", "listing.yml"], ["--tracs", "kerngate-out/snapshot"],
    ["--traces", "trace.json", "--policy", "kerngate-out/snapshot/p.yml"],
    ["--traces", "trace.json", "--", "--history", "kerngate-out/snapshot/baseline.kgs"]])
def test_gate_keeps_its_inputs_and_the_stored_snapshot(workflow, kerngate, flags):
    workflow.store("tip")
    (kerngate.folder / "link.json").symlink_to(kerngate.write("kerngate-out/snapshot/t.json", generated_trace()))
    kerngate.write("kerngate-out/snapshot/p.yml", "version: 1")
    kerngate.write("listing.yml", "workloads: [{name: a, candidate: kerngate-out/snapshot/t.*}]")
    before = files_in(workflow.out / "snapshot")
    kerngate("gate", *flags, env=workflow.on_main(), expect=2)
    assert files_in(workflow.out / "snapshot") == before and workflow.verdict() == "error"


def test_baseline_keeps_its_inputs(github, kerngate):
    kerngate.write("base/.commit", "of an earlier call")
    policy, job = kerngate.write("base/p.yml", "version: 1"), github.job(kerngate.folder)
    for flags in (["--notes", "base/p.yml"], ["--artifact", "a", "--output-dir", "base", "--if-missing", "warn"]):
        assert "is an input" in kerngate("baseline", "--policy", "base/p.yml", *flags, env=job, expect=2).stderr
    assert policy.read_text() == "version: 1"


@pytest.mark.parametrize("words, file", [
    (["snapshot", "new", "--output"], "old.kgs"), (["hotspots", "new", "--csv"], "notes.csv"),
    (["check", "new", "new", "--json"], "notes.csv"), (["check", "--policy", "p.yml", "--json"], "notes.csv")])
def test_a_file_of_an_input_folder_is_never_overwritten(kerngate, words, file):
    kerngate.write("new/run.csv", TABLE)
    kerngate("snapshot", "new/run.csv", "--output", "new/old.kgs")
    kerngate.write("new/notes.csv", "a,b\n1,2\n")
    kerngate.write("p.yml", "workloads: [{name: a, baseline: new, candidate: new}]")
    before = files_in(kerngate.folder)
    assert "would be overwritten" in kerngate(*words, f"new/{file}", expect=2).stderr
    assert files_in(kerngate.folder) == before


def test_popcorn_keeps_its_input(kerngate):
    trace = kerngate.write("trace.md", generated_trace())
    said = kerngate("popcorn", "trace.md", "-c", "kernel", "-ot", "md", "-o", "trace", expect=2).stderr
    assert "is an input" in said and trace.read_text() == generated_trace()


@pytest.mark.parametrize("command, formats", [
    ("check", "markdown json csv xlsx junit html metrics"), ("diff", "markdown json csv xlsx"),
    ("hotspots", "markdown json csv xlsx")])
def test_reports_beside_the_traces_are_not_runs(kerngate, command, formats):
    for side in ("old", "new"):
        kerngate.write(f"{side}/run.csv", TABLE)
    words = [command, *(["new"] if command == "hotspots" else ["old", "new"])]
    words += [word for name in formats.split() for word in (f"--{name}", f"new/report.{name}")]
    for _ in range(2):
        kerngate(*words)
        assert kerngate.json("check", "old", "new")["workloads"][0]["inputs"]["candidate"]["runs"] == 1
    for name in set(formats.split()) - {"xlsx"}:
        assert "own reports" in kerngate("check", "old", f"new/report.{name}", expect=2).stderr


@pytest.mark.parametrize("words", [
    "inspect BUILD", "diff BUILD BUILD", "check BUILD BUILD", "diff SUITE SUITE", "hotspots SUITE", "trend STEP",
    "trend STEP --check", "trend 0.csv 1.csv", "annotate LISTING LISTING"])
def test_every_commands_reports_are_known_as_such(kerngate, root, samples, words):
    for number in range(12):
        kerngate.write(f"{number}.csv", f"name,duration_ns\ngemm,{100000 * (1 + number // 6) + number % 5}\n")
    paths = {"BUILD": [root / "examples/compiled/baseline.fatbin"], "SUITE": [samples / "google-benchmark/sample.json"],
             "STEP": [f"{number}.csv" for number in range(12)], "LISTING": [samples / "perf/annotate-scalar.txt"]}
    kerngate(*[path for word in words.split() for path in paths.get(word, [word])],
             "--markdown", "r.md", "--json", "r.json", "--csv", "r.csv", expect=None)
    assert "error" not in json.loads((kerngate.folder / "r.json").read_text()).values()
    for name in ("r.md", "r.json", "r.csv"):
        assert "own reports" in kerngate("hotspots", name, expect=2).stderr


def test_a_report_that_a_glob_names_does_not_stay_green(kerngate):
    kerngate.write("run.csv", TABLE)
    kerngate("check", "run.csv", "run.csv", "--markdown", "s.md")
    kerngate("check", "--baseline", "run.csv", "--candidate", "run.csv", "s.md", "--markdown", "s.md", expect=2)
    assert "ERROR" in (kerngate.folder / "s.md").read_text()


@pytest.fixture
def green(kerngate):
    kerngate.write("run.csv", TABLE)
    reports = ["--junit", "junit.xml", "--markdown", "summary.md"]
    kerngate("check", "run.csv", "run.csv", *reports)
    assert "PASS" in (kerngate.folder / "summary.md").read_text()
    return reports


def test_a_full_disk_leaves_no_green_report(kerngate, green):
    assert start(kerngate, "check", "run.csv", "run.csv", *green, preexec_fn=fill_the_disk,
                 stderr=subprocess.DEVNULL).wait() == 2
    assert [(kerngate.folder / name).read_text() for name in green[1::2]] == ["", ""]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_green_report(kerngate, green, how):
    os.mkfifo(kerngate.folder / "pipe")
    process = start(kerngate, "check", "run.csv", "pipe", *green)
    with open(kerngate.folder / "pipe", "w"):
        process.send_signal(how)
        assert process.wait()
    assert "ERROR" in (kerngate.folder / "summary.md").read_text()
    assert "<error" in (kerngate.folder / "junit.xml").read_text()


@pytest.fixture
def passed(pipeline):
    pipeline.store("tip")
    pipeline.check(100, "--", "--csv", "rows.csv")
    assert "PASS" in pipeline.comment()
    return pipeline


def assert_nothing_is_green(pipeline):
    assert "PASS" not in pipeline.comment() and pipeline.verdict() != "pass"
    assert "gemm" not in (pipeline.kerngate.folder / "rows.csv").read_text()
    assert not [path for path, content in files_in(pipeline.out / "report").items() if b"gemm" in content]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_nothing_green_of_a_gate(passed, kerngate, how):
    os.mkfifo(kerngate.folder / "pipe")
    process = start(kerngate, "gate", "--command", "cat pipe > {out}", "--", "--csv", "rows.csv",
                    env=passed.forge.job(kerngate.folder, TMPDIR=str(kerngate.folder)))
    with open(kerngate.folder / "pipe", "w"):
        process.send_signal(how)
        assert process.wait()
    assert_nothing_is_green(passed)


def test_a_full_disk_leaves_nothing_green_of_a_gate(passed, kerngate):
    assert start(kerngate, "gate", "--traces", "trace.json", "--", "--csv", "rows.csv", preexec_fn=fill_the_disk,
                 env=passed.forge.job(kerngate.folder), stderr=subprocess.DEVNULL).wait() == 2
    assert_nothing_is_green(passed)


@pytest.mark.parametrize("flags", [["--mode", "chek"], ["--command", "x"], ["--policy", "typo.yml"]])
def test_bad_usage_leaves_nothing_green_of_a_gate(passed, flags):
    passed.check(100, *flags, "--", "--csv", "rows.csv", expect=2)
    assert_nothing_is_green(passed)


@pytest.mark.parametrize("flags", [["--markdown", "missing.md"], ["--markdwn", "s.md"], []])
def test_a_comment_that_fails_withdraws_the_last_one(passed, kerngate, flags):
    job = passed.forge.job(kerngate.folder)
    kerngate("comment", *flags, "--id", "mistyped", env=job, expect=2)
    kerngate("comment", *flags, "--dry-run", env=job, expect=2)
    assert "PASS" in passed.comment()
    kerngate("comment", *flags, env=job, expect=2)
    assert "cannot judge" in passed.comment()
