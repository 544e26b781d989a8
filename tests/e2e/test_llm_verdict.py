"""Serving and training runs: phases, layers, graphs, collectives and memory."""

import json

import pytest
from llm_fixtures import ALL_REDUCE, DECODES, PREFILL, Recording, rank_of_job, serving, sglang_step, stepped, training
from verdict_runs import gate


def verdicts(report):
    return {workload["name"]: workload["verdict"] for workload in report["workloads"]}


def causes(row):
    return {cause["kind"]: cause["message"] for cause in row["causes"]}


def slower(factor, kernel=None, layer=None, decodes=None):
    wanted = kernel, layer, decodes
    return lambda *found: factor if all(want in (None, have) for want, have in zip(wanted, found)) else 1


@pytest.mark.parametrize("phase, other", [("decode", "prefill"), ("prefill", "decode")])
def test_each_phase_is_judged_by_itself(kerngate, phase, other):
    report = gate(kerngate, serving(), serving(slow=slower(1.6, "attention", decodes=phase == "decode"), seed=1))
    assert list(verdicts(report).items()) == [(phase, "fail"), (other, "pass")]
    assert report.failing == ["attention"] and report.workload["phase"] == phase


def test_a_snapshot_keeps_phases_and_layers(kerngate):
    kerngate("snapshot", kerngate.write("base.json", serving()), "--output", "base.kgs")
    kerngate.write("new.json", serving(slow=slower(2, "MLP", 2, True), seed=1))
    stored, direct = (kerngate.json("check", name, "new.json", expect=1) for name in ("base.kgs", "base.json"))
    assert [each["kernels"] for each in stored["workloads"]] == [each["kernels"] for each in direct["workloads"]]


def test_another_mix_of_steps_is_no_change(kerngate):
    small, large = [(8, 8)], [(64, 64)]
    candidate = serving(PREFILL * 2 + large * 9 + small * 5, seed=1)
    report = gate(kerngate, serving(PREFILL + small * 10 + large * 4), candidate)
    assert verdicts(report) == {"prefill": "pass", "decode": "pass"} and "unlike-steps" in report.warnings
    assert all(abs(workload["total"]["change_percent"]) < 1 for workload in report["workloads"])


def test_smaller_batches_hide_no_regression(kerngate):
    candidate = serving([(8, 8)] * 12 + [(64, 64)] * 6, slow=slower(1.3, "MLP"))
    assert gate(kerngate, serving([(8, 8)] * 6 + [(64, 64)] * 12), candidate).failing == ["gemm"]


@pytest.mark.parametrize("steps, words", [(DECODES, "decode steps of batch size 8"), ([(8, 2000)], "2,000 tokens")])
def test_different_work_is_refused(kerngate, steps, words):
    report = gate(kerngate, serving(PREFILL, sglang_step), serving(steps, sglang_step))
    assert words in report["error"]["message"] and "4,000 tokens" in report["error"]["message"]


def test_a_prefill_that_went_unjudged_is_no_pass(kerngate):
    report = gate(kerngate, serving(), serving(DECODES))
    assert report.verdict == "inconclusive" and "prefill" in report["summary"]


@pytest.mark.parametrize("name", [lambda *_: "ProfilerStep#0", lambda *_: "forward"])
def test_a_prefill_that_nothing_names_is_no_warm_up(kerngate, name):
    assert gate(kerngate, serving(name=name), serving(name=name, seed=1)).verdict == "pass"
    for phase in "prefill", "decode":
        candidate = serving(name=name, slow=slower(1.6, "attention", decodes=phase == "decode"), seed=1)
        report = gate(kerngate, serving(name=name), candidate)
        assert (report.workload["phase"], report.failing) == (phase, ["attention"])


def test_history_is_divided_as_the_sides_are(kerngate):
    history = (*(serving(seed=seed) for seed in range(2, 6)), serving(DECODES, seed=6))
    report = gate(kerngate, serving(), serving(seed=1), history=history)
    assert {each["name"]: each["history_runs"] for each in report["workloads"]} == {"prefill": 4, "decode": 5}


def test_one_slow_layer_fails_though_its_kernel_is_within_the_limit(kerngate):
    report = gate(kerngate, serving(DECODES, layers=36), serving(DECODES, slow=slower(2, "MLP", 17), layers=36, seed=1))
    row = report.row("gemm")
    assert row["verdict"] == "fail" and row["change_percent"] < 2 and "Layer_17.MLP_17" in row["reason"]
    assert causes(row)["place"].startswith("in Layer_17.MLP_17, aten::mm [8, 1000] x [1000, 50000], model.py:212 (7.4")


