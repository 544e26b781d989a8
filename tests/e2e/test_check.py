"""The forms of `check`, its exit codes, and what it does with bad input."""

import os
import gzip
import json

import pytest

from ingest_fixtures import kineto, span
from report_fixtures import (EVERY_REPORT, KERNELS, read_csv, read_json, read_junit, read_sheet, trace, validated,
                             waiver_in, write_pair)

DRIFTED = {name: time * 1.12 for name, time in KERNELS.items()}


def verdicts(report):
    return {workload["name"]: workload["verdict"] for workload in report["workloads"]}


@pytest.mark.parametrize("changed, policy, code, verdict, case", [
    ({}, "warn", 0, "pass", "passed"),
    ({"gemm": 5200}, "warn", 1, "fail", "failure"),
    (DRIFTED, "warn", 0, "inconclusive", "skipped"),
    (DRIFTED, "fail", 3, "inconclusive", "failure"),
])
def test_every_report_agrees_with_the_exit_code(kerngate, changed, policy, code, verdict, case):
    kerngate.write(".kerngate.yml", f"inconclusive: {policy}\n")
    pair, folder = write_pair(kerngate, **changed), kerngate.folder
    for _ in range(2):  # the second run replaces the first one's reports
        done = kerngate("check", *pair, *EVERY_REPORT, expect=code)
    report = read_json(folder / "report.json")
    assert (report["verdict"], report["policy"], report["error"]) == (verdict, ".kerngate.yml", None)
    assert done.stdout.startswith(f"{verdict.upper()}: {report['summary']}\n") and not done.stderr
    assert (folder / "report.md").read_text().splitlines()[0].endswith(f"{verdict.upper()}: {report['summary']}")
    cases = read_junit(folder / "report.xml")["default"]
    assert set(cases) == {"total", "step wall time", *KERNELS} and cases["total"] == case
    assert read_csv(folder / "report.csv")[0]["verdict"] == verdict
    assert read_sheet(folder / "report.xlsx", "Workloads")[0]["verdict"] == verdict
    assert f'kerngate_verdict{{verdict="{verdict}"}} 1\n' in (folder / "report.txt").read_text()
    assert report["summary"] in (folder / "report.html").read_text()


def test_repeat_runs_and_history(kerngate):
    for run in range(3):
        for side, time in {"base": 4000, "new": 4600, "old": 4000}.items():
            kerngate.write(f"{side}/{run}.json", trace(gemm=time + run))
    kerngate.write("other-gpu.json", trace(gpu="NVIDIA H100"))
    report = kerngate.json("check", "--baseline", "base", "--candidate", "new/0.json", "new/1.json",
                           "--candidate=new/2.json", "--history", "old", "other-gpu.json", expect=1)
    workload = validated(report, "check")["workloads"][0]
    assert [side["runs"] for side in workload["inputs"].values()] == [3, 3] and workload["history_runs"] == 3
    assert [warning["code"] for warning in report["warnings"]] == ["history-skipped"]
    assert workload["kernels"][0]["candidate"]["total_ns"] == 8 * (4600 + 4601 + 4602) * 1000


def test_history_of_another_measurement_is_left_out(kerngate):
    kerngate.write("old.json", trace())
    kerngate.write("host.json", json.dumps({"schemaVersion": 1, "traceEvents": [span("cpu_op", "aten::mm", 0, 9)]}))
    report = kerngate.json("check", *write_pair(kerngate), "--history", "old.json", "host.json")
    assert report["workloads"][0]["history_runs"] == 1 and "host.json" in report["warnings"][0]["message"]
    kerngate("check", "base.json", "new.json", "--history", "mistyped.json", expect=2)


def test_a_side_may_come_through_a_pipe(kerngate):
    kerngate.write("base.json", trace())
    kerngate("check", "base.json", "-", stdin=gzip.compress(trace(gemm=6000)), expect=1)
    assert "only once" in kerngate("check", "-", "-", stdin=trace(), expect=2).stderr


def test_the_policy_flag_wins_over_the_file_in_the_folder(kerngate):
    pair = write_pair(kerngate, gemm=5200)
    kerngate.write(".kerngate.yml", "limits: {kernel: 50%, total: 50%}\n")
    kerngate.write("strict.yml", "version: 1\n")
    kerngate("check", *pair)
    kerngate("check", *pair, "--policy", "strict.yml", expect=1)


