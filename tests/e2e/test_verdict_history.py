"""What history, recurrence and missing work do to a verdict."""

import math
import random

import pytest
from verdict_runs import MODEL, changed, gate, google_benchmark, kineto, launches, repeats

BASE = launches(steps=10)
QUIET = repeats(20, 100, steps=10)


def run(**factors):
    return launches(steps=10, seed=1, **factors)


def suite(rng, machine=1.0, noise=0.01, **factors):
    return google_benchmark({f"b{index}": [(100 + index) * machine * factors.get(f"b{index}", 1) * rng.gauss(1, noise)]
                             for index in range(12)})


def test_a_launch_that_is_slow_in_every_run_is_work(kerngate):
    def slow(seed):
        return changed(launches(steps=5, seed=seed), "gemm", 10, lambda index: index == 2)
    assert gate(kerngate, repeats(steps=5), tuple(map(slow, range(3)))).failing == ["gemm"]
    assert gate(kerngate, repeats(steps=5), (slow(0), *repeats(2, steps=5))).verdict == "pass"
    once = gate(kerngate, launches(steps=5), slow(0))
    assert (once.verdict, once.row("gemm")["reason_code"]) == ("inconclusive", "stall-may-recur")


def test_another_slow_kernel_in_each_run_fails_the_total(kerngate):
    assert gate(kerngate, repeats(steps=10), (run(gemm=2), run(attention=2.5), run(norm=4))).total["verdict"] == "fail"


@pytest.mark.parametrize("seed", range(5))
def test_the_order_on_a_side_never_matters(kerngate, seed):
    rng = random.Random(seed)
    sides = [[launches(steps=rng.choice([6, 6, 9]), seed=rng.random(), jitter=0.1) for _ in range(3)] for _ in range(2)]
    first = gate(kerngate, *map(tuple, sides))
    assert gate(kerngate, *(tuple(side[::-1]) for side in sides)).rows == first.rows


@pytest.mark.parametrize("past, now", [((1, 1, 2, 1, 1), 2), ((2, 2, 1.5, 1.5, 1), 1.5), ((1,) * 8 + (2, 2, 1, 1), 2)])
def test_past_steps_hide_nothing(kerngate, past, now):
    history = tuple(launches(steps=10, seed=seed + 9, attention=factor) for seed, factor in enumerate(past))
    assert gate(kerngate, BASE, run(attention=now), history=history).failing == ["attention"]


def test_a_quiet_history_finds_a_small_slowdown_through_a_rename(kerngate):
    older = tuple([("old_norm" if name == "norm" else name, *rest) for name, *rest in one] for one in QUIET)
    assert gate(kerngate, BASE, run(norm=1.06)).verdict == "inconclusive"
    for history in QUIET, older:
        assert gate(kerngate, BASE, run(norm=1.06), history=history).failing == ["norm"]


def test_a_slowdown_that_the_baseline_has_is_not_this_change(kerngate):
    assert gate(kerngate, launches(steps=10, gemm=1.3), run(gemm=1.3), history=QUIET).verdict == "pass"


@pytest.mark.parametrize("baseline, candidate", [({"gemm": 0.8}, {}), ({"every": 1.15}, {"gemm": 1.12})])
def test_an_unusual_baseline_neither_fails_nor_passes(kerngate, baseline, candidate):
    report = gate(kerngate, launches(steps=10, **baseline), run(**candidate), history=QUIET)
    assert (report.verdict, report.row("gemm")["reason_code"]) == ("inconclusive", "unusual-baseline")


def test_a_long_quiet_history_rules_out_drift(kerngate):
    assert gate(kerngate, BASE, run(every=1.25)).verdict == "inconclusive"
    assert gate(kerngate, BASE, run(every=1.25), history=QUIET * 2).total["reason_code"] == "past-drift"


def test_a_machine_that_history_has_seen_is_taken_out(kerngate):
    rng = random.Random(3)
    history = tuple(suite(rng, rng.choice([1, 1, 1.4])) for _ in range(20))
    assert gate(kerngate, suite(rng), suite(rng, 1.4), history=history).verdict == "pass"
    assert gate(kerngate, suite(rng, 1.4), suite(rng, b3=1.25), history=history).failing == ["b3"]


@pytest.mark.parametrize("depth", [2, 4, 6, 10])
def test_a_short_history_does_not_blind(kerngate, depth):
    rng = random.Random(depth)
    history = tuple(suite(rng, noise=0.02) for _ in range(depth))
    assert gate(kerngate, suite(rng, noise=0.02), suite(rng, noise=0.02, b3=1.3), history=history).failing == ["b3"]


def test_a_second_run_that_does_not_repeat_a_failure_lifts_it(kerngate):
    assert gate(kerngate, BASE, run(norm=1.4), history=QUIET).failing == ["norm"]
    assert gate(kerngate, BASE, (run(norm=1.4), run()), history=QUIET).failing == []
    assert gate(kerngate, BASE, (run(norm=1.4), *repeats(2, 2, steps=10)), history=QUIET).verdict == "pass"


def test_an_unfit_older_run_is_named(kerngate):
    report = gate(kerngate, BASE, run(norm=1.06), history=(*QUIET, "name,duration_ns\nnorm,1000\n"))
    assert report.failing == ["norm"] and "history-20.json is left out" in report["warnings"][0]["message"]


