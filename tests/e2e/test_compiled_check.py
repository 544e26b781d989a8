"""`check` on builds, alone and beside traces."""

import json
import shutil
import struct

import pytest
from compiled_fixtures import BUILDS, build, content, fat_binary, short
from forge_mock import sha
from report_fixtures import EVERY_REPORT, read_json, validated
from verdict_runs import kineto, launches

pytest_plugins = ["forge_fixtures"]

NO_TOOLS = {"PATH": ""}
vendors = pytest.mark.parametrize("vendor", ["cuda", "hip"])


def check(kerngate, *args, expect=0, env=NO_TOOLS):
    return validated(kerngate.json("check", *args, expect=expect, env=env), "check")


def rows_of(report):
    return report["workloads"][0]["kernels"]


def changes(report):
    return [(short(row), row["verdict"], row["reason_code"]) for row in rows_of(report) if row["code"] != "same"]


def causes(row):
    return {cause["kind"]: cause["message"] for cause in reversed(row["causes"])}


def policy(kerngate, text):
    kerngate.write(".kerngate.yml", f"version: 1\n{text}\n")


def need_disassembler(vendor):
    program = "nvdisasm" if vendor == "cuda" else "llvm-objdump-19"
    shutil.which(program) or pytest.skip(f"{program} is not on PATH; see ci/disassemblers")


@vendors
@pytest.mark.parametrize("change, kernel, reason, cause", [
    ("spill", "correlate", "new-spill", "scratch"),
    ("registers", "correlate", "lower-occupancy", "registers"),
    ("shared", "reverse_tiles", "lower-occupancy", "shared-memory"),
])
def test_a_loss_fails_and_undoing_it_passes(kerngate, vendor, change, kernel, reason, cause):
    report = check(kerngate, build(vendor, "base"), build(vendor, change), expect=1)
    assert changes(report) == [(kernel, "fail", reason)] * 2 and len(rows_of(report)) == 12
    assert rows_of(report)[0]["causes"][0]["kind"] == cause
    assert changes(check(kerngate, build(vendor, change), build(vendor, "base"))) == [(kernel, "improved", None)] * 2


def test_registers_that_end_a_spill_may_cost_occupancy(kerngate):
    row = rows_of(check(kerngate, build("cuda", "spill"), build("cuda", "registers")))[-1]
    assert [side["occupancy_percent"] for side in row["compiled"].values()] == [100, 25]
    assert row["verdict"] == "improved"


@vendors
@pytest.mark.parametrize("change, kernel", [("more_taps", "correlate"), ("narrow", "copy_rows"), ("callee", "decay")])
def test_other_changes_are_reported_and_pass(kerngate, vendor, change, kernel):
    report = check(kerngate, build(vendor, "base"), build(vendor, change))
    assert changes(report) == [(kernel, "pass", None)] * 2
    assert report["summary"] == "no regression; 2 of 12 compiled kernels changed"
    assert [warning["code"] for warning in report["warnings"]] in (["no-disassembler"], [])


def test_a_callee_in_a_section_of_its_own_is_part_of_the_code(kerngate):
    report = check(kerngate, BUILDS / "cuda-rdc-base.cubin", BUILDS / "cuda-rdc-callee.cubin")
    assert changes(report) == [("decay", "pass", None)]


@vendors
def test_moved_symbols_and_a_new_parameter_are_no_change(kerngate, vendor):
    report = check(kerngate, build(vendor, "base"), build(vendor, "moved"))
    assert changes(report) == [("count_visits", "pass", None)] * 2
    report = check(kerngate, build(vendor, "base"), build(vendor, "renamed"))
    assert [short(row) for row in rows_of(report) if row["match"] == "renamed"] == ["decay"] * 2 and not changes(report)


@vendors
@pytest.mark.parametrize("change, words", [
    ("narrow", "narrower loads (128-bit: 1 -> 0, 32-bit: 0 -> 4)"), ("fp64", "new FP64 instructions"),
    ("no_tensor", "lost its tensor-core instructions (1 -> 0)"), ("spill", "new local-memory traffic"),
])
def test_a_disassembler_names_what_changed(kerngate, vendor, change, words):
    need_disassembler(vendor)
    kerngate("snapshot", build(vendor, "base"), "--output", "base.kgs")
    report = check(kerngate, "base.kgs", build(vendor, change), expect=None, env={})
    changed = [row for row in rows_of(report) if row["code"] == "changed"]
    assert changed and all(causes(row)["instructions"].startswith(words) for row in changed)
    undone = check(kerngate, build(vendor, change), "base.kgs", env={})
    assert not any("instructions" in causes(row) for row in rows_of(undone))


