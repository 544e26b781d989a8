"""A file that shows lost work is never judged, and a row's kind comes from its profiler."""

import gzip
import json

import pytest

from ingest_fixtures import V3_STATS, kineto, span, v3_calls, v3_kernels, warnings, write_all


def launches(count=400, kernel=lambda at, event: event, call="cudaLaunchKernel", more=(), name="gemm", **header):
    """`kernel` may change each launch, or return None to lose it."""
    events = list(more)
    for at in range(count):
        start = 10**7 + 1000 * at
        events += [span("cuda_runtime", call, start, 2, correlation=at + 1),
                   kernel(at, span("kernel", name, start + 5, 500.5, 0, device=0, stream=7, correlation=at + 1))]
    return json.dumps({"schemaVersion": 1, **header, "traceEvents": [event for event in events if event]})


def without(lost):
    return lambda at, event: None if at in lost else event


def onnx(provider):
    return json.dumps([span("Node", "mm_kernel_time", 5, 20, provider=provider), span("Session", "model_run", 1, 90)])


def xla(*events):
    names = [{"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}
             for pid, name in ((701, "/host:CPU"), *events[:1])]
    return json.dumps({"traceEvents": [*names, span("", "dot", 5, 20, 701, hlo_op="dot"), *events[1:]]})


def script(*periods):
    return "".join(f"app 7 1.{at:06}: {period} cycles: 40 f (/app)\n" for at, period in enumerate(periods))


def stats(*rows):
    return "Name,Calls,TotalDurationNs,AverageNs,Percentage\n" + "".join(
        f"{name},10,{total},{total // 10},{share}\n" for name, total, share in rows)


NVPROF = """==7== NVPROF is profiling process 7, command: ./app
{}==7== Profiling result:
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:  {:6.2f}%  100.00ms       100  1.0000ms  1.0000ms  1.0000ms  scan(int*)
      API calls:  100.00%  1.0000ms  {:8}  10.000us  10.000us  10.000us  cudaLaunchKernel
"""
NCU = "ID,Process ID,Kernel Name,Metric Name,Metric Unit,Metric Value,Rule Description\n"
CAPTURE = [span("cuda_runtime", f"cudaStream{edge}Capture", 10**7 + at, 1, correlation=9000 + at)
           for edge, at in (("Begin", 99_500), ("End", 199_500))]
STEPS = [span("user_annotation", f"ProfilerStep#{at}", 10**7 + 10_000 * at - 1, 9999) for at in range(10)]

LOST = {
    "a full buffer": (launches(50, more=STEPS), "4 of its 10 steps"),
    "a hole": (launches(kernel=without({200})), "1 of its 400 launch calls have no kernel"),
    "a tail": (launches(kernel=without(range(300, 400))), "launch calls have no kernel"),
    "graphs": (launches(call="hipGraphLaunch", kernel=without({200})), "graph launches have no kernels"),
    "no stamps": (launches(kernel=lambda at, e: e | {"ts": 0, "dur": 0} if at > 390 else e), "9 of a kernel's 400"),
    "no duration": (launches(kernel=lambda at, e: e | {"dur": 0} if at % 2 else e), "have no times"),
    "reversed": (launches(kernel=lambda at, e: e | {"dur": -1} if at % 2 else e), "have no times"),
    "PyTorch's log": (launches(INFO=["Record counts: CUPTI stopped early? = 1"]), "lost records"),
    "a damaged phase": (launches(kernel=lambda at, e: e | {"ph": "Y"} if not at else e), "may be work"),
    "nvprof's notice": (NVPROF.format("==7== Warning: Found 5 invalid records in the result.\n", 100, 100),
                        "lost records"),
    "nvprof's calls": (NVPROF.format("", 100, 150), "50 of its 150 launch calls"),
    "nvprof's rows": (NVPROF.format("", 60, 100), "percentages lack 40"),
    "ncu's notice": ("==ERROR== LaunchFailed\n" + NCU + "0,9,k,Duration,us,2.5,\n", "lost records"),
    "rows": (stats(("a", 50000, 50), ("b", 30000, 30)), "percentages lack 20"),
    "two runs in a file": (stats(("a", 50000, 100)) + stats(("a", 90000, 100)), "further tables"),
    "overruns": (launches(kernel=lambda at, e: e | {"dur": 9000} if at % 2 == 0 else e), "cannot be true"),
    "a zeroed row": (stats(("a", 50000, 50), ("b", 0, 50)), "have no times"),
    "a wild period": (script(*[250000] * 50, 2**40), "1 of its 51 samples have a weight"),
    "a wild stack": ("main;f 30\nmain;g 92233720369095933\n", "have a weight"),
    "lost samples": (script(*[250000] * 50) + "app 7 2.0: PERF_RECORD_LOST lost 9\n", "perf lost 9"),
    "launch times": (onnx("TensorrtExecutionProvider"), "only those of the launches"),
    "a silent GPU": (xla((1, "/device:GPU:0")), "recorded nothing"),
    "a TPU": (xla((1, "/device:TPU:0"), span("", "fusion", 9, 500, 1)), "may be work"),
    "an accelerator": (launches(0, more=[span("cpu_op", "mm", 1, 5), span("npu", "mm", 9, 500, 1)]), "may be work"),
}
WHOLE = {
    "an idle last step": launches(90, more=STEPS),
    "edges": launches(kernel=without({0, 398, 399})),
    "a capture": launches(kernel=without(range(100, 200)), more=CAPTURE),
    "a wrapper": launches(more=[span("cuda_driver", "cuLaunchKernel", 10**7 + 1000 * at, 1, correlation=5000 + at)
                                for at in range(400)]),
    "a coarse clock": launches(kernel=lambda at, e: e | {"dur": at % 2}),
    "rounded rows": stats(("a", 97000, 97), *[(f"k{n}", 30, 0) for n in range(100)]),
    "two views in a file": stats(("a", 50000, 100)) * 2,
    "nvprof": NVPROF.format("", 100, 100),
    "a period that ramps up": script(1, 1, 1, 9, 300, 2_000_000),
    "ONNX Runtime on a CPU": onnx("CPUExecutionProvider"),
    "XLA on a CPU": xla(),
    "other host spans": launches(0, more=[span("cpu_op", "mm", 1, 5), span("enqueue", "mm", 9, 500)]),
}


@pytest.mark.parametrize("loss", LOST)
def test_a_loss_stops_the_gate_and_is_shown_elsewhere(kerngate, loss):
    content, words = LOST[loss]
    write_all(kerngate, {"t": content, "lenient.yml": "allow: [truncated]\n"})
    assert words in kerngate("check", "t", "t", expect=2).stderr
    assert words in kerngate("snapshot", "t", "--output", "s.kgs", expect=2).stderr
    assert words in kerngate("snapshot", "t", "--output", "s.kgs", "--policy", "lenient.yml").stderr
    assert words in kerngate("check", "s.kgs", "s.kgs", expect=2).stderr
    kerngate("check", "s.kgs", "t", "--policy", "lenient.yml")


@pytest.mark.parametrize("kind", WHOLE)
def test_what_only_looks_like_a_loss(kerngate, kind):
    kerngate("snapshot", kerngate.write("t", WHOLE[kind]), "--output", "s.kgs")


def test_whole_ranks_do_not_dilute_a_broken_one(kerngate):
    write_all(kerngate, {f"job/rank{rank}.json": launches(kernel=without({200} if rank == 5 else ()))
                         for rank in range(8)})
    assert "1 of its 400" in kerngate("check", "job", "job", expect=2).stderr


def test_a_loss_shows_against_the_files_beside_it(kerngate):
    cut = "".join(v3_kernels().splitlines(True)[:3])
    calls = v3_calls(*[("HIP_RUNTIME_API", "hipLaunchKernel", n + 1, 10**12 - 9 + n, 10**12 - 8 + n) for n in range(3)])
    write_all(kerngate, {"a/1_kernel_trace.csv": cut, "a/1_kernel_stats.csv": V3_STATS,
                         "b/1_kernel_trace.csv": cut, "b/1_hip_api_trace.csv": calls})
    assert "lacks 1 of the 3 launches" in kerngate("check", "a", "a", expect=2).stderr
    assert "1 of its 3 launch calls" in kerngate("check", "b", "b", expect=2).stderr


def test_a_broken_run_is_left_out_of_the_history(kerngate):
    write_all(kerngate, {"t.json": launches(), "old.json": LOST["a tail"][0]})
    report = kerngate.json("check", "t.json", "t.json", "--history", "old.json")
    assert "old.json" in warnings(report)["history-skipped"]


@pytest.mark.parametrize("text", [v3_kernels(), script(1, 2, 3), "main;f 3\nmain;g 4\n"])
def test_zero_bytes_after_text(kerngate, text):
    assert kerngate("hotspots", kerngate.write("t", text + "\0" * 4096), expect=2).stderr


@pytest.mark.parametrize("name, args, gated", [
    ("nccl_pack", {}, True), ("void pack<ncclDevKernel>(ncclComm*)", {}, True), ("nvshmem_halo_stencil", {}, True),
    ("void deep_ep::layout::get_dispatch_layout<256>(long*)", {}, True), ("ncclAllReduceHelper", {}, True),
    ("ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)", {}, False),
    ("ncclAllReduceRingLLKernel_sum_f32", {}, False),
    ("_ZN4vllm26cross_device_reduce_1stageIfLi2EEEvPi", {}, False),
    ("void deep_ep::intranode::dispatch<8>(int*)", {}, False), ("ring", {"Collective name": "allreduce"}, False),
])
def test_communication_is_known_by_its_symbol_or_its_profiler(kerngate, name, args, gated):
    def slowed(factor):
        own = {"name": name, "dur": 100.5 * factor}
        return launches(40, lambda at, e: e | own | {"args": e["args"] | args} if at % 2 else e)

    write_all(kerngate, {"a.json": slowed(1), "b.json": slowed(4)})
    kerngate("snapshot", "a.json", "--output", "a.kgs")
    rows = kerngate.json("check", "a.kgs", "b.json", expect=None)["workloads"][0]["kernels"]
    assert any(row["verdict"] == "fail" and name in row["candidate_names"] for row in rows) == gated


def test_a_copy_is_known_by_its_whole_name_or_its_table(kerngate):
    table = stats(("CopyImageKernel", 4000, 40), ("CopyHostToDevice", 3000, 30), ("FillBuffer", 3000, 30))
    write_all(kerngate, {"results.stats.csv": table, "1_kernel_stats.csv": table,
                         "rocm.json": launches(4, lambda at, e: e | {"name": "__amd_rocclr_copyBuffer"} if at else e)})
    found = [kerngate.json("hotspots", name)["calls"]
             for name in ("results.stats.csv", "1_kernel_stats.csv", "rocm.json")]
    assert found == [10, 30, 1]


@pytest.mark.parametrize("advice", ['One.\nSee "Spills" here.', 'See "A", or "B".\nThen "C", too.'])
def test_advice_with_quotes(kerngate, advice):
    rows = "".join(f'"{n}","9","k","Duration","us","2.5",\n"{n}","9","k","","","","{advice}"\n' for n in range(2))
    assert kerngate.json("hotspots", kerngate.write("ncu.csv", NCU + rows))["total_ns"] == 5000


def test_exports_of_one_run_are_no_repeats(kerngate):
    a, b = "0,9,a,Duration,us,20.5,\n", "1,9,b,Duration,us,30.5,\n"
    write_all(kerngate, {"apart/a.csv": NCU + a, "apart/b.csv": NCU + b,
                         "within/a.csv": NCU + a, "within/all.csv": NCU + a + b})
    for folder in ("apart", "within"):
        report = kerngate.json("hotspots", folder)
        assert (report["input"]["runs"], report["calls"], report["total_ns"]) == (1, 2, 51000)


@pytest.mark.parametrize("counters, calls", [("AB", 1), ("AA", 2)])
def test_passes_are_no_more_launches_but_processes_are(kerngate, counters, calls):
    rows = "".join(f"g{n},1,k,{1000 * n + 5},{1000 * n + 905},{name},7\n" for n, name in enumerate(counters))
    table = "GUID,Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,Counter_Name,Counter_Value\n" + rows
    assert kerngate.json("hotspots", kerngate.write("pmc_perf.csv", table))["calls"] == calls


@pytest.mark.parametrize("scope, calls", [("{}", 8), ("{range: decode}", 4), ("{device: 1}", 4)])
def test_a_scope_restricts_api_calls(kerngate, scope, calls):
    write_all(kerngate, {"t.json": kineto(), "p.yml": f"scope: {scope}\n"})
    kerngate("snapshot", "t.json", "--output", "s.kgs", "--policy", "p.yml")
    assert kerngate.json("hotspots", "s.kgs", "--kind", "api")["calls"] == calls


def test_a_bomb_is_refused_before_its_launches_are_kept(kerngate):
    bomb = kerngate.write("bomb.gz", gzip.compress(b"name,duration_ns\n") + gzip.compress(b"k,1\n" * 2_000_000) * 100)
    error = kerngate("check", bomb, bomb, expect=2).stderr
    assert "500 times its size" in error and int(error.split("byte ")[1].split(":")[0]) < 4 << 20


def test_gaps_in_dispatch_numbers_are_a_filter_only_when_every_run_has_them(kerngate):
    def table(numbers):
        return "Index,KernelName,BeginNs,EndNs\n" + "".join(f"{n},k,{10**9 + n * 1000},{10**9 + n * 1000 + 900}\n"
                                                            for n in numbers)

    write_all(kerngate, {"whole.csv": table(range(40)), "thin.csv": table(range(0, 40, 2))})
    kerngate("snapshot", "whole.csv", "--output", "whole.kgs")
    assert "19 of its 39 dispatch numbers" in kerngate("check", "whole.kgs", "thin.csv", expect=2).stderr
    kerngate("check", "thin.csv", "thin.csv")


@pytest.mark.parametrize("kept, verdict", [(range(0, 12, 2), "inconclusive"), (range(7), "inconclusive"),
                                           ([0], "pass"), ([], "pass")])
def test_launches_that_only_some_steps_lack(kerngate, kept, verdict):
    def table(steps):
        return "name,duration_us,step\n" + "".join(
            f"gemm,900,{step}\n" + f"cast,200,{step}\n" * (step in steps) for step in range(12))

    write_all(kerngate, {"a.csv": table(range(12)), "b.csv": table(kept)})
    report = kerngate.json("check", "a.csv", "b.csv")
    assert report["verdict"] == verdict and ("work is missing" in report["summary"]) == (verdict != "pass")


@pytest.mark.parametrize("rows, verdict", [(20, "inconclusive"), (21, "pass")])
def test_a_table_that_ends_inside_a_numbered_step(kerngate, rows, verdict):
    lines = ["name,duration_us,step\n"] + [f"{name},900,{step}\n" for step in range(12) for name in "abc"]
    write_all(kerngate, {"a.csv": "".join(lines), "b.csv": "".join(lines[:1 + rows])})
    assert kerngate.json("check", "a.csv", "b.csv")["verdict"] == verdict
