"""bisect, on small histories. tests/unit/analysis/search_test.c has the trials under noise."""

import json
from pathlib import Path

import jsonschema
import pytest
from ref_fixtures import BUILD, RECORD, Project

SCHEMA = json.loads((Path(__file__).resolve().parents[2] / "config/bisect.schema.json").read_text())
BROKEN = '[ "$(cat broken 2>/dev/null)" != yes ] && ' + BUILD


@pytest.fixture
def project(kerngate):
    return Project(kerngate)


def bisect(project, *words, **options):
    done = project("bisect", *words, "--json", "-", **options)
    if done.returncode != 2:
        jsonschema.validate(json.loads(done.stdout), SCHEMA)
    return json.loads(done.stdout) | {"stderr": done.stderr}


@pytest.mark.parametrize("first_bad", [1, 6, 11])
def test_it_finds_the_commit_and_gives_its_report(project, first_bad):
    commits = [project.commit(1000 if number < first_bad else 1200) for number in range(12)]
    report = bisect(project, commits[0], "main")
    assert report["first_bad"] == commits[first_bad] and report["candidates"] == [commits[first_bad]]
    assert all(each["verdict"] == ("bad" if commits.index(each["commit"]) >= first_bad else "good")
               for each in report["tried"])
    row = report["check"]["workloads"][0]["kernels"][0]
    assert (row["name"], row["verdict"], round(row["change_percent"])) == ("gemm", "fail", 20)
    assert report["runs"] == len(project.lines("runs")) <= 24 and "commits left" in report["stderr"]


@pytest.mark.parametrize("build", ['cp time "$LOG/installed"', 'install time "$LOG/installed"'])
def test_a_build_that_installs_into_one_place_is_made_again_for_each_commit(project, build):
    commits = [project.commit(1000 if number < 3 else 1200) for number in range(6)]
    command = RECORD.replace("cat built", 'cat "$LOG/installed"')
    assert bisect(project, commits[0], "main", build=build, command=command)["first_bad"] == commits[3]


def test_the_summary_names_the_commit_and_a_second_search_measures_anew(project):
    commits = [project.commit(time) for time in (1000, 1000, 1200)]
    bisect(project, commits[0], "main")
    runs = len(project.lines("runs"))
    text = project("bisect", commits[0], "main").stdout
    assert f"{commits[2]} Change 3" in text and "FAIL" in text and len(project.lines("runs")) == 2 * runs


@pytest.mark.parametrize("last", [1010, 700])
def test_ends_that_do_not_differ_end_it(project, last):
    commits = [project.commit(time) for time in (1000, 2000, last)]
    report = bisect(project, commits[0], "main", expect=1)
    assert report["first_bad"] is None and "do not differ" in report["summary"] and len(report["tried"]) == 2


@pytest.mark.parametrize("run", [2, 9, 10, 11, 13])
def test_one_misleading_run_is_overcome(project, run):
    commits = [project.commit(1000 if number < 9 else 1200) for number in range(12)]
    swapped = f'$(($(wc -l < "$LOG/runs") == {run} ? 2200 - $(cat built) : $(cat built)))'
    command = RECORD.replace("$(cat built)", swapped)
    assert bisect(project, commits[0], "main", command=command)["first_bad"] == commits[9]


def test_commits_that_do_not_build_are_skipped(project):
    commits = [project.commit(1000 if number < 7 else 1200, broken="yes" if 3 <= number <= 5 else "no")
               for number in range(10)]
    report = bisect(project, commits[0], "main", build=BROKEN)
    assert report["first_bad"] == commits[7]
    assert {each["commit"] for each in report["tried"] if each["verdict"] == "skip"} & set(commits[3:6])


def test_a_step_among_skipped_commits_leaves_those(project):
    commits = [project.commit(1000 if number < 4 else 1200, broken="yes" if number in (3, 4) else "no")
               for number in range(8)]
    report = bisect(project, commits[0], "main", build=BROKEN, expect=1)
    assert report["first_bad"] is None and report["candidates"] == commits[3:6]


SUM = "echo $(($(cat time) + $(cat extra))) > built"