def test_code_past_what_a_build_keeps_is_read_again(kerngate):
    need_disassembler("cuda")
    cubin = bytearray(renamed(content("cuda-sm_90a.cubin"), "copy_rows"))
    headers, count = struct.unpack_from("<Q12xH", cubin, 40)
    code = next(at for at in range(headers, headers + 64 * count, 64) if cubin[at + 8] & 4)
    struct.pack_into("<QQ", cubin, code + 24, len(cubin), (64 << 20) - 16)  # one kernel takes all the room
    kerngate.write("a.cubin", cubin + bytes(64 << 20))
    report = check(kerngate, "--baseline", "a.cubin", build("cuda", "base"),
                   "--candidate", "a.cubin", build("cuda", "narrow"), env={})
    assert [causes(row)["instructions"][:14] for row in rows_of(report) if row["code"] == "changed"] == \
        ["narrower loads"] * 2
    kerngate("snapshot", "a.cubin", build("cuda", "base"), "--output", "base.kgs")
    report = check(kerngate, "--baseline", "base.kgs", "--candidate", "a.cubin", build("cuda", "narrow"), env={})
    assert [warning["code"] for warning in report["warnings"]] == ["not-disassembled"]


def test_the_page_shows_both_listings(kerngate):
    need_disassembler("cuda")
    kerngate("check", build("cuda", "base"), build("cuda", "narrow"), "--html", "report.html")
    page = (kerngate.folder / "report.html").read_text()
    assert page.count("<figcaption>") == 4
    assert any('class="hot"' in line and "LDG.E.128" in line for line in page.split("<tr"))


def test_a_dropped_architecture_fails_and_a_new_one_passes(kerngate):
    one, both = BUILDS / "cuda-sm_90a.cubin", build("cuda", "base")
    report = check(kerngate, both, one, expect=1)
    assert [row["reason"] for row in rows_of(report) if row["verdict"] == "fail"] == ["no longer built for sm_80"] * 6
    assert {reason for *_, reason in changes(check(kerngate, one, both))} == {"architecture-added"}
    check(kerngate, BUILDS / "hip-gfx942.hsaco", build("hip", "base"))


def renamed(cubin, *names):
    for name in names:
        cubin = cubin.replace(name.encode(), name.upper().encode())
    return cubin


def test_kernels_that_come_and_go(kerngate):
    cubin = content("cuda-sm_90a.cubin")
    kerngate.write("one/a.cubin", cubin)
    for folder in "ptx", "two":
        kerngate.write(f"{folder}/a.cubin", cubin)
    kerngate.write("two/b.cubin", renamed(cubin, "permute"))
    kerngate.write("ptx/b.fatbin", content("cuda-ptx.fatbin"))
    assert changes(check(kerngate, "one", "two")) == [("PERMUTE", "pass", None)]  # a local array is no spill
    assert changes(check(kerngate, "two", "one")) == [("PERMUTE", "pass", None)]
    assert changes(check(kerngate, "two", "ptx", expect=1)) == [("PERMUTE", "fail", "left-uncompiled")]


def test_a_new_variant_that_spills_fails(kerngate):
    report = check(kerngate, "--baseline", build("hip", "base"),
                   "--candidate", build("hip", "base"), build("hip", "spill"), expect=1)
    assert changes(report) == [("correlate", "fail", "new-spill")] * 2