def test_one_file_on_both_sides_is_pointed_out(kerngate):
    kerngate.write("base.json", trace())
    assert kerngate.json("check", "base.json", "./base.json")["warnings"][0]["code"] == "same-file"


WORKLOADS = """workloads:
  - {name: decode, baseline: "base/decode*.json", candidate: "new/decode*.json"}
  - {name: prefill, baseline: "base/prefill[1].json", candidate: "new/prefill[1].json",
     limits: {kernel: 50%, total: 50%}}
"""


@pytest.mark.parametrize("folder", [".", "a [sub] folder"])
def test_workloads_of_the_policy(kerngate, folder):
    policy = kerngate.write(f"{folder}/policy.yml", WORKLOADS)
    for number, name in enumerate(["decode1", "decode2", "prefill[1]"]):
        kerngate.write(f"{folder}/base/{name}.json", trace(gemm=4000 + number))
        kerngate.write(f"{folder}/new/{name}.json", trace(gemm=5200 + number))
    report = kerngate.json("check", "--policy", policy, "--junit", "report.xml", expect=1)
    assert verdicts(validated(report, "check")) == {"decode": "fail", "prefill": "pass"}
    assert report["workloads"][0]["inputs"]["baseline"]["runs"] == 2
    assert list(read_junit(kerngate.folder / "report.xml")) == ["decode", "prefill"]
    (kerngate.folder / folder / "new/prefill[1].json").unlink()
    assert "workload 'prefill' has no candidate" in kerngate("check", "--policy", policy, expect=2).stderr


def test_given_paths_do_not_skip_the_workloads_in_silence(kerngate):
    kerngate.write(".kerngate.yml", WORKLOADS)
    assert {warning["code"] for warning in kerngate.json("check", *write_pair(kerngate))["warnings"]} == {
        "unused-workload"}


@pytest.mark.parametrize("before, after, names", [
    ("{}.json", "{}.json.gz", ["add", "matmul"]),
    ("{}_v1.json", "{}_v2.json", ["add", "matmul"]),
    ("gcc-12.2-{}.json", "clang-17.0.1-{}.json", ["add", "matmul"]),
    ("bench_1.2_{}.json", "bench_1.3_{}.json", ["add", "matmul"]),
    ("{}_1.json", "{}_2.json", ["gemm_1", "gemm_2"]),
    ("{}.json", "{}-tuned.json", ["add", "matmul"]),
    ("{}_old.json", "{}_new.json", ["matmul"]),
    ("{}/run1.json", "{}/run1.json", ["add", "matmul"]),
])
def test_pairing_by_name(kerngate, before, after, names):
    for name in names:
        kerngate.write("a/" + before.format(name), trace({name: 1000}))
        kerngate.write("b/" + after.format(name), trace({name: 2000 if name == names[-1] else 1000}))
    kerngate.write("a/README.md", "Recorded on Monday.\n")
    report = kerngate.json("check", "a", "b/", "--pair-by-name", expect=1)
    assert [workload["verdict"] for workload in report["workloads"]] == ["pass"] * (len(names) - 1) + ["fail"]
    for name, workload in zip(names, report["workloads"]):
        assert workload["name"].endswith(name) and workload["kernels"][0]["match"] == "exact"


@pytest.mark.parametrize("before, after, missing", [
    (["add_v1", "matmul_v1"], ["matmul_v2"], "'add' is missing from the candidate"),
    (["matmul_v1"], ["add_v2", "matmul_v2"], "'add' is missing from the baseline"),
    (["bench_add_v1"], ["bench_matmul_v2"], "'bench_add' is missing from the candidate"),
    (["gemm_128", "gemm_256"], ["gemm_128"], "'gemm_256' is missing from the candidate"),
])
def test_a_workload_on_one_side_only_is_an_error(kerngate, before, after, missing):
    for folder, names in {"a": before, "b": after}.items():
        for name in names:
            kerngate.write(f"{folder}/{name}.json", trace())
    assert missing in kerngate("check", "a", "b", "--pair-by-name", expect=2).stderr


def test_versions_by_tests_is_one_table(kerngate):
    for version, slow in ("v1", 1000), ("v2", 1000), ("v3", 1500):
        kerngate.write(f"{version}/add_{version}.json", trace({"add_kernel": 500}))
        kerngate.write(f"{version}/matmul_{version}.json", trace({"sgemm": slow, "copy": 10}))
    done = kerngate("check", "v2", "v3", "--history", "v1", "--pair-by-name", "--markdown", "-", "--json", "r.json",
                    expect=1)
    assert "FAIL: 1 of 2 workloads regressed" in done.stdout
    assert "| `matmul` | `sgemm` | 1.01\xa0ms | 1.51\xa0ms | +49.5% | **fail** |\n| `add` |" in done.stdout
    assert [workload["history_runs"] for workload in read_json(kerngate.folder / "r.json")["workloads"]] == [1, 1]