def test_it_follows_a_merge_into_a_branch_that_left_before_an_optimisation(project):
    project.commit(2000, extra=0)
    project.git("checkout", "-b", "topic")
    branch = [project.commit(extra=extra) for extra in (0, 0, 400, 400)]
    project.git("checkout", "main")
    good = project.commit(1000)
    project.commit()
    project.git("merge", "topic")
    project.commit()
    assert bisect(project, good, "main", build=SUM)["first_bad"] == branch[2]


def test_a_merge_is_at_fault_when_neither_side_is_slow_alone(project):
    good = project.commit(1000)
    project.git("checkout", "-b", "topic")
    project.commit(left="")
    project.git("checkout", "main")
    project.commit(right="")
    project.git("merge", "topic")
    merge = project.git("rev-parse", "HEAD")
    project.commit()
    build = BUILD + "; [ ! -e left -o ! -e right ] || echo 1300 > built"
    assert bisect(project, good, "main", build=build)["first_bad"] == merge


def test_it_follows_the_kernel_that_is_named_and_through_a_rename(project):
    command = 'printf "name,duration_us\\ngemm,$(cat built)\\n$(cat name),$(cat other)\\ncopy_in,300\\n" > {out}'
    commits = [project.commit(time, other=other, name=name) for time, other, name in [
        (1000, 400, "scale<4>"), (2000, 400, "scale<4>"), (2000, 400, "scale<8>"), (2000, 600, "scale<8>"),
        (2000, 600, "scale<8>")]]
    assert bisect(project, commits[0], "main", command=command)["first_bad"] == commits[1]
    assert bisect(project, commits[0], "main", "--kernel", "scale*", command=command)["first_bad"] == commits[3]


@pytest.mark.parametrize("columns, row", [("tokens_per_second", "$((2000000 / $(cat built)))"),
                                          ("time_us,tokens_per_second", "700,$((2000000 / $(cat built)))")])
def test_it_finds_where_a_throughput_fell(project, columns, row):
    commits = [project.commit(1000 if number < 2 else 1300) for number in range(5)]
    command = f'printf "benchmark,{columns}\\ndecode,{row}\\n" > {{out}}'
    report = bisect(project, commits[0], "main", command=command)
    assert report["first_bad"] == commits[2] and round(report["change_percent"]) == -23


def test_it_finds_the_commit_that_added_a_kernel(project):
    commits = [project.commit(1000, added="spill,500" * (number >= 2)) for number in range(5)]
    assert bisect(project, commits[0], "main", command=RECORD + "; cat added >> {out}")["first_bad"] == commits[2]


def test_it_resumes_after_an_interrupt(project):
    commits = [project.commit(1000 if number < 5 else 1200) for number in range(12)]
    whole = bisect(project, commits[0], "main")["runs"]
    command = RECORD + f'; [ $(wc -l < "$LOG/runs") != {whole + 11} ] || {{ kill $PPID; sleep 100; }}'
    assert "interrupted" in bisect(project, commits[0], "main", command=command, expect=2)["stderr"]
    assert bisect(project, commits[0], "main", command=command)["first_bad"] == commits[5]
    assert len(project.lines("runs")) == 2 * whole + 1


@pytest.mark.parametrize("words, options, message", [
    (["nowhere", "main"], {}, "unknown ref 'nowhere'"),
    (["main", "main~1"], {}, "main is newer than main~1"),
    (["main", "HEAD"], {}, "the same commit"),
    (["main~1"], {}, "two refs"),
    (["main~1", "main"], {"command": "true {out}"}, "the command wrote nothing at"),
    (["main~1", "main"], {"build": "false"}, "the build failed"),
    (["main~1", "main", "--kernel", "gem"], {}, "fits no kernel"),
])
def test_mistakes_are_named(project, words, options, message):
    project.commit(1000)
    project.commit(1200)
    assert message in bisect(project, *words, expect=2, **options)["error"]["message"]


def test_a_shallow_clone_is_named(project):
    good = [project.commit(1000) for _ in range(3)][0]
    project.git("tag", "good", good)
    project.git("clone", "--depth", "1", project.top.as_uri(), "../shallow")
    project.kerngate.folder = project.home / "shallow"
    assert "--unshallow" in bisect(project, good, "main", expect=2)["stderr"]
    project.git("-C", "../shallow", "fetch", "--depth", "1", "origin", "tag", "good")
    assert "shallow clone has no history" in bisect(project, "good", "main", expect=2)["stderr"]
