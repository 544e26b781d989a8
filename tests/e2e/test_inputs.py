"""What paths mean: files, folders, ranks, processes and the policy's scope."""

import gzip
import io
import json
import os
import tarfile
import zipfile

import pytest

from ingest_fixtures import (V3_AGENTS, V3_COPIES, V3_STATS, kineto, v3_calls, v3_counters, v3_kernels, warnings,
                             write_all)

SECOND = 10**9
START = 10**12
LAUNCH = ("HIP_RUNTIME_API", "hipLaunchKernel", 1, START - 9000, START - 8000)


def read(kerngate, files, *options):
    write_all(kerngate, files)
    return kerngate.json("hotspots", "out", *options)


def refusal(kerngate, *paths, policy=None):
    options = ["--policy", kerngate.write("policy.yml", "version: 1\n" + policy)] if policy else []
    kerngate.write("fine.json", kineto())
    return kerngate.json("check", "--baseline", *paths, "--candidate", "fine.json", *options, expect=2)["error"]


def zipped():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("trace.json", kineto())
    return packed.getvalue()


def tarred():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("trace.json"))
    return packed.getvalue()


@pytest.mark.parametrize("name, content, words", [
    ("t", b"", "empty"),
    ("t", bytes(5000), "zero bytes"),
    ("t", zipped(), "zip archive"),
    ("t", tarred(), "tar archive"),
    ("t", b"\x7fELF\x02\x01\x01" + bytes(99), "ELF"),
    ("t", "<!DOCTYPE html>\n<title>Sign in</title>", "HTML"),
    ("t", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
    ("t", '{"results": [{"command": "ls", "times": [1]}]}', "is hyperfine's JSON, which also has mean, stddev"),
    ("t", "KernelName,BeginNs,gpu-id\ngemm,1,0\n", "is rocprof's results.csv, which also has EndNs"),
    ("t", '{"name": "package", "version": "1.0"}', "looks like JSON"),
    ("t", "city,people\nOslo,700000\n", "city,people"),
    ("t", "3 templated_functions_MULTI_TIME\n# Name Calls\n", "TAU"),
    ("t", "Segmentation fault\n", "begins: Segmentation fault"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "")
def test_an_unknown_file_is_named_for_what_it_looks_like(kerngate, name, content, words):
    kerngate.write(name, content)
    assert words in kerngate("hotspots", name, expect=2).stderr


def test_launches_without_kernels_are_a_broken_capture(kerngate):
    error = refusal(kerngate, kerngate.write("t.json", kineto(kernels=False)))
    assert error["code"] == "no-kernels" and "GPU launches" in error["message"]


def test_the_traces_in_a_folder_are_repeat_runs(kerngate):
    write_all(kerngate, {"out/a.json": kineto(), "out/b.json.gz": gzip.compress(kineto(0.99).encode()),
                         "out/more/c.json": kineto(1.01), "out/README": "What these are", "out/stderr.txt": ""})
    os.mkfifo(kerngate.folder / "out/pipe")
    (kerngate.folder / "out/latest").symlink_to("more")
    (kerngate.folder / "out/more/loop").symlink_to("..")
    report = kerngate.json("hotspots", "out")
    assert report["input"]["reading"] == "3 repeat runs"
    assert "README" in warnings(report)["passed-over"]


@pytest.mark.parametrize("name, content, code", [
    ("b.json", kineto()[:900], "truncated"),
    ("b.json", "", "truncated"),
    ("b.json", "<html>502</html>", "unknown-format"),
    ("b.json.gz", gzip.compress(kineto().encode())[:200], "truncated"),
    ("b.bin", "version https://git-lfs.github.com/spec/v1\n", "unknown-format"),
    ("b.json", kineto(kernels=False), "no-kernels"),
    ("run2.json", '{"error": "quota"}', "unknown-format"),
    ("b.csv", "Index,KernelName\n", "no-kernels"),
    ("222_hip_api_trace.csv", v3_calls(LAUNCH), "no-kernels"),
    ("host2/333_agent_info.csv", V3_AGENTS, "no-kernels"),
    ("b.json", kineto(gpu="NVIDIA H100"), "different-device"),
    ("b.csv", v3_counters("SQ_WAVES", 1, name="unrelated"), "different-measurement"),
], ids=lambda value: value if len(value) < 25 else "")
def test_a_damaged_or_unlike_run_is_never_passed_over(kerngate, name, content, code):
    write_all(kerngate, {"out/run1.json": kineto(), f"out/{name}": content})
    error = refusal(kerngate, "out")
    assert error["code"] == code and name in error["file"] + error["message"]


def test_each_given_folder_must_hold_a_run(kerngate):
    write_all(kerngate, {"good/t.json": kineto(), "notes/README": "Nothing here", "agents/1_agent_info.csv": V3_AGENTS})
    (kerngate.folder / "empty").mkdir()
    for folder in ("empty", "notes", "agents", "missing"):
        assert refusal(kerngate, "good", folder)["file"].startswith(folder)


@pytest.mark.parametrize("names", [
    ["77_kernel_trace.csv", "77_kernel_stats.csv", "77_memory_copy_trace.csv", "77_hip_api_trace.csv",
     "77_agent_info.csv"],
    ["dispatches.csv", "overview.csv", "transfers.csv", "calls.csv", "machine.csv"],
])
def test_a_profilers_files_are_one_run(kerngate, names):
    contents = [v3_kernels(), V3_STATS, V3_COPIES, v3_calls(LAUNCH), V3_AGENTS]
    report = read(kerngate, {f"out/node/{name}": content for name, content in zip(names, contents)})
    assert (report["calls"], report["total_ns"], report["input"]["runs"]) == (3, 1_500_000, 1)
    assert "MI210" in report["input"]["device"] and not report["warnings"]
    assert report["input"]["reading"] == "one run in 5 files"
    assert kerngate.json("hotspots", "out", "--kind", "copy")["total_ns"] == 40_000


def test_copies_join_the_only_timing_file_whatever_its_name(kerngate):
    report = read(kerngate, {"out/dispatches.csv": v3_kernels(), "out/transfers.csv": V3_COPIES}, "--kind", "copy")
    assert (report["total_ns"], report["input"]["runs"]) == (40_000, 1)


def test_copies_given_beside_their_folder_are_no_run(kerngate):
    write_all(kerngate, {"out/dispatches.csv": v3_kernels(), "out/transfers.csv": V3_COPIES})
    for paths in (["out/transfers.csv", "out"], ["out", "out/transfers.csv"]):
        assert "only copies" in refusal(kerngate, *paths)["message"]


def test_a_report_beside_its_export_is_not_opened(kerngate):
    table = "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name\n" \
            "100,20,2,10,10,10,10,0,k\n"
    report = read(kerngate, {"out/r.nsys-rep": b"NVIDIA Tegra Profiler Report \0\1",
                             "out/r_cuda_gpu_kern_sum.csv": table, "out/r_nvtx_sum.csv": ""})
    assert (report["calls"], report["input"]["runs"]) == (2, 1)


def test_counter_passes_are_repeats_that_share_their_counters(kerngate):
    passes = {"out/pmc_1/node/101_counter_collection.csv": v3_counters("TCC_HIT_sum", 30),
              "out/pmc_2/node/102_counter_collection.csv": v3_counters("TCC_MISS_sum", 10, START + SECOND)}
    assert read(kerngate, passes)["input"]["reading"] == "2 counter passes, read as repeat runs"
    report = read(kerngate, {"out/node/103_kernel_trace.csv": v3_kernels()})
    assert (report["total_ns"], report["input"]["runs"]) == (1_500_000, 1)
    assert "TCC_MISS_sum" in kerngate("hotspots", "out", "--kernel", "gemm").stdout


def test_untimed_counter_passes_join_the_timing_run(kerngate):
    untimed = "\n".join(line.rsplit(",", 2)[0] for line in v3_counters("SQ_WAVES", 10).splitlines())
    write_all(kerngate, {"out/pmc_1/node/101_agent_info.csv": V3_AGENTS, "out/node/103_kernel_trace.csv": v3_kernels(),
                         "out/pmc_1/node/101_counter_collection.csv": untimed})
    assert "SQ_WAVES" in kerngate("hotspots", "out", "--kernel", "gemm").stdout


def test_a_launcher_without_kernels_is_no_failed_run(kerngate):
    report = read(kerngate, {"out/node/100_kernel_trace.csv": v3_kernels().splitlines()[0] + "\n",
                             "out/node/101_kernel_trace.csv": v3_kernels()})
    assert report["calls"] == 3 and "100_kernel_trace.csv" in warnings(report)["passed-over"]


@pytest.mark.parametrize("files, reading", [
    ({"node/101": {}, "node/102": {"start": START + 10**6}}, "2 processes of one run"),
    ({"node/101": {}, "node/902": {"start": START + 9 * SECOND}}, "2 repeat runs"),
    ({"node/101": {}, "node/902": {"start": START + 9 * SECOND, "name": "second_program"}}, "2 processes of one run"),
    ({"gpu01/101": {}, "gpu02/555": {"start": 7 * START}}, "2 processes of one run"),
    ({"run1/101": {}, "run2/555": {"start": 7 * START}}, "2 repeat runs"),
    ({"n1/101": {}, "n1/102": {}, "n1/201": {"start": 2 * START}, "n1/202": {"start": 2 * START}},
     "2 repeat runs of 2 processes each"),
    ({"rank0/x": {}, "rank1/x": {}}, "2 ranks of one run"),
])
def test_processes_of_one_job_are_told_from_repeats(kerngate, files, reading):
    report = read(kerngate, {f"out/{name}_kernel_trace.csv": v3_kernels(**how) for name, how in files.items()})
    assert report["input"]["reading"] == reading


def test_ranks_merge_and_the_one_that_lags_is_named(kerngate):
    report = read(kerngate, {f"out/{run}/w{rank}.json": kineto(scale * (1.5 if rank == 2 else 1), rank, 4)
                             for run, scale in (("a", 1), ("b", 1.01)) for rank in range(4)})
    assert report["input"]["reading"] == "2 repeat runs of 4 ranks each"
    assert warnings(report)["lagging-rank"].startswith("rank 2 lags")
    assert report == kerngate.json("hotspots", "out", "--threads", "5")


@pytest.mark.parametrize("ranks, world, missing", [([0, 1, 3], 8, 2), ([0, 1, 2], 4, 3), ([0, 1, 0], 2, 1)])
def test_a_missing_rank_is_an_error(kerngate, ranks, world, missing):
    write_all(kerngate, {f"out/{n}.json": kineto(1, rank, world) for n, rank in enumerate(ranks)})
    assert f"rank {missing} " in refusal(kerngate, "out")["message"]


def test_every_nth_rank_is_a_sample_of_the_job(kerngate):
    report = read(kerngate, {f"out/{rank}.json": kineto(1, rank, 32) for rank in (0, 8, 16)})
    assert list(warnings(report)) == ["partial-job"]


@pytest.mark.parametrize("scope, total", [("{range: 'dec*'}", 3_200_000), ("{device: '1'}", 800_000),
                                          ("{rank: 1}", 2_000_000), ("{steps: decode}", 4_000_000)])
def test_a_scope_restricts_the_totals(kerngate, scope, total):
    write_all(kerngate, {f"out/{rank}.json": kineto(1, rank, 2) for rank in range(2)})
    kerngate.write(".kerngate.yml", f"version: 1\nscope: {scope}\n")
    assert kerngate.json("check", "out", "out")["workloads"][0]["total"]["baseline"]["total_ns"] == total


@pytest.mark.parametrize("scope, hint", [("{range: prefill}", "'decode'"), ("{device: '5'}", "'0', '1'"),
                                         ("{rank: 1}", "rank3.sqlite"), ("{steps: iteration}", "'decode'")])
def test_a_scope_that_matches_nothing_is_an_error(kerngate, scope, hint):
    write_all(kerngate, {"t.json": kineto(), ".kerngate.yml": f"version: 1\nscope: {scope}\n"})
    assert hint in kerngate("check", "t.json", "t.json", expect=2).stderr


def test_marker_and_api_files_give_the_steps(kerngate):
    starts = [START - 9000 + 1000 * n for n in range(3)]
    write_all(kerngate, {
        "out/7_kernel_trace.csv": v3_kernels(),
        "out/7_hip_api_trace.csv": v3_calls(*[(*LAUNCH[:2], n + 1, at + 10, at + 20) for n, at in enumerate(starts)]),
        "out/7_marker_api_trace.csv": v3_calls(*[("MARKER_CORE_API", "iter", 50, at, at + 900) for at in starts[1:]]),
        ".kerngate.yml": "version: 1\nscope: {steps: iter}\n"})
    assert kerngate.json("check", "out", "out")["workloads"][0]["inputs"]["baseline"]["steps"] == 2


def test_totals_stay_exact_past_the_kept_launches(kerngate):
    report = read(kerngate, {"out/t.csv": "name,duration_ns\n" + "k,3\n" * 400_001})
    assert report["total_ns"] == 1_200_003 and "durations-unchecked" in warnings(report)


def test_a_folder_that_is_too_deep_is_refused(kerngate):
    kerngate.write("out/" + "d/" * 13 + "t.json", kineto())
    assert refusal(kerngate, "out")["code"] == "limit"


def xla_trace(*events):
    names = [{"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "/device:GPU:0"}},
             {"ph": "M", "name": "thread_name", "pid": 1, "tid": 7, "args": {"name": "Stream #7(Compute)"}},
             {"ph": "M", "name": "process_name", "pid": 501, "args": {"name": "/host:CPU"}}]
    return json.dumps({"traceEvents": names + [{"ph": "X", "tid": 7, "ts": 1, "dur": 5, **event} for event in events]})


def test_a_tensorboard_folder_is_read_without_warnings(kerngate):
    host = "logs/train/plugins/profile/2021_01_01/host"
    report = b"\n\x04gemm\x32\x03\x01\x01\x01\x50\x02"
    kerngate.write(f"{host}.trace.json", xla_trace({"pid": 1, "name": "gemm"}))
    kerngate.write(f"{host}.kernel_stats.pb", (b"\n" + bytes([len(report)]) + report) * 5)
    kerngate.write(f"{host}.memory_profile.json", "{}")
    kerngate.write(f"{host}.xplane.pb", b"\x12\x00")
    kerngate.write("logs/train/events.out.tfevents.1.host.v2", b"\x18\x00\x00")
    result = kerngate.json("hotspots", "logs")
    assert (result["calls"], result["total_ns"], result["warnings"]) == (1, 5000, [])


def test_tensorflow_launches_without_kernels_are_a_broken_capture(kerngate):
    trace = xla_trace({"pid": 501, "name": "MatMul", "args": {"long_name": "dense/MatMul:MatMul"}},
                      {"pid": 501, "name": "_Z4gemmPf", "args": {"correlation_id": "3"}})
    assert "capture is broken" in kerngate("hotspots", kerngate.write("trace.json", trace), expect=2).stderr