LONG = "void at::native::elementwise_kernel<4, at::native::{}<float>, at::detail::Array<char*, 3> >(int, char const*)"
MANY = {f"{a}{b}_kernel": 1000 + 37 * ord(a) + ord(b) for a in "abcdef" for b in "uvwxyz"}


@pytest.mark.parametrize("kernels, changed, lines", [
    (KERNELS, {"gemm": 5200}, 1),
    (KERNELS, {"extra": 900}, 1),
    (KERNELS, {"gemm": None, "cutlass_tile": 5200}, 1),
    (KERNELS | {'q"uo\\te #1 *\n多维': 3000}, {'q"uo\\te #1 *\n多维': 6000}, 1),
    (KERNELS | {"_Z6kernelPfS_i": 3000}, {"_Z6kernelPfS_i": 6000}, 1),
    (KERNELS | {LONG.format(op): 3000 for op in ("Add", "Mul", "AddMul")}, {LONG.format("Mul"): 6000}, 1),
    (KERNELS, {"gemm": 4190, "softmax": 2090, "norm": 1045}, 1),
    (MANY, {name: time * (1.2 + index / 100) for index, (name, time) in enumerate(MANY.items())}, len(MANY)),
    (MANY, {name: time * 1.049 for name, time in MANY.items()}, 1),
])
def test_the_waiver_to_paste_turns_the_gate_green(kerngate, kernels, changed, lines):
    pair = write_pair(kerngate, kernels, **changed)
    kerngate.write(".kerngate.yml", "noise: off\n")
    waiver = waiver_in(kerngate("check", *pair, "--markdown", "-", expect=1).stdout)
    assert waiver in kerngate("check", *pair, expect=1).stdout and len(waiver.splitlines()) == 1 + lines
    kerngate.write(".kerngate.yml", f"noise: off\n{waiver}\n")
    report = kerngate.json("check", *pair)
    assert not report["warnings"] and "waived" in report["summary"]


def test_a_waiver_covers_no_neighbour(kerngate):
    kernels = KERNELS | {LONG.format(op): 3000 for op in ("Add", "Mul", "AddMul")}
    for slow in "Add", "Mul", "AddMul":
        pair = write_pair(kerngate, kernels, **{LONG.format(slow): 6000})
        kerngate.write("waived.yml", waiver_in(kerngate("check", *pair, "--markdown", "-", expect=1).stdout))
        write_pair(kerngate, kernels, **{LONG.format(op): 4000 for op in ("Add", "Mul", "AddMul")})
        rows = kerngate.json("check", *pair, "--policy", "waived.yml", expect=1)["workloads"][0]["kernels"]
        assert [row["name"] for row in rows if row["verdict"] == "waived"] == [LONG.format(slow)]


def test_a_waiver_joins_those_that_the_policy_has(kerngate):
    earlier = "  - {match: gemm, up_to: 10%, reason: earlier}\n"
    pair, policy = write_pair(kerngate, gemm=5200), kerngate.write("copy.yml", "waivers:\n" + earlier)
    text = kerngate("check", *pair, "--policy", policy, "--policy-name=ci/gate.yml", "--markdown=-", expect=1).stdout
    assert "right under the line waivers: in ci/gate.yml" in text
    policy.write_text(f"waivers:\n{waiver_in(text)}\n{earlier}")
    kerngate("check", *pair, "--policy", policy)


@pytest.mark.parametrize("before, replaced, after, place", [
    ("waivers:\n", "", "# none yet\nnoise: auto\n", "right under the line"),
    ("waivers:\n", "", "- {match: gemm, up_to: 1%, reason: earlier}\n", "right under the line"),
    ("waivers:\n", "", "    - match: gemm\n      up_to: 1%\n      reason: earlier\n", "right under the line"),
    ("", "waivers: []\n", "noise: auto\n", "in place of the empty"),
    ("", "waivers: null\n", "", "in place of the empty"),
    ("waivers: [", "", "{match: gemm, up_to: 1%, reason: earlier}]\n", "right after the bracket")])
