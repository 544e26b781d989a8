"""The noise model, on generated runs."""

import math
import random

import pytest
from verdict_runs import MODEL, changed, gate, google_benchmark, kineto, launches, repeats

BASE = launches()


def test_a_clear_slowdown_fails_alone_and_inside_its_interval(kerngate):
    report = gate(kerngate, BASE, launches(seed=1, norm=1.25))
    low, high = report.row("norm")["interval_percent"]
    assert report.failing == ["norm"] and 0 < low < 25 < high
    assert all(row["interval_percent"][0] < 0 < row["interval_percent"][1] for row in report.rows[1:])


def test_the_runs_needed_do_settle_it(kerngate):
    row = gate(kerngate, BASE, launches(seed=1, norm=1.08)).row("norm")
    assert row["verdict"] == "inconclusive" and 2 <= row["runs_needed"] <= 8
    count = row["runs_needed"]
    assert gate(kerngate, repeats(count), repeats(count, 10, norm=1.08)).failing == ["norm"]


def test_repeat_runs_that_disagree_widen_the_interval(kerngate):
    sides = [tuple(launches(norm=factor) for factor in factors) for factors in ((1, 1.4, 0.8), (1.1, 1.7, 1.2))]
    assert gate(kerngate, *sides).row("norm")["verdict"] == "inconclusive"


def test_one_stalled_run_neither_fails_nor_hides(kerngate):
    stalled = (*repeats(2), launches(norm=3))
    assert gate(kerngate, repeats(), stalled).verdict == "pass"
    report = gate(kerngate, stalled, repeats(norm=1.2))
    assert report.failing == ["norm"] and "1 stalled run" in report.method


def test_history_teaches_the_noise(kerngate):
    factors = (1, 1.3, 0.9, 1.25, 0.85, 1.2) * 2
    noisy = tuple(launches(seed=seed + 1, norm=factor) for seed, factor in enumerate(factors))
    assert gate(kerngate, BASE, launches(norm=1.25), history=noisy).row("norm")["reason_code"] == "usual-noise"
    assert gate(kerngate, BASE, launches(norm=1.75), history=noisy).verdict == "inconclusive"
    assert gate(kerngate, BASE, launches(norm=1.09)).verdict == "inconclusive"
    assert gate(kerngate, BASE, launches(norm=1.09), history=repeats(10)).failing == ["norm"]


def test_old_levels_in_the_history_are_not_the_baseline(kerngate):
    older = repeats(5, every=3) + repeats(5, every=0.5)
    assert gate(kerngate, BASE, launches(seed=1), history=older).verdict == "pass"
    assert gate(kerngate, BASE, launches(norm=1.1), history=older).failing == ["norm"]


def test_a_noise_rule_replaces_the_prior(kerngate):
    assert gate(kerngate, BASE, launches(norm=1.08), 'rules: [{match: "norm", noise: 0.5%}]').failing == ["norm"]
    assert gate(kerngate, BASE, launches(norm=1.3), 'rules: [{match: "norm", noise: 15%}]').failing == []


def test_kernels_that_move_together_are_the_machine(kerngate):
    report = gate(kerngate, BASE, launches(every=1.2))
    assert (report.verdict, report.total["verdict"]) == ("inconclusive", "inconclusive")
    assert report.total["causes"][0]["kind"] == report.row("gemm")["causes"][0]["kind"] == "machine"


def test_a_regression_on_top_of_drift_is_found(kerngate):
    assert gate(kerngate, BASE, launches(every=1.15, norm=1.3)).failing == ["norm"]


