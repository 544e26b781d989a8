import csv
import json
import re

import jsonschema
import pytest
from trend_runs import (benchmarks, commit_daily, noisy, rows_of, snapshot_history, steps_of, traces, with_header,
                        write_history)
from verdict_runs import gate


def slower_from(start, factor=1.2, name="gemm"):
    return lambda at: {name: factor if at >= start else 1}


def judge(kerngate, runs, *words, policy="", expect=0):
    kerngate.write(".kerngate.yml", f"{{version: 1, {policy}}}")
    return kerngate.json("trend", write_history(kerngate, runs), "--check", *words, expect=expect)


def test_a_step_has_its_commit_its_size_and_the_causes_of_check(kerngate, root):
    def spill(at, run):
        return [(name, time, step, {"registers per thread": 64 if at >= 10 and name == "gemm" else 32})
                for name, time, step in run]

    runs, commits = traces(16, slower_from(10), spill), commit_daily(kerngate, 16)
    history = snapshot_history(kerngate, runs, commits)
    report = kerngate.json("trend", history)
    jsonschema.validate(report, json.loads((root / "config/trend.schema.json").read_text()))
    assert [run["commit"] for run in report["runs"]] == commits != sorted(commits)
    assert report["runs"][2]["date"] == "2027-03-03T12:00:00Z"
    rows = rows_of(report)
    [step] = rows.pop("gemm")["steps"]
    assert (step["index"], step["provisional"], step["source"]) == (10, False, "code")
    assert step["change_percent"] == pytest.approx(20, abs=1)
    assert step["causes"] == gate(kerngate, tuple(runs[7:10]), tuple(runs[10:13])).row("gemm")["causes"]
    assert not any(row["steps"] or row["creep"] for row in rows.values())
    assert steps_of(report["workloads"][0]["total"], "index") == steps_of(report["workloads"][0]["step"], "index")

    done = kerngate("trend", history, "--check", "--markdown", "t.md", "--csv", "t.csv", expect=1)
    assert re.match(rf"FAIL: gemm stepped \+\d\d\.\d% at {commits[10][:10]}", done.stdout)
    for text in done.stdout, (kerngate.folder / "t.md").read_text():
        assert "11 March 2027" in text and "registers" in text
    line = next(csv.DictReader((kerngate.folder / "t.csv").open()))
    assert (line["name"], line["commit"], line["standing"]) == ("gemm", commits[10], "fails")


def test_ten_merges_of_two_percent_fail_as_creep(kerngate):
    runs = traces(24, lambda at: {"norm": 1.02 ** min(max(at - 10, 0), 10)})
    row = rows_of(judge(kerngate, runs, expect=1))["norm"]
    [creep] = row["creep"]
    assert creep["change_percent"] == pytest.approx(21.9, abs=1) and creep["standing"] == "fails"
    assert abs(creep["from"] - 10) <= 1 and abs(creep["to"] - 20) <= 1
    assert {step["standing"] for step in row["steps"]} <= {"small"}
    judge(kerngate, runs, policy="limits: {creep: 25%}")
    judge(kerngate, runs, policy="limits: {creep: off}")


@pytest.mark.parametrize("levels, words, standing", [
    ([100] * 20 + [120] * 4, [], "fails"),
    ([100] * 21 + [120] * 3, [], "provisional"),
    ([100] * 23 + [120], [], "provisional"),
    ([100] * 10 + [120] * 21, [], "old"),
    ([100] * 10 + [120] * 21, ["--recent", "21"], "fails"),
    ([100] * 10 + [120] * 6 + [100] * 6, [], "undone"),
    ([100] * 10 + [120] * 6 + [None] * 6, [], "undone"),
    ([100] * 10 + [120] * 6 + [112] * 6, [], "fails"),
    ([100] * 10 + [104.5] * 10, [], "small"),
    ([100] * 10 + [80] * 10, [], "better"),
])
def test_only_a_recent_lasting_slowdown_fails(kerngate, levels, words, standing):
    runs = benchmarks({"sort": noisy(levels), **{f"other{n}": noisy([50] * len(levels), seed=n + 1) for n in range(5)}})
    report = judge(kerngate, runs, *words, expect=int(standing == "fails"))
    first = next(at for at, level in enumerate(levels) if level != 100)
    assert steps_of(rows_of(report)["sort"], "index", "standing")[0] == (first, standing)
    kerngate("trend", "history")