def test_a_waiver_fits_the_list_however_it_is_spelled(kerngate, before, replaced, after, place):
    pair, policy = write_pair(kerngate, gemm=5200), kerngate.write(".kerngate.yml", before + replaced + after)
    text = kerngate("check", *pair, "--markdown=-", expect=1).stdout
    assert place in text
    policy.write_text(f"{before}{waiver_in(text)}\n{after}")
    kerngate("check", *pair)


def test_the_waiver_for_several_kernels_names_the_slower_one(kerngate):
    kerngate.write("policy.yml", "rules: [{regex: 'add|gemm', group: both}]\n")
    pair = write_pair(kerngate, dict(sorted(KERNELS.items())), gemm=6000)
    assert '"gemm"' in waiver_in(kerngate("check", *pair, "--policy=policy.yml", "--markdown=-", expect=1).stdout)


def test_a_policy_in_a_folder_above_applies_within_its_repository(kerngate):
    kerngate.write(".kerngate.yml", "rules: [{match: gemm, budget: 1ms}]\n")
    kerngate.folder = kerngate.write("bench/out/notes", "").parent
    pair = write_pair(kerngate)
    assert "policy: ../../.kerngate.yml" in kerngate("check", *pair, expect=1).stdout
    kerngate.write("../.git/config", "")
    kerngate("check", *pair)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_strangers_policy_in_a_folder_above_does_not(kerngate):
    os.chown(kerngate.write(".kerngate.yml", "limits: {kernel: 900%, total: off, step: off}\n"), 4321, 4321)
    kerngate.folder = kerngate.write("mine/notes", "").parent
    kerngate("check", *write_pair(kerngate, gemm=8000), expect=1)


def test_unreadable_history_stops_the_check_unless_it_may_be_skipped(kerngate):
    pair = write_pair(kerngate)
    history = ["--history", kerngate.write("1.json", trace()), kerngate.write("2.json", trace()[:-99])]
    kerngate("check", *pair, *history, expect=2)
    summary = kerngate("check", *pair, *history, "--skip-bad-history").stdout
    assert "left out of the history" in " ".join(summary.split()) and "history: 1 earlier run" in summary


@pytest.mark.parametrize("names, warned", [(("add_{}", "matmul_{}"), True), (("run1", "run2"), False),
                                           (("run-a", "run-b"), False)])
def test_workloads_that_were_read_as_repeat_runs_are_pointed_out(kerngate, names, warned):
    for version in "v1", "v2":
        for number, name in enumerate(names):
            kerngate.write(f"{version}/{name.format(version)}.json", trace(gemm=4000 + number))
    assert ("--pair-by-name" in kerngate("check", "v1", "v2").stdout) == warned


def test_the_headline_tells_a_broken_rule_and_a_doubt_from_a_slowdown(kerngate):
    doubt = kerngate("check", *write_pair(kerngate, scale=110)).stdout
    assert doubt.startswith("INCONCLUSIVE: 1 kernel may be over the limit (+10.0%)")
    kerngate.write(".kerngate.yml", "rules: [{match: gemm, max_registers: 16}]\n")
    assert kerngate("check", *write_pair(kerngate), expect=1).stdout.startswith(
        "FAIL: a rule of the policy fails 1 kernel; total 0.0%")


def test_no_waiver_is_offered_for_a_budget(kerngate):
    kerngate.write(".kerngate.yml", "rules: [{match: gemm, budget: 1ms}]\n")
    summary = kerngate("check", *write_pair(kerngate), expect=1).stdout
    assert "over its budget" in summary and "waivers:" not in summary


HOST_ONLY = json.dumps({"schemaVersion": 1, "traceEvents": [span("cpu_op", "aten::mm", 0, 900)]})


