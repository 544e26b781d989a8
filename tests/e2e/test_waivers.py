"""A waiver accepts one change, once."""

import pytest
from llm_fixtures import serving, training
from report_fixtures import KERNELS, trace, waiver_in
from verdict_runs import MODEL, Report, gate, google_benchmark, kineto, launches

BASE = launches(jitter=0)


def exact(**options):
    return launches(jitter=0, **options)


def check(kerngate, before, after, expect):
    return Report(kerngate.json("check", kerngate.write("a.json", before), kerngate.write("b.json", after),
                                expect=expect))


def accept(kerngate, before, after, policy=""):
    """Pastes what the failing report offers, which must turn it green. Returns the lines."""
    kerngate.write(".kerngate.yml", policy or "version: 1\n")
    paths = kerngate.write("a.json", before), kerngate.write("b.json", after)
    waiver = waiver_in(kerngate("check", *paths, "--markdown", "-", expect=1).stdout)
    kerngate.write(".kerngate.yml", f"{policy}{waiver}\n")
    report = check(kerngate, before, after, 0)
    assert (report.verdict, report.warnings) == ("pass", [])
    return [line.strip(" -") for line in waiver.splitlines()[1:]]


@pytest.mark.parametrize("up_to, until, verdict, warnings", [
    ("40%", "2999-01-01", "waived", []), ("20%", "2999-01-01", "fail", []),
    ("40%", "2020-01-01", "fail", ["expired-waiver"])])
def test_a_waiver_covers_its_row_and_the_total(kerngate, up_to, until, verdict, warnings):
    waiver = f'waivers: [{{match: "gemm", up_to: {up_to}, reason: fp32, until: {until}}}]'
    report = gate(kerngate, BASE, exact(gemm=1.3), waiver)
    assert (report.row("gemm")["verdict"], report.total["verdict"], report.warnings) == (verdict, verdict, warnings)


def test_a_waiver_covers_no_other_row(kerngate):
    waiver = 'waivers: [{match: "gemm", up_to: 40%, reason: fp32}]'
    assert gate(kerngate, BASE, exact(gemm=1.3, norm=1.3), waiver).failing == ["norm"]


def test_a_pasted_waiver_is_spent_by_its_merge(kerngate):
    old, merged, later, tuned = (trace(gemm=time) for time in (4000, 5600, 7560, 2000))
    assert accept(kerngate, old, merged) == ['{match: "gemm", up_to: 50%, from: 4ms, to: 5.6ms, reason: "accepted"}']
    report = check(kerngate, merged, merged, 0)
    assert report.warnings == ["spent-waiver"] and "can go" in report["warnings"][0]["message"]
    assert check(kerngate, merged, later, 1).failing == ["gemm"]
    assert check(kerngate, tuned, trace(gemm=2700), 1).failing == ["gemm"]
    assert check(kerngate, trace(gemm=4300), trace(gemm=6000), 0).row("gemm")["verdict"] == "waived"
    assert check(kerngate, old, old, 0).warnings == []


@pytest.mark.parametrize("change, again", [
    ({"extra": 900}, {"extra": 1300}),
    ({"gemm": None, "tile": 3500, "reduce": 3000}, {"gemm": None, "tile": 5800, "reduce": 3000})], ids=["new", "swap"])
def test_so_is_that_of_a_new_or_swapped_kernel(kerngate, change, again):
    pool = "rules: [{regex: 'gemm|tile|reduce', group: matmul}]\n"
    assert len(accept(kerngate, trace(), trace(**change), pool)) == 1
    assert check(kerngate, trace(**change), trace(**again), 1).warnings == ["spent-waiver"]


@pytest.mark.parametrize("slow, bystander", [("k(Foo*)", "k(Foo&)"), ("多维卷积", "池化"), ("a?b", "a_b")])
def test_it_matches_nothing_else(kerngate, slow, bystander):
    kernels = KERNELS | {slow: 3000, bystander: 3000}
    accept(kerngate, trace(kernels), trace(kernels | {slow: 4500}))
    assert check(kerngate, trace(kernels), trace(kernels | {slow: 4500, bystander: 4200}), 1).failing == [bystander]


def test_it_names_no_innocent_row(kerngate):
    slower = {name: time * 1.045 for name, time in KERNELS.items()}
    kernel, total = sorted(accept(kerngate, trace(), trace(slower | {"add": 600}), "noise: off\n"))
    assert kernel.startswith('{match: "add"') and total.startswith("{of: total")
    assert check(kerngate, trace(), trace(slower | {"add": 600, "gelu": 650}), 1).failing == ["gelu"]


def test_a_step_has_a_waiver_of_its_own(kerngate):
    line, = accept(kerngate, kineto(BASE), kineto(BASE, gap=200))
    assert line.startswith("{of: step")
    assert check(kerngate, kineto(BASE, gap=200), kineto(BASE, gap=400), 1).warnings == ["spent-waiver"]


def test_so_has_peak_memory(kerngate):
    old, merged, later = (training(peak=gibibytes << 30) for gibibytes in (1, 2, 3))
    line, = accept(kerngate, old, merged)
    assert line.startswith("{of: memory") and check(kerngate, merged, later, 1).warnings == ["spent-waiver"]


def test_it_stays_in_its_phase(kerngate):
    def slowed(*phases):
        return serving(slow=lambda kernel, layer, decodes: 1.6 if kernel == "attention" and decodes in phases else 1)

    line, = accept(kerngate, slowed(), slowed(True))
    assert 'phase: "decode"' in line
    assert check(kerngate, slowed(), slowed(True, False), 1).workload["phase"] == "prefill"


def test_a_benchmark_of_a_few_nanoseconds(kerngate):
    old, merged, later = (google_benchmark({"hash": [time] * 5, "sort": [900.0] * 5}) for time in (0.5, 1.25, 2.5))
    line, = accept(kerngate, old, merged)
    assert "from: 0.5, to: 1.25," in line and check(kerngate, merged, later, 1).failing == ["hash"]


def test_it_stays_in_its_workload(kerngate):
    policy = "workloads:\n" + "".join(f"- {{name: {name}, baseline: base.json, candidate: {name}.json}}\n"
                                      for name in ("prefill", "decode"))
    for name, content in ("base", trace()), ("prefill", trace()), ("decode", trace(gemm=5600)):
        kerngate.write(f"{name}.json", content)
    kerngate.write(".kerngate.yml", policy)
    kerngate.write(".kerngate.yml", policy + waiver_in(kerngate("check", "--markdown", "-", expect=1).stdout))
    assert kerngate.json("check")["warnings"] == []
    kerngate.write("prefill.json", trace(gemm=5600))
    verdicts = {workload["name"]: workload["verdict"] for workload in kerngate.json("check", expect=1)["workloads"]}
    assert verdicts == {"prefill": "fail", "decode": "pass"}


def test_a_tiny_kernel_does_not_speak_for_its_pool(kerngate):
    sides = exact(kernels=MODEL | {"init": 5, "mlp": 500}), exact(kernels=MODEL | {"mlp_v2": 1500})
    assert gate(kerngate, *sides, "waivers: [{match: init, up_to: 300%, reason: tiny}]").verdict == "fail"
    assert gate(kerngate, *sides, "waivers: [{match: mlp, up_to: 300%, reason: large}]").verdict == "pass"


def test_a_waiver_without_figures_is_pointed_out_once_it_is_idle(kerngate):
    assert gate(kerngate, BASE, BASE, "waivers: [{match: gemm, up_to: 40%, reason: x}]").warnings == ["idle-waiver"]