def test_a_busy_week_is_recent(kerngate):
    runs = benchmarks({"sort": noisy([100] * 5 + [120] * 22)})
    kerngate("trend", snapshot_history(kerngate, runs, commit_daily(kerngate, 27, hours=1)), "--check", expect=1)


@pytest.mark.parametrize("policy, standing", [
    ("rules: [{match: gemm, limit: 22%}], limits: {total: off, step: off}", "small"),
    ("rules: [{match: gemm, ignore: true}], limits: {step: off}", "not-judged"),
    ("waivers: [{match: gemm, up_to: 25%, reason: accuracy}]", "waived"),
    ("waivers: [{match: gemm, up_to: 25%, from: 1ns, to: 2ns, reason: earlier}]", "fails"),
    ("waivers: [{match: gemm, up_to: 10%, reason: accuracy}]", "fails"),
    ("waivers: [{match: gemm, up_to: 25%, reason: accuracy, until: 2020-01-01}]", "fails"),
    ("limits: {floor: 1ms}", "small"),
])
def test_the_policy_applies(kerngate, policy, standing):
    report = judge(kerngate, traces(12, slower_from(6)), policy=policy, expect=int(standing == "fails"))
    assert steps_of(rows_of(report)["gemm"], "standing") == [(standing,)]


def test_a_row_is_followed_through_a_rename_and_a_swap(kerngate):
    def rename(at, run):
        name = "gemm_kernel<128>" if at < 5 else "gemm_kernel<128, false>" if at < 10 else "cutlass_tile_64"
        return [(name if old == "gemm" else old, *rest) for old, *rest in run]

    rows = rows_of(judge(kerngate, traces(16, slower_from(10), rename), expect=1))
    row = rows["cutlass_tile_64"]
    assert len(rows) == 6 and len(row["raw_names"]) == 3 and steps_of(row, "index") == [(10,)]
    assert "gemm_kernel" in row["steps"][0]["causes"][0]["message"]


def test_captures_of_any_length_are_one_level(kerngate):
    def lengthen(at, run):
        run = run[:12] + [("checkpoint", 300, 1)] + run[12:]
        return run + [(name, time, step + 6) for name, time, step in run] * (at >= 6)

    assert not any(row["steps"] for row in rows_of(judge(kerngate, traces(12, edit=lengthen))).values())


SETUPS = {
    "machine": lambda trace, new: trace.replace("NVIDIA A100", "NVIDIA L4") if new else trace,
    "driver": lambda trace, new: with_header(trace, cuda_driver_version=12080 if new else 12040),
    "profiler": lambda trace, new: with_header(trace, cupti_version=26 if new else 22),
}


@pytest.mark.parametrize("part", SETUPS)
def test_a_change_of_setup_is_told_from_one_of_code(kerngate, part):
    runs = [SETUPS[part](run, at >= 8) for at, run in enumerate(traces(20, slower_from(8, 1.3, "every")))]
    for row in rows_of(judge(kerngate, runs)).values():
        assert steps_of(row, "index", "source", "standing") == [(8, part, "not-code")] and not row["creep"]
    assert re.search(rf"At history/run8.json, the {part} changed from .+ to .+: \d rows",
                     " ".join(kerngate("trend", "history").stdout.split()))
    runs = [SETUPS[part](run, at >= 8) for at, run in enumerate(traces(20, slower_from(9)))]
    assert steps_of(rows_of(judge(kerngate, runs, expect=1))["gemm"], "index", "source") == [(9, "code")]


def test_machines_that_take_turns_excuse_nothing(kerngate):
    runs = [SETUPS["machine"](run, at % 2) for at, run in enumerate(traces(20, slower_from(10)))]
    assert steps_of(rows_of(judge(kerngate, runs, expect=1))["gemm"], "index", "source") == [(10, "code")]