@pytest.mark.parametrize("content, code", [
    (None, "unreadable"),
    (b"", None),
    (b"Segmentation fault (core dumped)\n", "unknown-format"),
    (trace()[:3000], "truncated"),
    (gzip.compress(trace())[:-200], "truncated"),
    (json.dumps({"schemaVersion": 1, "traceEvents": []}), "no-kernels"),
    (kineto(kernels=False), "no-kernels"),
    (HOST_ONLY, None),
    (trace(gpu="NVIDIA H100"), "different-device"),
], ids="missing empty unknown cut cut-gzip no-events launches-only host-only other-gpu".split())
def test_bad_input_replaces_every_green_report(kerngate, content, code):
    pair, folder = write_pair(kerngate), kerngate.folder
    kerngate("check", *pair, *EVERY_REPORT)
    if content is not None:
        kerngate.write("bad.json", content)
    done = kerngate("check", "base.json", "bad.json", *EVERY_REPORT, "--note", "the baseline is abc123", expect=2)
    report = read_json(folder / "report.json")
    error = report["error"]
    assert (report["verdict"], report["workloads"], error["file"]) == ("error", [], "bad.json")
    assert code in (None, error["code"]) and error["fix"]
    assert not done.stdout and done.stderr.startswith("kerngate: error: bad.json") and "\n  fix: " in done.stderr
    assert all(part in (folder / "report.md").read_text() for part in ("ERROR", "bad.json", "abc123"))
    assert read_junit(folder / "report.xml") == {"kerngate": {"comparison": "error"}}
    assert read_csv(folder / "report.csv")[0]["code"] == read_sheet(folder / "report.xlsx", "Error")[0]["code"]
    assert 'verdict="error"} 1' in (folder / "report.txt").read_text()
    assert "bad.json" in (folder / "report.html").read_text()


def test_a_device_missing_from_one_side(kerngate):
    kerngate.write("two.json", kineto())
    kerngate.write("one.json", trace({"gemm": 400}))
    assert kerngate.json("check", "two.json", "one.json", expect=2)["error"]["code"] == "different-device"


def test_a_bad_policy_is_reported_with_its_line(kerngate):
    kerngate.write(".kerngate.yml", "version: 1\nlimts: {kernel: 5%}\n")
    error = kerngate.json("check", *write_pair(kerngate), expect=2)["error"]
    assert (error["code"], error["file"], error["line"]) == ("policy", ".kerngate.yml", 2)


def test_a_policy_link_that_leads_nowhere_is_not_the_default_policy(kerngate):
    (kerngate.folder / ".kerngate.yml").symlink_to("moved.yml")
    assert ".kerngate.yml" in kerngate("check", *write_pair(kerngate), expect=2).stderr


@pytest.mark.parametrize("words, cause", [
    ([], "no baseline and no candidate"),
    (["base.json"], "no candidate"),
    (["--candidate", "new.json"], "no baseline"),
    (["base.json", "new.json", "new.json"], "--baseline PATH..."),
    (["base.json", "--candidate", "new.json"], "either two paths"),
    (["base.json", "new.json", "--polcy", "x.yml"], "did you mean --policy?"),
])
def test_bad_usage_reaches_the_reports(kerngate, words, cause):
    write_pair(kerngate)
    assert cause in kerngate("check", *words, "--json", "report.json", expect=2).stderr
    assert read_json(kerngate.folder / "report.json")["error"]["code"] == "usage"


def test_notes_and_annotations(kerngate):
    pair = write_pair(kerngate, KERNELS | {"ns::f<1, 2>%": 3000}, **{"ns::f<1, 2>%": 6000})
    done = kerngate("check", *pair, "--note", "first @all", "--note=- second", "--annotations", "--markdown", "r.md",
                    expect=1)
    commands = [line for line in done.stdout.splitlines() if line.startswith("::")]
    assert commands[0].startswith("::error title=kerngate%3A fail::1 kernel over the limit (+100.0%25)")
    assert commands[3].startswith("::error title=kerngate%3A ns%3A%3Af<1%2C 2>%25::3.00 ms -> 6.00 ms a step")
    unfolded = (kerngate.folder / "r.md").read_text().split("<details>")[0]
    assert "**Note:** first `@all`\n\n**Note:** - second\n" in unfolded
    beside_json = kerngate("check", *pair, "--annotations", "--note", "n", "--json", "-", expect=1)
    assert json.loads(beside_json.stdout)["notes"] == ["n"] and beside_json.stderr.splitlines() == commands
    assert "::" not in kerngate("check", "base.json", "base.json", "--annotations", "--json", "-").stderr
    assert kerngate("check", "base.json", "gone", "--annotations", expect=2).stdout.startswith("::error ")


def test_a_workload_has_its_own_number_of_hotspots(kerngate):
    write_pair(kerngate)
    kerngate.write(".kerngate.yml", "hotspots: {top: 5}\n"
                   "workloads: [{name: a, baseline: base.json, candidate: new.json, hotspots: {top: 2}}]\n")
    hotspots = kerngate("check", "--markdown", "-").stdout.split("Hotspots")[1].split("</details>")[0]
    assert [name for name in KERNELS if f"`{name}`" in hotspots] == ["gemm", "softmax"]
