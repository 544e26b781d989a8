"""Pairing, causes and bounds through the real program, on generated traces."""

import json

import pytest

OTHERS = [("load", 300), ("store", 300)]


def trace(launches, registers=32):
    events = []
    for step in range(8):
        now = 5000 * step
        for name, duration in launches:
            shape = {"grid": [64, 1, 1], "block": [256, 1, 1], "registers per thread": registers}
            events.append({"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 7, "ts": now,
                           "dur": duration, "args": shape})
            now += duration + 1
    return json.dumps({"traceEvents": events})


def changed_rows(kerngate, baseline, candidate, expect, policy=None):
    if policy:
        kerngate.write(".kerngate.yml", "version: 1\n" + policy)
    paths = kerngate.write("a.json", baseline), kerngate.write("b.json", candidate)
    rows = kerngate.json("check", *paths, expect=expect)["workloads"][0]["kernels"]
    return [row for row in rows if row["match"] != "exact" or row["verdict"] != "pass"]


@pytest.mark.parametrize("after, expect", [([("other", 400)], 0), ([("other", 800)], 1),
                                           ([("head", 150), ("tail", 250)], 0), ([("head", 400), ("tail", 400)], 1)])
def test_a_replacement_is_judged_by_its_net(kerngate, after, expect):
    row, = changed_rows(kerngate, trace([("blur", 400), *OTHERS]), trace([*after, *OTHERS]), expect)
    assert (row["name"], row["match"]) == ("blur", "replaced")
    assert row["candidate_names"] == [name for name, _ in after]
    assert "launch order" in row["match_reason"] and row["causes"][0]["kind"] == "replaced"


def test_the_policy_forbids_a_pair(kerngate):
    rows = changed_rows(kerngate, trace([("blur", 400), *OTHERS]), trace([("other", 400), *OTHERS]), None,
                        'pairs: [{baseline: "blur", candidate: "other", forbid: true}]')
    assert sorted(row["match"] for row in rows) == ["added", "removed"]


def test_the_policy_forces_a_pair(kerngate):
    before, after = trace([("blur", 400), *OTHERS]), trace([OTHERS[0], ("other", 400), OTHERS[1]])
    assert len(changed_rows(kerngate, before, after, None)) == 2
    row, = changed_rows(kerngate, before, after, 0, 'pairs: [{baseline: "blur", candidate: "other"}]')
    assert "policy" in row["match_reason"]


def test_registers_fail_a_kernel_that_is_no_slower(kerngate):
    launches = [("blur", 400), *OTHERS]
    row, = changed_rows(kerngate, trace(launches), trace(launches, registers=80), 1,
                        'rules: [{match: "blur", max_registers: 64}]')
    assert row["causes"] == [{"kind": "registers", "message": "registers rose from 32 to 80"}]