def test_a_slowdown_of_everything_on_one_machine_fails(kerngate):
    rows = rows_of(judge(kerngate, traces(24, slower_from(15, 1.1, "every")), expect=1))
    assert all(steps_of(row, "index", "standing") == [(15, "fails")] for row in rows.values())


def test_one_jobs_repeats_are_one_point(kerngate):
    runs = benchmarks({"sort": noisy([100] * 40 + [130] * 5)})
    jobs = [write_history(kerngate, runs[at:at + 5], f"jobs/{at}") for at in range(0, 45, 5)]
    for paths in jobs, ["jobs"]:
        report = kerngate.json("trend", *paths, "--check")
        assert [run["repeats"] for run in report["runs"]] == [5] * 9
        assert steps_of(rows_of(report)["sort"], "index", "provisional") == [(8, True)]


def test_workloads_are_stored_snapshots_or_names(kerngate):
    commits = commit_daily(kerngate, 10)
    for name, last in ("a%20b", 120), ("decode", 100):
        runs = benchmarks({"sort": noisy([100] * 5 + [last] * 5)})
        snapshot_history(kerngate, runs, commits, lambda commit: f"history/{commit}/workload-{name}.kgs")
        for at, text in enumerate(runs):
            kerngate.write(f"plain/{at}/{name[0]}.json", text)
    report = kerngate.json("trend", "plain", "--pair-by-name")
    assert [(each["name"], each["verdict"]) for each in report["workloads"]] == [("a", "fail"), ("d", "pass")]
    kerngate.write(".kerngate.yml",
                   "{version: 1, workloads: [{name: a b, candidate: x, limits: {kernel: 30%, total: 30%}}]}")
    report = kerngate.json("trend", "history", "--check")
    assert [(each["name"], len(each["runs"])) for each in report["workloads"]] == [("a b", 10), ("decode", 10)]


def test_too_few_runs_are_no_pass(kerngate):
    runs = benchmarks({"sort": [100, 100, 200]})
    assert judge(kerngate, runs)["verdict"] == "inconclusive"
    assert kerngate("trend", "history", "--check").stdout.startswith("INCONCLUSIVE: 3 runs are too few")
    judge(kerngate, runs, policy="inconclusive: fail", expect=3)


@pytest.mark.parametrize("newest, cause", [
    ("", "empty"), (traces(1)[0][:-900], "cut off"), ("main;sort 100\nmain;hash 50\n", "sampled"), (None, "one run")],
    ids=["empty", "cut", "unlike", "alone"])
def test_what_cannot_be_followed_is_an_error(kerngate, newest, cause):
    history = write_history(kerngate, traces(1) if newest is None else traces(8) + [newest])
    done = kerngate("trend", history, "--json", "t.json", "--html", "t.html", expect=2)
    assert cause in done.stderr and "history" in done.stderr
    assert json.loads((kerngate.folder / "t.json").read_text())["verdict"] == "error"


@pytest.mark.parametrize("words, env, page", [
    (["--repository", "https://bot:secret@example.org/a/b.git"], {}, "https://example.org/a/b"),
    (["--repository", "git@example.org:a/b.git"], {}, "https://example.org/a/b"),
    (["--repository", "ssh://git@example.org:2222/a/b/c"], {}, "https://example.org/a/b/c"),
    ([], {"GITHUB_SERVER_URL": "http://example.org:3000", "GITHUB_REPOSITORY": "a/b"}, "http://example.org:3000/a/b"),
    ([], {"CI_PROJECT_URL": "https://example.org/a/b"}, "https://example.org/a/b"),
    ([], {"CI_PROJECT_URL": "javascript:alert(1)"}, None),
    ([], {}, None),
])
def test_commits_link_to_the_forge_without_credentials(kerngate, words, env, page):
    commits = commit_daily(kerngate, 7)
    history = snapshot_history(kerngate, benchmarks({"sort": [100] * 3 + [150] * 4}), commits)
    html = kerngate("trend", history, "--html", "-", *words, env=env).stdout
    assert re.findall(r'<a href="([^#"]+)"', html) == ([f"{page}/commit/{commits[3]}"] if page else [])
    assert "secret" not in html


