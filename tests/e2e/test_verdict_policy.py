"""Limits, rules, and runs that cannot be compared."""

import pytest
from verdict_runs import MODEL, changed, gate, google_benchmark, kineto, launches

PLAIN = "noise: off, "
BASE = launches(jitter=0)


def exact(**options):
    return launches(jitter=0, **options)


@pytest.mark.parametrize("factor, verdict", [(1.05, "pass"), (1.051, "fail"), (0.96, "pass"), (0.9, "improved")])
def test_the_kernel_limit_is_a_sharp_edge(kerngate, factor, verdict):
    row = gate(kerngate, BASE, exact(norm=factor), PLAIN).row("norm")
    assert (row["verdict"], row["limit_percent"]) == (verdict, 5)
    assert row["change_percent"] == pytest.approx(100 * (factor - 1), abs=0.01)


@pytest.mark.parametrize("floor, failing", [("0.1%", ["cast"]), ("1%", []), ("20us", []), ("10us", ["cast"])])
def test_the_floor_is_a_share_or_a_time(kerngate, floor, failing):
    assert gate(kerngate, BASE, exact(cast=1.2), PLAIN + f"limits: {{floor: {floor}}}").failing == failing


def test_small_changes_add_up_on_the_total(kerngate):
    report = gate(kerngate, BASE, exact(every=1.04), PLAIN)
    assert (report.verdict, report.total["verdict"], report.failing) == ("fail", "fail", [])
    assert gate(kerngate, BASE, exact(every=1.04), PLAIN + "limits: {total: off}").verdict == "pass"


@pytest.mark.parametrize("noise", ["off", "auto"])
@pytest.mark.parametrize("time, failing", [(40, []), (50, ["extra"])])
def test_a_new_kernel_fails_above_its_share(kerngate, noise, time, failing):
    report = gate(kerngate, BASE, exact(kernels=MODEL | {"extra": time}), f"noise: {noise}")
    assert (report.failing, report.row("extra")["match"]) == (failing, "added")
    assert report.row("extra")["change_percent"] is None


def with_extra(name, time, **args):
    return [launch for step in range(20) for launch in [*BASE[6 * step:6 * step + 6], (name, time, step, args)]]


def test_one_ranks_communication_is_gated_only_on_request(kerngate):
    name = "ncclDevKernel_AllReduce_Sum_f32"
    sides = with_extra(name, 500.0), with_extra(name, 1000.0)
    report = gate(kerngate, *sides, 'rules: [{match: "*", limit: 4%}]')
    assert (report.row(name)["verdict"], report.total["change_percent"]) == ("inconclusive", 0)
    assert gate(kerngate, *sides, "limits: {communication: 10%}").failing == [name]
    assert gate(kerngate, *sides, 'rules: [{match: "nccl*", limit: 10%}]').failing == [name]


def test_copies_are_gated_beside_the_total_with_a_wider_noise(kerngate):
    name = "Memcpy HtoD (Pinned -> Device)"
    base, little, twice = (with_extra(name, time, cat="gpu_memcpy", bytes=4096) for time in (500.0, 620.0, 1000.0))
    report = gate(kerngate, base, twice)
    assert (report.failing, report.total["change_percent"]) == ([name], 0)
    assert gate(kerngate, base, little).verdict == "inconclusive"
    report = gate(kerngate, base, twice, 'limits: {copies: off}, rules: [{match: "*", limit: 4%}]')
    assert (report.verdict, report.row(name)["reason"]) == ("pass", "limits.copies is off")


def test_api_time_is_gated_only_on_request(kerngate):
    sides = [[(*launch, {"api": time}) for launch in BASE] for time in (5, 50)]
    assert gate(kerngate, *sides).verdict == "pass"
    assert gate(kerngate, *sides, "limits: {api: 20%}").failing == ["cudaLaunchKernel"]


def test_a_slower_step_fails_though_no_kernel_changed(kerngate):
    sides = kineto(BASE), kineto(BASE, gap=200)
    assert gate(kerngate, *sides, "limits: {step: off}").verdict == "pass"
    report = gate(kerngate, *sides)
    assert (report.verdict, report.failing, report.workload["step"]["verdict"]) == ("fail", [], "fail")


def test_a_step_limit_without_timestamps_does_not_pass(kerngate):
    table = "name,duration_ns\nk,1000\n"
    report = gate(kerngate, table, table, "limits: {step: 5%}")
    assert (report.verdict, report.warnings) == ("inconclusive", ["unanswered-bound"])