@pytest.mark.parametrize("baseline, candidate, policy", [
    (BASE, launches(every=1.35), ""),
    (BASE, launches(every=1.08), "limits: {drift: 5%}"),
    (repeats(), repeats(every=1.045), ""),
    (BASE, launches(every=1.2, attention=1 / 1.2), ""),
    (BASE, launches(gemm=1.08, attention=1.3, norm=1.1, softmax=1.2, add=1.05, cast=1.28), ""),
    (BASE, [(*launch, {"grid": [4, 1, 1]}) for launch in launches(every=1.2)], ""),
], ids=["past the limit", "past a set limit", "repeats agree", "one stays flat", "unequal", "launches changed"])
def test_what_is_not_drift_fails_on_the_total(kerngate, baseline, candidate, policy):
    assert gate(kerngate, baseline, candidate, policy).total["verdict"] == "fail"


def test_the_other_kernels_scatter_is_noise(kerngate):
    def run(seed, **factors):
        rng = random.Random(seed)
        return launches({f"k{i}": 100 * math.exp(rng.gauss(0, 0.06)) for i in range(40)}, steps=5, **factors)
    assert [gate(kerngate, run(seed), run(seed + 50)).failing for seed in range(5)] == [[]] * 5
    assert gate(kerngate, run(0), run(50, k7=2)).failing == ["k7"]


def test_speed_ups_elsewhere_hide_nothing(kerngate):
    assert gate(kerngate, BASE, launches(gemm=0.3, attention=0.5, softmax=0.7, norm=1.3)).failing == ["norm"]


def test_a_lone_kernel_fails_with_advice(kerngate):
    report = gate(kerngate, launches({"k": 80.0}), launches({"k": 100.0}))
    assert report.failing == ["k"] and "repeat the runs" in report.workload["advice"]


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("which, said", [(0, "warm-up step"), (11, "stalled launch")])
def test_warmup_and_a_stall_are_set_aside_and_said(kerngate, marked, which, said):
    slow = changed(BASE, "gemm", 30, lambda index: index == which)
    report = gate(kerngate, (kineto(BASE, marked),) * 2, (kineto(slow, marked), kineto(BASE, marked)))
    assert report.verdict == "pass" and f"Set aside: 1 {said}" in report.method
    assert report.row("gemm")["candidate"]["total_ns"] > 1.5 * report.row("gemm")["baseline"]["total_ns"]


@pytest.mark.parametrize("steps", [100, 1000])
@pytest.mark.parametrize("order", [list, sorted], ids=["in steps", "in phases"])
def test_a_slow_tail_is_a_regression(kerngate, steps, order):
    base = order(launches(steps=steps))
    tail = changed(base, "norm", 3, lambda index: index % 10 == 7)
    report = gate(kerngate, kineto(base, False), kineto(tail, False))
    assert report.failing == ["norm"] and report.row("norm")["change_percent"] == pytest.approx(20, abs=2)


def test_a_tail_cannot_hide_in_many_shapes(kerngate):
    base = [("k", 100.0, step, {"grid": [shape + 1, 1, 1]}) for step in range(7) for shape in range(23)]
    assert gate(kerngate, base, changed(base, "k", 4, lambda index: index % 10 == 7)).failing == ["k"]


def test_a_long_launch_that_every_run_has_is_work(kerngate):
    base = [("k", time, None) for time in (10.0, 12.0, 900.0, 11.0)] + [("other", 50.0, None)]
    assert gate(kerngate, base, changed(base, "k", 2, lambda index: index == 2)).failing == ["k"]


def test_work_that_only_the_first_step_does_is_judged(kerngate):
    assert gate(kerngate, [("prefill", 9000.0, 0), *BASE], [("prefill", 18000.0, 0), *BASE]).failing == ["prefill"]


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("steps", [7, 50, 700])
def test_captures_of_different_length_are_scaled(kerngate, marked, steps):
    def run(**options):
        return kineto([("setup", 3000.0, None), *launches(**options)], marked)
    report = gate(kerngate, run(), run(steps=steps))
    assert report.verdict == "pass" and report.total["change_percent"] == pytest.approx(0, abs=0.3)
    assert ("scaled" in report.warnings) != marked
    assert gate(kerngate, run(), run(steps=steps, norm=1.3)).failing == ["norm"]