def test_compiled_kernels_have_exact_steps(kerngate, root):
    builds = [root / f"tests/builds/cuda-{name}.fatbin" for name in ("base", "moved", "spill")]
    report = kerngate.json("trend", *builds, "--check", expect=1)
    jsonschema.validate(report, json.loads((root / "config/trend.schema.json").read_text()))
    [scratch] = [metric for metric in report["workloads"][0]["further_metrics"] if metric["metric"] == "scratch"]
    steps = [step for row in scratch["kernels"] for step in row["steps"]]
    assert {(step["index"], step["before"], step["provisional"], step["standing"]) for step in steps} == {
        (2, 0, False, "fails")}
    assert kerngate.json("trend", *builds, builds[0], "--check")["verdict"] == "pass"


def test_a_rate_is_worse_when_it_falls(kerngate):
    for at, rate in enumerate(noisy([900] * 5 + [600] * 5)):
        kerngate.write(f"history/{at}.csv", f"benchmark,time_us,tokens_per_second\ndecode,7,{rate}\n")
    metrics = kerngate.json("trend", "history", "--check", expect=1)["workloads"][0]["further_metrics"]
    assert [(metric["better"], steps_of(metric["kernels"][0], "index", "standing")) for metric in metrics] == [
        ("higher", [(5, "fails")])]


def test_a_long_history_is_folded_and_keeps_its_levels(kerngate):
    def capture(at, run):
        """Of any length, with a slow first step, and now and then a stall or a last step that is cut off."""
        run = [(name, time, step + 6 * more) for more in range(1 + at % 3) for name, time, step in run]
        run = [(name, time * (3 if step == 0 else 1), step) for name, time, step in run]
        run[-6] = (run[-6][0], run[-6][1] * (9 if at % 7 == 0 else 1), run[-6][2])
        return run + [("gemm", 900, run[-1][2] + 1)] * (at % 5 == 0)

    rows = rows_of(judge(kerngate, traces(130, slower_from(120, 1.1), capture), expect=1))
    assert {name: steps_of(row, "index") for name, row in rows.items() if row["steps"]} == {"gemm": [(120,)]}
    assert rows["gemm"]["steps"][0]["before"] == pytest.approx(900e3, rel=0.005)
    assert max(row["noise_percent"] for row in rows.values()) < 0.5


def test_nothing_judged_is_no_pass(kerngate):
    policy = "rules: [{match: '*', ignore: true}], limits: {step: off}"
    assert judge(kerngate, traces(8), policy=policy)["verdict"] == "inconclusive"


def test_hundreds_of_noisy_rows_do_not_fail_by_chance(kerngate):
    series = {f"noisy{n}": noisy([100] * 30, 0.08, seed=n) for n in range(800)}
    rows = rows_of(judge(kerngate, benchmarks(series)))
    assert "unsure" in {move["standing"] for row in rows.values() for move in row["steps"] + row["creep"]}
    judge(kerngate, benchmarks(series | {"slower": noisy([100] * 20 + [150] * 10, 0.08)}), expect=1)


def test_a_pull_request_is_told_of_earlier_creep_and_not_failed_for_it(kerngate, root):
    runs, commits = traces(17, lambda at: {"norm": 1.02 ** min(max(at - 2, 0), 10)}), commit_daily(kerngate, 17)
    snapshot_history(kerngate, runs[:15], commits)
    sides = [kerngate.write("base.json", runs[15]), kerngate.write("new.json", runs[16])]
    text = kerngate("check", *sides, "--history", "history", "--markdown", "-").stdout
    assert "PASS" in text.splitlines()[0]
    assert re.search(r"Creep.* norm is up 22% since 3 March\. That came before this change", text)
    report = kerngate.json("check", *sides, "--history", "history")
    jsonschema.validate(report, json.loads((root / "config/check.schema.json").read_text()))
    assert [(each["name"], each["since_commit"]) for each in report["workloads"][0]["creep"]] == [("norm", commits[2])]
    undated = write_history(kerngate, runs[:15], "undated")
    assert "norm is up 22% over the last 13 runs" in kerngate("check", *sides, "--history", undated).stdout
    assert "Creep" not in kerngate("check", *sides, "--history", write_history(kerngate, traces(14), "flat")).stdout