def test_the_first_rule_that_sets_a_key_wins(kerngate):
    rules = 'rules: [{match: "n*", budget: 1s}, {regex: "^norm$", limit: 50%}, {match: "*", limit: 1%}]'
    report = gate(kerngate, BASE, exact(norm=1.2, add=1.02), PLAIN + rules)
    assert (report.failing, report.row("norm")["limit_percent"]) == (["add"], 50)


@pytest.mark.parametrize("key, holds, breaks", [("budget", "480us", "479us"), ("call_budget", "240us", "239us"),
                                                ("max_share", "21%", "20%"), ("max_calls", 2, 1)])
def test_absolute_bounds_need_no_change(kerngate, key, holds, breaks):
    run = with_extra("norm", 240.0)
    assert gate(kerngate, run, run, f'rules: [{{match: "norm", {key}: {holds}}}]').verdict == "pass"
    assert gate(kerngate, run, run, f'rules: [{{match: "norm", {key}: {breaks}}}]').failing == ["norm"]


def test_without_markers_a_budget_is_for_the_run(kerngate):
    run = kineto(BASE, marked=False)
    assert gate(kerngate, run, run, 'rules: [{match: "norm", budget: 4.7ms}]').failing == ["norm"]
    assert gate(kerngate, run, run, 'rules: [{match: "norm", budget: 4.9ms}]').verdict == "pass"


def test_a_required_kernel_may_not_go_or_be_replaced(kerngate):
    rule = 'rules: [{match: "attention", required: true}]'
    gone = [launch for launch in BASE if launch[0] != "attention"]
    fallback = [("slow_path" if name == "attention" else name, *rest) for name, *rest in BASE]
    assert gate(kerngate, BASE, BASE, rule).verdict == "pass"
    assert gate(kerngate, BASE, gone).verdict == gate(kerngate, BASE, fallback).verdict == "pass"
    for sides in (BASE, gone), (BASE, fallback), (gone, gone):
        assert gate(kerngate, *sides, rule).row("attention")["verdict"] == "fail"


def test_an_ignored_kernel_leaves_the_total(kerngate):
    report = gate(kerngate, BASE, exact(gemm=3), 'rules: [{match: "gemm", ignore: true}]')
    assert (report.verdict, report.row("gemm")["verdict"], report.total["change_percent"]) == ("pass", "ignored", 0)


def test_a_group_is_judged_by_its_net(kerngate):
    traded = exact(add=1.5, softmax=2 / 3)
    assert gate(kerngate, BASE, traded).failing == ["add"]
    report = gate(kerngate, BASE, traded, 'rules: [{regex: "^(add|softmax)$", group: small}]')
    assert (report.verdict, sorted(report.row("small")["candidate_names"])) == ("pass", ["add", "softmax"])


def test_pairs_can_be_forced_and_forbidden(kerngate):
    renamed = [("fresh" if name == "norm" else name, *rest) for name, *rest in BASE]
    assert gate(kerngate, BASE, renamed).verdict == "pass"
    assert gate(kerngate, BASE, renamed, 'pairs: [{baseline: "norm", candidate: "fresh", forbid: true}]').failing == [
        "fresh"]
    moved = exact(kernels={"fresh": 240.0} | {name: time for name, time in MODEL.items() if name != "norm"})
    row = gate(kerngate, BASE, moved, 'pairs: [{baseline: "norm", candidate: "fresh"}]').row("fresh")
    assert (row["baseline_names"], row["verdict"]) == (["norm"], "pass")


@pytest.mark.parametrize("policy", ['rules: [{match: "typo", limit: 1%}]',
                                    'pairs: [{baseline: "typo", candidate: "add"}]',
                                    'waivers: [{match: "typo", up_to: 9%, reason: x}]'])
def test_a_pattern_that_matches_nothing_gets_a_warning(kerngate, policy):
    (warning,) = gate(kerngate, BASE, BASE, policy)["warnings"]
    assert warning["code"] == "unmatched-rule" and "'typo'" in warning["message"]


def test_warmup_can_be_set(kerngate):
    cold = changed(BASE, "gemm", 3, lambda index: index < 8)
    assert gate(kerngate, BASE, cold, PLAIN).failing == ["gemm"]
    assert gate(kerngate, BASE, cold, PLAIN + "warmup: 8").verdict == "pass"
    assert gate(kerngate, BASE, cold, "warmup: 20")["error"]["code"] == "policy"