def test_a_single_pass_is_scaled_against_many(kerngate):
    assert gate(kerngate, kineto(launches(steps=1), False), kineto(BASE, False)).verdict == "pass"


@pytest.mark.parametrize("marked", [True, False])
def test_a_cut_off_step_changes_nothing(kerngate, marked):
    assert gate(kerngate, kineto(launches(steps=5)[:-4], marked), kineto(launches(steps=7), marked)).verdict == "pass"


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("order", [list, sorted], ids=["in steps", "in phases"])
def test_more_launches_are_a_regression(kerngate, marked, order):
    twice = [copy for launch in BASE for copy in [launch] * (1 + (launch[0] == "norm"))]
    marked &= order is list
    report = gate(kerngate, kineto(order(BASE), marked), kineto(order(twice), marked))
    assert report.failing == ["norm"] and report.row("norm")["causes"][0]["kind"] == "calls"


def test_a_pattern_that_halves_is_not_a_longer_capture(kerngate):
    every_other = [launch for launch in BASE if launch[0] != "cast" or launch[2] % 2]
    report = gate(kerngate, kineto(BASE, False), kineto(every_other, False))
    assert report.verdict == "pass" and report.row("gemm")["change_percent"] == pytest.approx(0, abs=0.01)


def test_one_tick_of_a_coarse_clock_is_no_evidence(kerngate):
    def run(time):
        return kineto(launches({"tiny": time, "large": 100}, jitter=0), digits=0)
    assert gate(kerngate, (run(2),) * 3, (run(3),) * 3).row("tiny")["verdict"] == "inconclusive"
    assert gate(kerngate, run(2), run(5)).failing == ["tiny"]


def test_a_swap_is_judged_by_its_net_and_hides_no_regression(kerngate):
    def run(second, factor=1.0):
        layers = [("conv_a", 100.0 * factor, [8, 1, 1]), ("relu", 50.0, [1, 1, 1]), (second, 2000.0, [64, 1, 1])]
        return [(name, time, step, {"grid": grid}) for step in range(6) for name, time, grid in layers]
    assert gate(kerngate, run("conv_a"), run("conv_b")).verdict == "pass"
    row = gate(kerngate, run("conv_a"), run("conv_b", 1.5)).row("conv_a")
    assert (row["verdict"], row["match"]) == ("fail", "replaced") and "conv_a is 50.0% slower" in row["reason"]


def test_a_summary_is_judged_by_its_statistics(kerngate):
    def stats(factor, stall=0):
        head = "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name\n"
        mixed = [1000.0 * factor] * 30 + [90000.0 * factor] * 19 + [90000.0 * factor + stall]
        mean = sum(mixed) / 50
        deviation = math.sqrt(sum((time - mean) ** 2 for time in mixed) / 49)
        figures = f"{mean:.1f},{mixed[0]},{mixed[0]:.0f},{mixed[-1]:.0f},{deviation:.1f}"
        return head + f"100.0,{sum(mixed):.0f},50,{figures},k\n"
    assert gate(kerngate, stats(1), stats(1.25)).failing == ["k"]
    assert gate(kerngate, stats(1), stats(1, stall=5e6)).failing == []


def test_a_benchmarks_repetitions_teach_its_noise(kerngate):
    def run(factor, spread, count=10):
        return google_benchmark({"BM_a": [500 * factor * (1 + spread * (i % 3 - 1)) for i in range(count)]})
    assert gate(kerngate, run(1, 0.002), run(1.12, 0.002, 7)).failing == ["BM_a"]
    assert gate(kerngate, run(1, 0.1), run(1.12, 0.1)).verdict == "inconclusive"


def test_a_small_benchmark_is_not_under_the_floor(kerngate):
    sides = [google_benchmark({"BM_small": [time], "BM_large": [5e6]}) for time in (10.0, 20.0)]
    assert gate(kerngate, *sides).failing == ["BM_small"]