def test_a_broken_or_foreign_build_never_passes(kerngate):
    cubin = content("cuda-sm_90a.cubin")
    names = ["copy_rows", "correlate", "decay", "multiply_tiles", "permute", "reverse_tiles"]
    kerngate.write("other", renamed(cubin, *names))
    kerngate.write("three", fat_binary(cubin, renamed(cubin, *names), renamed(cubin, *names).replace(b"PKf", b"PKd")))
    assert "no kernel in common" in check(kerngate, BUILDS / "cuda-sm_90a.cubin", "other", expect=2)["summary"]
    report = check(kerngate, "three", BUILDS / "cuda-sm_90a.cubin")
    assert (report["verdict"], report["workloads"][0]["total"]["reason_code"]) == ("inconclusive", "kernels-vanished")
    assert "only PTX" in check(kerngate, build("cuda", "base"), build("cuda", "ptx"), expect=2)["summary"]
    trace = kerngate.write("trace.json", kineto(launches()))
    assert check(kerngate, trace, build("cuda", "base"), expect=2)["error"]["code"] == "different-measurement"


def test_a_change_of_compiler_is_said_first(kerngate):
    report = check(kerngate, BUILDS / "cuda-12.4.cubin", build("cuda", "spill"), expect=1)
    assert report["summary"] == "the compiler changed from CUDA 12.4 to CUDA 13.0; a new or larger spill in 1 kernel"


@pytest.mark.parametrize("rule, failing", [
    ("{match: 'correlate*', max_registers: 109}", ["max-registers"]),
    ("{match: 'permute(int const*, int*)', max_scratch: 383}", ["max-scratch"] * 2),
    ("{match: '*', min_occupancy: 26%}", ["min-occupancy"] * 2),
    ("{match: '*', min_occupancy: 25%, max_registers: 110, max_scratch: 384}", []),
])
def test_bounds_hold_also_for_code_that_is_the_same(kerngate, rule, failing):
    policy(kerngate, f"rules: [{rule}]")
    report = check(kerngate, build("cuda", "registers"), build("cuda", "registers"), expect=int(bool(failing)))
    assert [row["reason_code"] for row in rows_of(report) if row["verdict"] != "pass"] == failing


@pytest.mark.parametrize("metric, words", [
    ("registers", "registers rose 11.8%"), ("code_size", "code_size rose 14.3%")])
def test_a_metric_that_the_policy_asks_for_has_a_limit(kerngate, metric, words):
    for limit, code in (20, 0), (10, 1):
        policy(kerngate, f"metrics: [{{match: {metric}, better: lower, limit: {limit}%}}]")
        done = kerngate("check", build("cuda", "base"), build("cuda", "more_taps"), expect=code, env=NO_TOOLS)
    assert f"{words}, over its limit of 10%" in done.stdout


@pytest.mark.parametrize("candidate", ["cuda-spill.fatbin", "cuda-shared.fatbin", "cuda-sm_90a.cubin"])
def test_the_offered_waiver_passes_the_change(kerngate, candidate):
    summary = kerngate("check", build("cuda", "base"), BUILDS / candidate, expect=1, env=NO_TOOLS).stdout
    assert 1 <= summary.count("{match:") <= 2
    policy(kerngate, summary[summary.index("waivers:\n"):].split("\n\n")[0])
    report = check(kerngate, build("cuda", "base"), BUILDS / candidate)
    assert {verdict for _, verdict, _ in changes(report)} == {"waived"}
    merged = check(kerngate, BUILDS / candidate, BUILDS / candidate)
    assert {"spent-waiver", "unmatched-rule"} & {warning["code"] for warning in merged["warnings"]}


def test_a_waiver_has_its_limit_and_a_rule_can_ignore(kerngate):
    policy(kerngate, "waivers: [{match: 'correlate*', up_to: 30%, reason: tiles}]")
    report = check(kerngate, build("hip", "base"), build("hip", "registers"), expect=1)
    assert changes(report) == [("correlate", "fail", "over-waiver"), ("correlate", "waived", "waived")]
    policy(kerngate, "rules: [{match: 'correlate*', ignore: true}]")
    check(kerngate, build("hip", "base"), build("hip", "spill"))


def test_every_report_is_written_and_a_snapshot_gives_the_same(kerngate):
    kerngate("snapshot", build("cuda", "base"), "--output", "base.kgs")
    kerngate("check", "base.kgs", build("cuda", "spill"), *EVERY_REPORT, expect=1, env=NO_TOOLS)
    direct = check(kerngate, build("cuda", "base"), build("cuda", "spill"), expect=1)
    assert rows_of(read_json(kerngate.folder / "report.json")) == rows_of(direct)
    assert "registers 17 -&gt; 32, shared memory 0 B, scratch 0 B -&gt; 1.13 KiB" in \
        (kerngate.folder / "report.xml").read_text()