@pytest.mark.parametrize("sides, history", [((BASE, run(norm=1.2)), ()), ((BASE, (run(), run(norm=1.1))), QUIET),
                                            ((repeats(), repeats(every=1.1)), ()), ((BASE, run(every=1.1)), ())])
def test_a_reader_can_redo_the_sum(kerngate, sides, history):
    for row in gate(kerngate, *sides, history=history).rows:
        noise = row["noise"]
        margin = noise["machine"] + noise["lone_run"] + math.hypot(max(noise["runs"], noise["spikes"]),
                                                                   noise["resolution"])
        assert noise["runs"] == pytest.approx(row["noise_bound"] * noise["deviation"] * row["noise_weight"], abs=1e-3)
        assert (100 + row["change_percent"]) * math.exp(margin / 100) - 100 == pytest.approx(
            row["interval_percent"][1], abs=1e-2)


@pytest.mark.parametrize("kernels", [2, 4, 6])
def test_a_uniform_shift_from_another_day_fails_no_total(kerngate, kernels):
    model = dict(list(MODEL.items())[:kernels])
    uneven = {name: 1 + 0.02 * (index % 3 - 1) for index, name in enumerate(model)}
    assert gate(kerngate, launches(model), launches(model, every=1.07, **uneven)).verdict == "inconclusive"


def test_a_broken_budget_is_not_headlined_as_a_change(kerngate):
    report = gate(kerngate, BASE, run(norm=1.06), 'rules: [{match: "norm", budget: 250us}]')
    assert report["summary"].startswith("a rule of the policy fails 1 kernel")
    assert report.row("norm")["reason_code"] == "budget"


def test_a_bound_on_a_row_without_the_figure_does_not_pass(kerngate):
    copies = [*BASE, ("Memcpy HtoD", 50.0, 9, {"cat": "gpu_memcpy", "bytes": 64})]
    for bound in "max_registers: 32", "vectorised: true":
        assert gate(kerngate, copies, copies, f'rules: [{{match: "Memcpy*", {bound}}}]').verdict == "inconclusive"


@pytest.mark.parametrize("kept", [9, 33, 58])
def test_a_capture_that_ends_inside_its_loop_is_missing_work(kerngate, kept):
    report = gate(kerngate, kineto(BASE, False), kineto(BASE[:kept], False))
    assert report.verdict == "inconclusive" and report["summary"].startswith("work is missing")


def test_the_start_of_a_single_pass_is_missing_work(kerngate):
    whole = launches({f"k{index}": 100.0 + index for index in range(14)}, steps=1)
    assert gate(kerngate, kineto(whole, False), kineto(whole[:11], False)).total["reason_code"] == "ends-early"


def test_work_that_vanished_is_no_improvement_but_a_fusion_is(kerngate):
    gone = [launch for launch in BASE if launch[0] not in ("gemm", "attention")]
    assert gate(kerngate, BASE, gone).total["reason_code"] == "work-vanished"
    assert gate(kerngate, BASE, gone, "limits: {improvement: off}").verdict == "pass"
    fused = launches({"fused": 200.0} | dict(list(MODEL.items())[2:]), steps=10)
    assert gate(kerngate, BASE, fused).verdict == gate(kerngate, BASE, run(every=0.3)).verdict == "pass"
    without_the_last = [launch for launch in BASE if launch[0] != "cast"]
    assert gate(kerngate, kineto(BASE, False), kineto(without_the_last, False)).verdict == "pass"


def test_a_workload_that_only_warns_is_no_junit_failure(kerngate):
    for name, trace in ("base", BASE), ("new", run(norm=1.08)):
        kerngate.write(f"{name}.json", kineto(trace))
    kerngate.write(".kerngate.yml", """workloads:
  - {name: strict, baseline: base.json, candidate: new.json, inconclusive: fail}
  - {name: lenient, baseline: base.json, candidate: new.json}""")
    strict, lenient = kerngate("check", "--junit", "-", expect=3).stdout.split("<testsuite ")[1:]
    assert "<failure" in strict and "<failure" not in lenient and "<skipped" in lenient


def test_a_launch_is_not_cold_on_one_side_and_work_on_the_other(kerngate):
    def run_with(*grids):
        return [("k", time, None, {"grid": [grid, 1, 1]}) for time, grid in zip((9000.0, 100.0, 100.0), grids)]
    assert gate(kerngate, run_with(1, 1, 1), run_with(64, 1, 1)).verdict == "pass"


def test_the_same_pageable_copies_pass_within_their_noise(kerngate):
    def copying(time, size=4096):
        return [*BASE, ("Memcpy HtoD (Pageable -> Device)", time, 9, {"cat": "gpu_memcpy", "bytes": size})]
    verdicts = [gate(kerngate, copying(500.0), other, "limits: {step: off}").verdict
                for other in (copying(620.0), copying(620.0, 8192), copying(1500.0))]
    assert verdicts == ["pass", "inconclusive", "fail"]


def test_a_kernel_under_a_microsecond_has_not_lost_its_times(kerngate):
    brief = [(name, float(step % 2) if name == "cast" else time, step) for name, time, step in BASE]
    assert gate(kerngate, brief, changed(brief, "norm", 1.3)).failing == ["norm"]