@pytest.mark.parametrize("factor", [2, 30])
def test_one_slow_launch_of_a_layer_is_named_and_may_be_a_stall(kerngate, factor):
    report = gate(kerngate, serving(PREFILL, layers=36), serving(PREFILL, slow=slower(factor, "MLP", 17), layers=36))
    assert report.row("gemm")["verdict"] == "inconclusive" and "MLP_17" in report.row("gemm")["reason"]


def test_the_forward_pass_is_judged_apart_from_the_backward(kerngate):
    assert gate(kerngate, training(), training(seed=1)).verdict == "pass"
    report = gate(kerngate, training(), training(forward=1.25, seed=1))
    assert report.total["change_percent"] < 3 and report.failing == ["gemm"]
    assert "slower in forward" in report.row("gemm")["reason"]
    total = gate(kerngate, training(), training(forward=1.25), "noise: off, limits: {kernel: off}").total
    assert total["verdict"] == "fail" and total["reason"] == "25.0% slower in forward"


def test_a_rule_can_name_a_phase_and_a_module(kerngate):
    baseline, candidate = serving(), serving(slow=slower(1.6, "MLP", decodes=True), seed=1)
    free = 'limits: {total: off, step: off}, rules: [{match: "*", phase: %s, module: "*%s*", limit: 80%%}]'
    report = gate(kerngate, baseline, candidate, free % ("decode", "MLP"))
    assert report.verdict == "pass" and not report.warnings
    assert {"gemm", "gemm [in *MLP*]"} < {row["name"] for row in report["workloads"][1]["kernels"]}
    assert gate(kerngate, baseline, candidate, free % ("prefill", "MLP")).failing == ["gemm"]
    assert gate(kerngate, baseline, candidate, free % ("decode", "Projection")).failing == ["gemm"]
    assert "unmatched-rule" in gate(kerngate, baseline, candidate, free % ("decode", "Typo")).warnings
    assert "unmatched-rule" in gate(kerngate, baseline, candidate, free % ("typo", "MLP")).warnings


def test_a_rule_can_name_a_part_of_a_training_step(kerngate):
    policy = "rules: [{match: gemm, phase: forward, budget: 310us}]"
    assert gate(kerngate, training(), training(seed=1), policy).verdict == "pass"
    assert gate(kerngate, training(1.1), training(1.1, seed=1), policy).failing == ["gemm [in forward]"]


def test_a_required_kernel_need_not_run_in_every_phase(kerngate):
    def run(seed):
        recording = Recording(seed)
        for batch, tokens in PREFILL + DECODES:
            with recording.annotation(sglang_step(batch, tokens)):
                recording.launch("paged" if batch == tokens else "flash", 500)
        return recording.text()

    report = gate(kerngate, run(0), run(1), "rules: [{match: paged, required: true}]")
    assert report.verdict == "pass" and not report.warnings


@pytest.mark.parametrize("by, name", [("module", "Model_0.Layer_2.MLP_2"),
                                      ("operator", "aten::mm"), ("phase", "decode")])
def test_check_can_judge_other_rows_than_kernels(kerngate, by, name):
    kerngate.write("a.json", serving(DECODES))
    kerngate.write("b.json", serving(DECODES, slow=slower(3, "MLP", 2)))
    report = kerngate.json("check", "a.json", "b.json", "--by", by, expect=1)
    assert [row["name"] for row in report["workloads"][0]["kernels"] if row["verdict"] == "fail"] == [name]
    assert report["summary"].startswith(f"1 {by} over")


def replayed(recording):
    recording.call("cudaGraphLaunch")
    for layer in range(20):
        recording.run(f"kernel_{layer % 4}", 10)


def launched(host_time, synchronize=False):
    def body(recording):
        for layer in range(20):
            recording.launch(f"kernel_{layer % 4}", 10, host_time)
            if synchronize:
                recording.synchronize()

    return body


def test_losing_a_graph_fails_and_says_so(kerngate):
    report = gate(kerngate, stepped(replayed), stepped(launched(14)))
    step = report.workload["step"]
    assert step["verdict"] == "fail" and "graph replays became single launches" in report["summary"]
    assert "1 -> 0 replays and 0 -> 20 launches" in causes(step)["graph"] and "host-bound" in causes(step)
    assert gate(kerngate, stepped(replayed), stepped(launched(1))).verdict == "pass"


def test_a_new_synchronisation_is_named(kerngate):
    step = gate(kerngate, stepped(launched(8)), stepped(launched(8, synchronize=True))).workload["step"]
    assert step["verdict"] == "fail" and "cudaStreamSynchronize, 1 -> 21" in causes(step)["synchronization"]


def two_streams(time, side_by_side):
    def body(recording):
        before = recording.device_free
        recording.launch("gemm", time)
        recording.device_free = before if side_by_side else recording.device_free
        recording.launch("experts", time, stream=8)

    return stepped(body)