def test_inconclusive_can_fail(kerngate):
    assert gate(kerngate, BASE, exact(norm=1.07), "inconclusive: fail", exit_code=3).verdict == "inconclusive"


TWO_DEVICES = [(*launch, {"device": index % 2}) for index, launch in enumerate(BASE)]


@pytest.mark.parametrize("candidate", [kineto(BASE, model="NVIDIA H100"), kineto(TWO_DEVICES)], ids=["model", "count"])
def test_other_hardware_is_refused_unless_allowed(kerngate, candidate):
    assert gate(kerngate, BASE, candidate)["error"]["code"] == "different-device"
    assert gate(kerngate, candidate, BASE)["error"]["code"] == "different-device"
    assert gate(kerngate, BASE, candidate, "allow: [different-device]").warnings == ["different-device"]


def test_a_vague_model_name_is_told_apart_by_its_compute_units(kerngate):
    def on(model, units):
        return kineto(BASE, model=model).replace(f'"name": "{model}"', f'"name": "{model}", "numSms": {units}')

    vague = on("AMD Radeon Graphics", 104)
    assert gate(kerngate, vague, on("AMD Instinct MI210", 104)).verdict == "pass"
    assert gate(kerngate, vague, on("AMDRadeonGraphics", 104)).verdict == "pass"
    assert gate(kerngate, on("AMD Instinct MI210", 104), on("AMDInstinctMI210", 104)).verdict == "pass"
    for other in on("AMDRadeonGraphics", 304), on("AMD Radeon Graphics", 304), on("NVIDIA A100", 104):
        assert gate(kerngate, vague, other)["error"]["code"] == "different-device"


def test_unlike_measurements_are_refused(kerngate):
    host = '{"traceEvents":[{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":1,"tid":1,"ts":1,"dur":5}]}'
    for other in host, google_benchmark({"gemm": [900.0]}):
        assert gate(kerngate, BASE, other)["error"]["code"] == "different-measurement"


def test_history_from_other_hardware_is_left_out(kerngate):
    report = gate(kerngate, BASE, BASE, history=(kineto(BASE, model="NVIDIA H100"),))
    assert (report.verdict, report.warnings) == ("pass", ["history-skipped"])


def test_a_glob_that_is_part_of_a_name_gets_a_hint(kerngate):
    (warning,) = gate(kerngate, BASE, BASE, 'rules: [{match: "soft", limit: 1%}]')["warnings"]
    assert warning["message"].endswith("matches nothing; a glob must match the whole name, so try '*soft*'")


def test_the_advice_fits_a_bound(kerngate):
    assert "waiver" not in gate(kerngate, BASE, BASE, 'rules: [{match: "norm", max_calls: 0}]').workload["advice"]
    assert "bound needs" in gate(kerngate, BASE, BASE, 'rules: [{match: "norm", max_scratch: 0}]').workload["advice"]


def test_unrelated_recordings_do_not_pass_silently(kerngate):
    other = exact(kernels={"other": 5.0})
    assert "lacks 6 of the 6 kernels" in gate(kerngate, BASE, other)["error"]["message"]
    assert "lacks 5 of the 6 kernels" in gate(kerngate, BASE, exact(kernels={"cast": 60.0}))["error"]["message"]
    assert gate(kerngate, BASE, exact(kernels={"gemm": 9.0})).verdict == "error"
    assert gate(kerngate, BASE, exact(kernels={"gemm": 900.0})).total["reason_code"] == "work-vanished"
    assert gate(kerngate, BASE, other, 'pairs: [{baseline: "*", candidate: "*"}]').verdict == "pass"
    assert gate(kerngate, exact(kernels={"gemm": 9.0, "add": 2.0}), other).warnings == ["no-common-kernel"]
    renamed = exact(kernels=dict(zip("uvwxyz", MODEL.values())))
    assert gate(kerngate, BASE, renamed).verdict == "pass"
    amd = "Index,KernelName,BeginNs,EndNs\n0,k,1000,9000\n"
    nvidia = "Time (%),Total Time (ns),Instances,Avg (ns),Name\n100.0,80,1,80.0,k\n"
    assert gate(kerngate, amd, nvidia)["error"]["code"] == "different-device"
