"""A policy does what it says, or says why it does not."""

import pytest
from verdict_runs import MODEL, gate, launches

BASE = launches(jitter=0)
NCCL = "ncclDevKernel_AllReduce_Sum_f32"


def run(**changed):
    return launches({name: time for name, time in (MODEL | changed).items() if time}, jitter=0)


@pytest.mark.parametrize("ignore_first", [False, True])
@pytest.mark.parametrize("bound, candidate", [("required: true", run(attention=0)), ("budget: 500us", BASE),
                                              ("max_calls: 0", BASE)], ids=["required", "budget", "max_calls"])
def test_ignore_cancels_no_bound(kerngate, bound, candidate, ignore_first):
    rules = [f"{{match: attention, {bound}}}", '{match: "att*", ignore: true}'][::-1 if ignore_first else 1]
    assert gate(kerngate, BASE, candidate, f"rules: [{', '.join(rules)}]").failing == ["attention"]


def test_ignore_still_shields_from_a_later_general_rule(kerngate):
    report = gate(kerngate, BASE, BASE, 'rules: [{match: gemm, ignore: true}, {match: "*", budget: 700us}]')
    assert (report.verdict, report.warnings) == ("pass", [])


@pytest.mark.parametrize("rules, words", [
    ('{match: "*", limit: 60%}, {match: cast, limit: 2%, budget: 1s}', "set 'limit': the one for '*' (line 1) comes"),
    ('{match: cast, limit: 2%}, {match: "ca*", ignore: true}', "ignores all that it matches"),
    ('{regex: "^a", budget: 1s, max_calls: 9}, {match: add, budget: 1us, max_calls: 0}', "'budget' and 'max_calls'")])
def test_a_rule_that_never_applies_is_named(kerngate, rules, words):
    warning, = gate(kerngate, BASE, BASE, f"rules: [{rules}]")["warnings"]
    assert warning["code"] == "overruled-rule" and words in warning["message"]


def test_a_workload_may_overrule_the_policy(kerngate):
    kerngate.write("a.csv", "name,duration_ns\ngemm,1000\n")
    kerngate.write(".kerngate.yml", "rules: [{match: gemm, limit: 2%}]\nworkloads:\n"
                                    "- {name: w, baseline: a.csv, candidate: a.csv, rules: [{match: g*, limit: 9%}]}")
    assert [warning["code"] for warning in kerngate.json("check")["warnings"]] == ["same-file"]


@pytest.mark.parametrize("policy", [
    'rules: [{match: "*", ignore: true}]', "limits: {kernel: off, total: off, step: off}",
    'limits: {total: off, step: off}, rules: [{match: "*", limit: off}]', "limits: {floor: 20ms, step: off}"])
def test_a_policy_that_gates_nothing_is_refused(kerngate, policy):
    error = gate(kerngate, BASE, launches(every=3), policy)["error"]
    assert error["code"] == "policy" and "gates nothing" in error["message"] and "policy.yml" in str(error)


@pytest.mark.parametrize("policy", ['rules: [{match: gemm, budget: 1s}, {match: "*", ignore: true}]',
                                    "limits: {kernel: off, total: off}", "limits: {kernel: off, step: off}"])
def test_one_limit_or_bound_is_enough(kerngate, policy):
    assert gate(kerngate, BASE, BASE, policy).verdict == "pass"


def test_a_floor_above_the_total_is_named_where_the_step_is_still_gated(kerngate):
    assert gate(kerngate, BASE, BASE, "limits: {floor: 20ms}").warnings == ["floor-above-total"]


def test_a_rule_governs_communication_though_it_matches_a_kernel_too(kerngate):
    sides = (run(**{NCCL: time, "pack_AllReduce": 50}) for time in (500, 2500))
    assert gate(kerngate, *sides, 'rules: [{match: "*AllReduce*", limit: 5%}]').failing == [NCCL]


def test_a_rule_for_kernels_leaves_api_calls_off_and_says_so(kerngate):
    report = gate(kerngate, run(myKernel=50), run(myKernel=50), 'rules: [{match: "*Kernel", limit: 5%}]')
    assert (report.row("cudaLaunchKernel")["verdict"], report.warnings) == ("ignored", ["rule-skips-api"])


@pytest.mark.parametrize("pair, verdict", [
    ("", "inconclusive"), ("{baseline: mlp, candidate: mlp_debug}", "fail"),
    ("{baseline: mlp, candidate: mlp_debug, forbid: true}", "pass")])
def test_a_kernel_that_is_renamed_into_an_ignored_name(kerngate, pair, verdict):
    policy = f'rules: [{{match: "*debug*", ignore: true}}], pairs: [{pair}]'
    assert gate(kerngate, run(mlp=500), run(mlp_debug=5000), policy).verdict == verdict


@pytest.mark.parametrize("rule, verdict", [
    ("match: init, limit: off", "fail"), ("match: init, limit: 900%", "fail"), ("match: init, noise: 300%", "fail"),
    ("match: mlp_v2, limit: off", "fail"), ("match: mlp, limit: off", "pass"), ("match: mlp_v2, limit: 900%", "pass")])
def test_lenience_does_not_spread_over_a_pool_or_a_rename(kerngate, rule, verdict):
    report = gate(kerngate, run(init=5, mlp=500), run(mlp_v2=1500), f"rules: [{{{rule}}}]")
    assert report.row("mlp_v2")["verdict"] == verdict


def test_calibrate_fits_any_number_of_noisy_kernels_into_a_policy(kerngate):
    names = [f"k{n}_{'x' * 140}" for n in range(6000)]
    for number in range(3):
        rows = "".join(f"{name},{(n + 1) * 1000 * (2 + (n + number) % 3)}\n" for n, name in enumerate(names))
        kerngate.write(f"runs/{number}.csv", "name,duration_ns\n" + rows)
    fitted = kerngate("calibrate", "runs", "--policy", kerngate.write("p.yml", "limits: {floor: off}")).stdout
    assert len(fitted) < 2**20 and names[-1] in fitted and "floor:" in fitted
    kerngate("check", "runs/0.csv", "runs/1.csv", "--policy", kerngate.write("fitted.yml", fitted))
