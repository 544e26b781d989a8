"""Benchmark suites: any metric, in its own unit and direction."""

import json

import pytest

LEVELS = {"attention": 8.0, "matmul": 1000.0, "moe": 30000.0}


def table(kerngate, name, title, levels):
    rows = [f"{row},{level * (1 + wobble / 1000)}" for row, level in levels.items() for wobble in (-1, 0, 1)]
    return kerngate.write(name, "\n".join([f"benchmark,{title}", *rows, ""]))


def sides(kerngate, title, changed):
    return table(kerngate, "a.csv", title, LEVELS), table(kerngate, "b.csv", title, changed)


def policy(kerngate, text):
    return "--policy", kerngate.write("p.yml", f"version: 1\n{text}\n")


def rows_of(report):
    return {(row["name"], row["metric"]): row for row in report["workloads"][0]["kernels"]}


def verdicts(report):
    return {key: row["verdict"] for key, row in rows_of(report).items()}


def google(kerngate, name, times, cpus=4, **counters):
    """`times` has the real and the processor time of each benchmark."""
    rows = [{"name": benchmark, "run_type": "iteration", "real_time": real + at / 10, "cpu_time": cpu, **counters}
            for benchmark, (real, cpu) in times.items() for at in range(3)]
    return kerngate.write(name, json.dumps({"context": {"num_cpus": cpus}, "benchmarks": rows}))


def test_a_throughput_that_falls_is_lower_in_every_report(kerngate):
    files = sides(kerngate, "tokens_per_second", LEVELS | {"moe": 15000.0, "matmul": 2000.0})
    done = kerngate("check", *files, "--junit", "j.xml", "--html", "r.html", "--csv", "r.csv", "--markdown", "r.md",
                    expect=1)
    assert "1 benchmark over the limit (50.0% lower)" in done.stdout and "30.0 k tokens/s" in done.stdout
    assert "slower" not in done.stdout and "Geometric mean" in done.stdout
    text = {name: (kerngate.folder / name).read_text() for name in ("j.xml", "r.html", "r.csv", "r.md")}
    assert "30.0 k tokens/s -&gt; 15.0 k tokens/s, 50.0% lower" in text["j.xml"]
    assert "15.0 k tokens/s" in text["r.html"] and "k tokens/s" in text["r.md"] and ",tokens/s," in text["r.csv"]
    report = kerngate.json("check", *files, expect=1)
    assert rows_of(report)["moe", "tokens_per_second"]["better"] == "higher"
    assert rows_of(report)["matmul", "tokens_per_second"]["verdict"] == "improved"
    assert report["workloads"][0]["total"]["change_percent"] == pytest.approx(0, abs=1e-6)


def test_a_unit_stays_text(kerngate):
    kerngate.write("a.csv", "benchmark,x (<b>|@a/s),y (rows/s)\nf,30,30\n")
    done = kerngate("hotspots", "a.csv", "--markdown", "-")
    assert "<b>|@a" not in done.stdout and "rows/s" in done.stdout


def test_an_unknown_direction_is_an_error_until_the_policy_gives_it(kerngate):
    files = sides(kerngate, "score", LEVELS | {"moe": 15000.0})
    assert "whether a higher score is better" in kerngate("check", *files, expect=2).stderr
    kerngate("check", *files, *policy(kerngate, "metrics: [{match: score, better: higher}]"), expect=1)
    kerngate("check", *files, *policy(kerngate, "metrics: [{match: score, better: lower}]"))


def test_a_missing_benchmark_comes_before_a_failing_one(kerngate):
    files = sides(kerngate, "time_us", {"attention": 24.0, "matmul": 1000.0, "conv": 9000.0})
    out = kerngate("check", *files, expect=1).stdout
    assert out.startswith("FAIL: work is missing: the candidate lacks 1 benchmark; 1 benchmark over the limit")
    assert out.index("moe") < out.index("attention")
    assert rows_of(kerngate.json("check", *files, expect=1))["conv", "time"]["reason_code"] == "new-benchmark"


