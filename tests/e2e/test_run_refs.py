"""run --baseline-ref. Every call also checks that no byte of the checkout or its repository has changed."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from ref_fixtures import BUILD, RECORD, Project


@pytest.fixture
def project(kerngate):
    return Project(kerngate)


RUN = ("run", "--max-runs", "4", "--json", "-", "--baseline-ref")


def change(done):
    return round(json.loads(done.stdout)["workloads"][0]["kernels"][0]["change_percent"])


def warnings(done):
    return [warning["code"] for warning in json.loads(done.stdout)["warnings"]]


def test_the_candidate_is_the_work_tree_or_a_ref(project):
    project.commit(1000)
    project.git("checkout", "-b", "topic")
    project.commit(1500)
    project.kerngate.write("time", "2000\n")  # in the second of the commit, and of the same size
    assert change(project(*RUN, "main", expect=1)) == 100
    assert change(project(*RUN, "main", "--candidate-ref", "topic", expect=1)) == 50
    assert "baseline-ahead" in warnings(project(*RUN, "topic", "--candidate-ref", "main"))
    assert "same-files" in warnings(project(*RUN, "topic", "--candidate-ref", "HEAD"))


def test_the_copy_has_new_files_but_neither_deleted_nor_ignored_ones(project):
    project.commit(1000, **{".gitignore": "*.o", "gone": ""})
    project(*RUN, "main", build=BUILD + '; ls > "$LOG/listed"')
    (project.top / "gone").unlink()
    for name in "new", "stale.o":
        project.kerngate.write(name, "")
    project(*RUN, "main", build=BUILD + '; ls > "$LOG/listed"')
    assert project.lines("listed") == ["built", "new", "note1", "time"]


def test_builds_are_kept_and_only_changed_files_get_a_new_date(project):
    project.commit(1000, Makefile='built: time\n\tcat time >> "$$LOG/builds"; cp time built')
    project.kerngate.write("time", "1001\n")
    build = 'echo >> "$LOG/makes"; make'
    project(*RUN, "main", build=build)
    assert "built already" in project(*RUN, "main", build=build).stderr and len(project.lines("makes")) == 2
    project.kerngate.write("README", "")
    project(*RUN, "main", build=build)
    project.kerngate.write("time", "1002\n")
    project(*RUN, "main", build=build)
    assert project.lines("builds") == ["1001", "1000", "1002"] and len(project.lines("makes")) == 4
    project(*RUN, "main", build=build + " CFLAGS=-O3")
    assert project.lines("builds")[3:] == ["1002", "1000"]


def test_a_subfolder_and_submodules_and_tags_are_there(project):
    project.commit(1000)
    project.git("clone", ".", "../library")
    project.git("submodule", "add", str(project.home / "library"), "app/lib")
    project.commit()
    project.git("tag", "v1")
    project.kerngate.write("app/lib/time", "1300\n")
    project.kerngate.folder = project.top / "app"
    assert change(project(*RUN, "v1", build='git describe --tags >> "$LOG/tags"; cp lib/time built', expect=1)) == 30
    assert project.lines("tags") == ["v1", "v1"]


def test_a_build_that_uses_git_from_a_hook_cannot_reach_the_checkout(project):
    project.commit(1000)
    project.kerngate.write("time", "1500\n")
    hook = {"GIT_DIR": str(project.top / ".git"), "GIT_WORK_TREE": str(project.top), "GIT_INDEX_FILE": ".git/index"}
    project(*RUN, "main", build=BUILD + " && git reset --hard && git tag -f mine", env=hook, expect=1)


def test_an_interrupted_build_is_made_again(project):
    project.commit(1000)
    project.kerngate.write("time", "1500\n")
    before, build = project.files(), '[ -e "$LOG/started" ] || { touch "$LOG/started"; sleep 100; }; ' + BUILD
    with subprocess.Popen([project.kerngate.program, *RUN, "main", "--build", build, "--command", RECORD],
                          cwd=project.top, env=os.environ | project.env, stdout=subprocess.DEVNULL) as process:
        while not (project.home / "started").exists() and process.poll() is None:
            time.sleep(0.02)
        assert "another kerngate" in project(*RUN, "main", expect=2).stderr
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=20) == 2 and project.files() == before
    assert change(project(*RUN, "main", build=build, expect=1)) == 50


@pytest.mark.parametrize("ref, options, words", [
    ("mian", {}, "unknown ref 'mian'"),
    ("main:time", {}, "unknown ref"),
    ("main", {"build": "echo no compiler; false"}, "exit code 1 for the work tree; its output ends: no compiler"),
    ("main", {"command": "true {out}"}, "wrote nothing"),
    ("main", {"command": "true"}, "--command has no {out}"),
])
def test_mistakes_are_named(project, ref, options, words):
    project.commit(1000)
    assert words in project(*RUN, ref, expect=2, **options).stderr


def test_a_failed_build_names_its_whole_output(project):
    project.commit(1000)
    said = project(*RUN, "main", build="echo the cause >&2; seq 9999; false", expect=2).stderr
    assert "the cause" not in said and Path(said.split("output, in ")[1].strip()).read_text().startswith("the cause")


def test_a_shallow_clone_and_no_repository_are_named(project):
    project.commit(1000)
    project.commit(1000)
    project.git("clone", "--depth", "1", project.top.as_uri(), "../shallow")
    project.kerngate.folder = project.home / "shallow"
    assert "git fetch --unshallow" in project(*RUN, "HEAD~1", expect=2).stderr
    project(*RUN, "HEAD")
    project.kerngate.folder = project.home / "cache"
    assert "need a git checkout" in project(*RUN, "HEAD", expect=2).stderr


INSTALLED = RECORD.replace("cat built", 'cat "$LOG/installed"')


@pytest.mark.parametrize("build, command", [
    ('cp time "$LOG/installed"', INSTALLED),
    ('cp time built && cp built "$LOG/installed"', INSTALLED),
    ('cp time built && ln -sf "$PWD/built" "$LOG/installed"', INSTALLED),
    ('cp time "$LOG/installed"', "echo >> cache; cat cache; " + INSTALLED),
    ("make", INSTALLED),
    ("touch bench && make install", "cat bench; " + INSTALLED),
], ids=["copied", "built first", "editable", "beside a cache", "only when newer", "a library"])
def test_builds_that_install_into_one_place_are_each_measured(project, build, command):
    project.commit(1000, Makefile="install: $(LOG)/installed\n$(LOG)/installed: time\n\tcp time $@")
    project.kerngate.write("time", "1500\n")
    for _ in "first", "with the builds kept":
        done = project(*RUN, "main", build=build, command=command, expect=1)
        assert change(done) == 50 and "built again before its turn" in done.stderr


def test_a_command_that_uses_the_checkouts_own_build_is_refused(project):
    project.commit(1000, **{".gitignore": "built"})
    for name in "time", "built":
        project.kerngate.write(name, "1500\n")
    command = RECORD.replace("cat built", f"cat '{project.top}/built'")
    assert "uses built from your own checkout" in project(*RUN, "main", command=command, expect=2).stderr


@pytest.mark.parametrize("root, sources", [(".", "."), (".", "src"), ("python", "python")])
def test_python_imports_each_sides_own_sources(project, root, sources):
    bench = 'import sys, speed; open(sys.argv[1], "w").write(f"name,duration_us\\ngemm,{speed.US}\\nscale,400\\n")'
    project.commit(**{f"{root}/pyproject.toml": "", f"{sources}/speed.py": "US = 1000", "bench/run.py": bench})
    project.kerngate.write(f"{sources}/speed.py", "US = 1500")
    installed = project.env | {"PYTHONPATH": str(project.top / sources)}
    done = project.kerngate(*RUN, "main", "--command", f"{sys.executable} bench/run.py {{out}}", env=installed,
                            expect=1)
    assert change(done) == 50