def test_calibrate_fits_a_policy_that_quiets_a_noisy_kernel(kerngate):
    name = 'odd<"a\\b", float*> é'
    kernels = MODEL | {name: 200.0}
    factors = (1, 1.3, 0.9, 1.2, 1.05, 0.85, 1.25, 1)
    paths = [kerngate.write(f"run{seed}.json", kineto(launches(kernels, seed=seed, **{name: factor})))
             for seed, factor in enumerate(factors)]
    policy = kerngate("calibrate", *paths).stdout
    assert policy.count("limit:") == 1 and "of 16 comparisons" in policy and "Smallest slowdown" in policy
    kerngate("check", paths[5], paths[1], expect=1)
    kerngate.write(".kerngate.yml", policy)
    assert kerngate.json("check", paths[5], paths[1])["warnings"] == []
    kerngate("check", paths[0], kerngate.write("slow.json", kineto(launches(kernels, norm=1.12))), expect=1)
    assert "at least 3 runs" in kerngate("calibrate", *paths[:2], expect=2).stderr


@pytest.mark.parametrize("steps", [10, 40])
def test_phases_that_all_grow_alike_are_another_length(kerngate, steps):
    def run(**options):
        return kineto([("setup", 3000.0, None), *sorted(launches(**options))], False)
    report = gate(kerngate, run(), run(steps=steps))
    assert (report.verdict, report.warnings) == ("pass", ["scaled"])
    assert gate(kerngate, run(), run(steps=steps, norm=1.3)).failing == ["norm"]


def test_a_run_that_lacks_a_benchmark_does_not_lower_its_mean(kerngate):
    both, slow, one = (google_benchmark({"A": [100.0]} | more) for more in ({"B": [50.0]}, {"B": [100.0]}, {}))
    assert gate(kerngate, (both, both), (slow, one)).failing == ["B"]


def test_a_quiet_history_does_not_rule_out_a_slower_machine(kerngate):
    assert gate(kerngate, BASE, launches(every=1.12), history=repeats(5)).verdict == "inconclusive"


def test_launches_that_scatter_over_ticks_average_the_clock_out(kerngate):
    sides = [kineto(launches({"tiny": time}, steps=500, jitter=0.2), digits=0) for time in (4.0, 4.9)]
    assert gate(kerngate, *sides).failing == ["tiny"]


def test_shrinking_work_is_not_warmup(kerngate):
    def run(factor):
        return [("k", 100.0 + factor * 900 * 0.9 ** step, step) for step in range(40)]
    assert "warm-up steps" not in gate(kerngate, run(1), run(1)).method
    assert gate(kerngate, run(1), run(3)).failing == ["k"]


def test_steps_whose_input_varies_are_a_small_sample(kerngate):
    def run(*sizes):
        return [(name, time * size if name == "norm" else time, step)
                for step, size in enumerate(sizes) for name, time in MODEL.items()]
    assert gate(kerngate, run(1, 0.92, 1.08), run(1.2, 1.3, 1.12)).row("norm")["verdict"] == "inconclusive"
    assert gate(kerngate, run(1, 0.92, 1.08), run(1.25, 1.15, 1.35)).failing == ["norm"]


def test_calm_short_kernels_vouch_for_each_other(kerngate):
    def run(count, **factors):
        return launches({f"k{index}": 5.0 + index / 10 for index in range(count)}, steps=1, **factors)
    assert gate(kerngate, run(3), run(3, k0=1.3)).verdict == "inconclusive"
    assert gate(kerngate, run(12), run(12, k0=1.3)).failing == ["k0"]


def test_a_disturbed_baseline_hides_no_large_regression(kerngate):
    disturbed = changed(launches(steps=30), "cast", 25, lambda index: index % 8 == 5)
    assert gate(kerngate, disturbed, launches(steps=30, cast=8)).failing == ["cast"]