def test_columns_are_metrics_in_any_order(kerngate):
    kerngate.write("a.csv", "benchmark,first_ms,next_ms,allocs\nf,100,10,0\ng,,20,5\nh,50,5,1\n")
    kerngate.write("b.csv", "benchmark,allocs,next_ms,first_ms\nf,3,10,100\ng,5,40,\nh,1,,50\n")
    report = kerngate.json("check", "a.csv", "b.csv", expect=1)
    assert verdicts(report) == {
        ("f", "first"): "pass", ("f", "next"): "pass", ("f", "allocs"): "fail", ("g", "next"): "fail",
        ("g", "allocs"): "pass", ("h", "first"): "pass", ("h", "next"): "inconclusive", ("h", "allocs"): "pass"}
    assert rows_of(report)["h", "next"]["match"] == "removed"
    only_first = policy(kerngate, "metrics: [{match: first_ms, judge: true}, {match: '*', judge: false}]")
    assert set(verdicts(kerngate.json("check", "a.csv", "b.csv", *only_first))) == {("f", "first"), ("h", "first")}


def test_a_negative_value_has_no_change_in_percent(kerngate):
    kerngate.write("a.csv", "benchmark,time_us,reward\nf,10,-2\n")
    asked = policy(kerngate, "metrics: [{match: reward, better: higher}]")
    done = kerngate("check", "a.csv", "a.csv", *asked, expect=2)
    assert "the reward of f is negative" in done.stderr


def test_names_are_taken_as_written(kerngate):
    levels = {"nccl_all_reduce": 10.0, "sleep(1)": 100000.0, "sleep(2)": 20.0}
    table(kerngate, "a.csv", "time_us", levels)
    table(kerngate, "b.csv", "time_us", levels | {"nccl_all_reduce": 30.0, "sleep(2)": 60.0})
    assert verdicts(kerngate.json("check", "a.csv", "b.csv", expect=1)) == {
        ("nccl_all_reduce", "time"): "fail", ("sleep(1)", "time"): "pass", ("sleep(2)", "time"): "fail"}


def test_cpu_time_tells_a_busy_runner_from_slower_code(kerngate):
    base = google(kerngate, "a.json", {"sum": (1000, 1000)})
    busy = google(kerngate, "busy.json", {"sum": (1510, 1005)})
    report = kerngate.json("check", base, busy)
    assert report["verdict"] == "inconclusive"
    assert "cpu_time stood still (+0.5%)" in rows_of(report)["sum", "time"]["reason"]
    kerngate("check", base, google(kerngate, "slow.json", {"sum": (1510, 1500)}), expect=1)
    by_cpu = policy(kerngate, "metrics: [{match: cpu_time, judge: true}, {match: real_time, judge: false}]")
    report = kerngate.json("check", base, busy, *by_cpu)
    assert report["verdict"] == "pass" and report["workloads"][0]["total"]["metric"] == "cpu_time"
    for run in range(3):
        google(kerngate, f"before/{run}.json", {"sum": (1000 + run, 1000)})
        google(kerngate, f"after/{run}.json", {"sum": (1510 + run, 1000)})
    kerngate("check", "before", "after", expect=1)


@pytest.mark.parametrize("name, cpu", [("copy/manual_time", 1000), ("wait", 10)])
def test_cpu_time_says_nothing_of_work_done_elsewhere(kerngate, name, cpu):
    kerngate("check", google(kerngate, "a.json", {name: (1000, cpu)}), google(kerngate, "b.json", {name: (1510, cpu)}),
             expect=1)


def test_rates_and_counters_are_judged_on_request(kerngate):
    files = [google(kerngate, f"{rate}.json", {"sum": (1000, 1000)}, items_per_second=rate) for rate in (8e6, 4e6)]
    kerngate("check", *files)
    kerngate("check", *files, *policy(kerngate, "metrics: [{match: items_per_second, judge: true}]"), expect=1)


def test_another_processor_is_another_device(kerngate):
    files = [google(kerngate, f"{cpus}.json", {"sum": (1000, 1000)}, cpus) for cpus in (4, 16)]
    assert "it ran on 16 CPUs" in kerngate("check", *files, expect=2).stderr
    kerngate("check", *files, *policy(kerngate, "allow: [different-device]"))


def test_nvbench_batch_times_are_judged(kerngate, samples):
    text = (samples / "nvbench/sample.csv").read_text()
    kerngate.write("b.csv", text.replace("1.6e-05", "3.2e-05").replace(",4,NVIDIA", ",0,NVIDIA"))
    report = kerngate.json("check", samples / "nvbench/sample.csv", "b.csv", expect=1)
    assert [key for key, verdict in verdicts(report).items() if verdict != "pass"] == [
        ("copy Device=0 Elements=2^20", "batch_time")]