def test_tritons_cache_with_its_listings_is_one_build(kerngate):
    for side, shared in ("before", 0), ("after", 65536):
        kerngate.write(f"{side}/HASH/decay.hsaco", content("hip-gfx942.hsaco"))
        kerngate.write(f"{side}/HASH/decay.json", json.dumps(dict(shared=shared, num_warps=4)))
        kerngate.write(f"{side}/HASH/__grp__decay.json", "{}")
        kerngate.write(f"{side}/HASH/cut.json", kineto(launches())[:-50])
    assert ("decay", "fail", "lower-occupancy") in changes(check(kerngate, "before", "after", expect=1))


def test_a_broken_trace_beside_a_binary_is_not_a_build(kerngate):
    kerngate.write("out/trace.json", kineto(launches())[:-50])
    kerngate.write("out/kernels.hsaco", content("hip-gfx942.hsaco"))
    assert check(kerngate, "out", "out", expect=2)["error"]["code"] == "truncated"


def test_gate_stores_a_build_and_judges_the_next_once(kerngate, github):
    kerngate("snapshot", build("cuda", "base"), "--output", "main.kgs")
    github.store(sha("tip"), {"baseline.kgs": (kerngate.folder / "main.kgs").read_bytes()})
    command = f"echo built >> log && cp {build('cuda', 'spill')} {{out}}"
    kerngate("gate", "--command", command, env=github.job(kerngate.folder), expect=1)
    assert (kerngate.folder / "log").read_text() == "built\n"
    assert "a new or larger spill in 2 kernels" in (kerngate.folder / "kerngate-out/report/summary.md").read_text()


TRACED = {"correlate(float const*, float*, int)": 900, "copy_rows(float const*, float*)": 600, "decay(float*)": 400,
          "reverse_tiles": 300, "_Z7permutePKiPi": 200, "multiply_tiles(float const*, float const*, float*)": 150}
CORRELATE, COPY = list(TRACED)[:2]


def traced(kerngate, change, expect, **factors):
    kerngate.write("base.json", kineto(launches(TRACED)))
    kerngate.write("new.json", kineto(launches(TRACED, seed=1, **factors)))
    binaries = ["--baseline-binary", build("cuda", "base"), "--candidate-binary", build("cuda", change)]
    return check(kerngate, "base.json", "new.json", *(binaries if change else []), expect=expect)


def test_a_slower_kernels_cause_says_whether_its_code_changed(kerngate):
    rows = {row["name"]: row for row in rows_of(traced(kerngate, "spill", 1, **{CORRELATE: 1.5, COPY: 1.5}))}
    assert [row.get("code") for row in rows.values()].count("same") == 5
    assert causes(rows[CORRELATE])["scratch"].startswith("scratch memory rose from 0 B to 1.13 KiB")
    assert causes(rows[COPY])["code"] == "its code is the same in both builds" and rows[COPY]["verdict"] == "fail"


def test_kernels_with_the_same_code_show_the_machines_speed(kerngate):
    assert traced(kerngate, None, 0, every=1.08)["verdict"] == "inconclusive"
    assert traced(kerngate, "spill", 0, every=1.08)["verdict"] == "pass"
    assert traced(kerngate, "spill", 0, every=1.6)["verdict"] == "inconclusive"
    report = traced(kerngate, "spill", 1, every=1.08, **{CORRELATE: 1.2})
    [failing] = [row for row in rows_of(report) if row["verdict"] not in ("pass", "ignored")]
    assert failing["name"] == CORRELATE and failing["change_percent"] == pytest.approx(20, abs=0.5)


def test_binaries_come_in_pairs_and_must_be_binaries(kerngate):
    trace = kerngate.write("trace.json", kineto(launches()))
    both = ["--baseline-binary", build("cuda", "base"), "--candidate-binary"]
    assert "only one side" in check(kerngate, trace, trace, *both[:2], expect=2)["summary"]
    assert "no binary" in check(kerngate, trace, trace, *both, trace, expect=2)["summary"]
    assert "unrelated-binary" in str(check(kerngate, trace, trace, *both, build("cuda", "base"))["warnings"])