def test_lost_overlap_is_named(kerngate):
    step = gate(kerngate, two_streams(1000, True), two_streams(1000, False)).workload["step"]
    assert step["verdict"] == "fail" and list(causes(step)) == ["overlap"]


def test_kernels_that_slow_each_other_fail_only_when_together_they_take_longer(kerngate):
    report = gate(kerngate, two_streams(1000, False), two_streams(1600, True))
    assert report.verdict == "inconclusive" and report.row("gemm")["reason_code"] == "runs-beside-others"
    assert gate(kerngate, two_streams(1000, False), two_streams(2400, True)).failing == ["experts", "gemm"]


@pytest.mark.parametrize("norm, failing", [(30, []), (60, ["norm"])])
def test_a_dependent_launch_is_not_charged_its_wait(kerngate, norm, failing):
    def body(early, time):
        def run(recording):
            for _ in range(4):
                recording.launch("gemm", 400)
                recording.launch("norm", time, early=early)

        return run

    report = gate(kerngate, stepped(body(0, 30)), stepped(body(350, norm)))
    assert report.failing == failing and "impossible-duration" not in report.warnings
    assert report.row("norm")["change_percent"] == pytest.approx(100 * (norm / 30 - 1), abs=1)


def job(**how):
    return tuple(rank_of_job(rank, **how) for rank in (0, 1))


def test_with_all_ranks_a_collective_costs_its_shortest_time(kerngate):
    assert gate(kerngate, job(), job(cost=300)).failing == [ALL_REDUCE]
    assert not gate(kerngate, job(), job(cost=300), "limits: {communication: off}").failing
    report = gate(kerngate, job(), job(late_rank=1), "limits: {step: off}")
    assert report.verdict == "pass" and abs(report.row(ALL_REDUCE)["change_percent"]) < 1
    assert any("rank 1 holds the others up: they wait 300 us" in each["message"] for each in report["warnings"])


def test_one_process_with_several_devices_has_all_its_ranks(kerngate):
    def run(**how):
        first, second = (json.loads(text) for text in job(**how))
        first["traceEvents"] += [event for event in second["traceEvents"] if event["cat"] == "kernel"]
        return json.dumps(first | {"distributedInfo": {}})

    assert abs(gate(kerngate, run(), run(late_rank=0)).row(ALL_REDUCE)["change_percent"]) < 1
    assert gate(kerngate, run(), run(cost=300)).failing == [ALL_REDUCE]


def test_with_one_rank_a_slower_collective_is_inconclusive(kerngate):
    report = gate(kerngate, rank_of_job(0), rank_of_job(0, late_rank=1))
    assert report.verdict == "inconclusive" and report.row(ALL_REDUCE)["reason_code"] == "may-be-waiting"
    assert gate(kerngate, rank_of_job(0), rank_of_job(0, cost=201)).verdict == "pass"
    assert gate(kerngate, rank_of_job(0), rank_of_job(0, cost=500), "limits: {communication: off}").verdict == "pass"


def test_peak_memory_is_gated(kerngate):
    assert gate(kerngate, training(), training(peak=int(1.04 * 2**30))).verdict == "pass"
    assert gate(kerngate, training(), training(peak=2 << 30), "limits: {memory: off}").verdict == "pass"
    paths = kerngate.write("a.json", training()), kerngate.write("b.json", training(peak=2 << 30))
    text = kerngate("check", *paths, expect=1).stdout
    assert "peak memory" in text.splitlines()[0] and "1.00 GiB" in text and "2.00 GiB" in text


def test_memory_that_one_side_did_not_record_is_no_improvement(kerngate):
    report = gate(kerngate, training(), training().replace("Total Allocated", "unread"))
    assert report["summary"].startswith("no regression;") and report.warnings == ["missing-figure"]


def test_the_fullest_rank_has_the_peak(kerngate):
    def ranks(*peaks):
        return tuple(training(peak=peak << 30, rank=rank) for rank, peak in enumerate(peaks))

    assert gate(kerngate, ranks(2, 2), ranks(1, 3)).row("peak_memory")["change_percent"] == 50


def test_the_comment_names_what_replaced_a_kernel(kerngate):
    def run(*kernels):
        launches = ("gemm", 900), *kernels, ("norm", 90)
        return stepped(lambda recording: [recording.launch(*launch) for launch in launches])

    kerngate.write("a.json", run(("flash", 500)))
    kerngate.write("b.json", run(("quantise", 100), ("sage", 900)))
    comment = kerngate("check", "a.json", "b.json", "--markdown", "-", expect=1).stdout.split("<details")[0]
    assert "| `flash -> sage` |" in comment and "more launches" not in comment
    assert "flash was replaced by sage and quantise: +50" in comment.replace("`", "")