def test_perf_stat_is_judged_by_its_instructions(kerngate, samples):
    base = samples / "perf-stat/instructions.txt"
    kerngate.write("more.txt", base.read_text().replace("9.000.000.123", "9.630.000.000"))
    kerngate.write("busy.txt", base.read_text().replace("1,206900000", "1,906900000"))
    assert verdicts(kerngate.json("check", base, "more.txt", expect=1))["program", "instructions:u"] == "fail"
    assert rows_of(kerngate.json("check", base, "busy.txt"))["program", "time"]["reason_code"] == "steady-witness"


def test_a_snapshot_keeps_every_metric(kerngate):
    base = google(kerngate, "a.json", {"sum": (1000, 1000)}, items_per_second=8e6)
    busy = google(kerngate, "b.json", {"sum": (1510, 1000)}, items_per_second=4e6)
    kerngate("snapshot", base, "--output", "a.kgs")
    asked = policy(kerngate, "metrics: [{match: items_per_second, judge: true}]")
    assert verdicts(kerngate.json("check", "a.kgs", busy, *asked, expect=1)) == {
        ("sum", "time"): "inconclusive", ("sum", "items_per_second"): "fail"}


def test_hotspots_and_diff_list_benchmarks_by_metric(kerngate):
    kerngate.write("a.csv", "benchmark,time_us,Bandwidth (GB/s)\ncopy,10,800\ncopy,10,800\nscan,40,\nfill,,900\n")
    kerngate.write("b.csv", "benchmark,time_us,Bandwidth (GB/s)\ncopy,40,200\nscan,40,\nfill,,900\n")
    out = kerngate("hotspots", "a.csv").stdout
    assert "3 benchmarks, by 2 metrics" in out and "900 GB/s" in out and "Share" not in out
    copy = kerngate.json("hotspots", "a.csv")["kernels"][1]
    assert [(metric["name"], metric["mean"]) for metric in copy["metrics"]] == [("time", 10000), ("Bandwidth", 800)]
    assert "geometric mean +100.0%" in kerngate("diff", "a.csv", "b.csv").stdout
    changes = {(row["name"], row["metric"]): row["candidates"][0]["change_percent"]
               for row in kerngate.json("diff", "a.csv", "b.csv")["kernels"]}
    assert changes == {("copy", "time"): 300, ("copy", "Bandwidth"): -75, ("scan", "time"): 0, ("fill", "Bandwidth"): 0}


def test_a_printout_beside_a_recording_is_no_run(kerngate, samples):
    for name in ("recorded.json", "console.txt"):
        kerngate.write(f"run/{name}", (samples / "google-benchmark" / name).read_text())
    report = kerngate.json("hotspots", "run")
    assert (report["format"], report["input"]["runs"]) == ("google-benchmark", 1)


def test_a_history_file_gives_its_newest_run(kerngate, samples):
    report = kerngate.json("hotspots", samples / "benchmark-action/data.js")
    assert report["input"]["commit"] == "bbbb222" and report["warnings"][0]["code"] == "newest-run"


@pytest.mark.parametrize("after, code, reason", [((5200, 1300), 0, "time-boxed"), ((8400, 1800), 1, "over-limit")])
def test_a_profile_whose_total_is_pinned_gives_no_figure(kerngate, after, code, reason):
    kerngate.write("a.folded", "main;hot 4301\nmain;rest 1800\n")
    kerngate.write("b.folded", f"main;hot {after[0] + 1}\nmain;rest {after[1]}\n")
    hot = next(row for row in rows_of(kerngate.json("check", "a.folded", "b.folded", expect=code)).values()
               if row["name"] == "hot")
    assert hot["reason_code"] == reason and (hot["change_percent"] is None) == (reason == "time-boxed")
    assert ("+67% an iteration" in hot["reason"]) == (reason == "time-boxed")


def test_a_trtexec_layer_that_launches_nothing_has_lost_no_time(kerngate, samples):
    layers = json.loads((samples / "trtexec/profile.json").read_text())
    layers.append({"name": "Reformatting CopyNode", "timeMs": 0, "averageMs": 0, "medianMs": 0, "percentage": 0})
    files = [kerngate.write(name, json.dumps(layers)) for name in ("a.json", "b.json")]
    assert "no times" not in kerngate("check", *files, expect=0).stdout
