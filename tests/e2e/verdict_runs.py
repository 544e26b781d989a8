"""Generated runs for the verdict's tests, and short ways to gate them."""

import json
import random

MODEL = {"gemm": 900.0, "attention": 600.0, "norm": 240.0, "softmax": 180.0, "add": 120.0, "cast": 60.0}
EXITS = {"pass": 0, "inconclusive": 0, "fail": 1, "error": 2}


def launches(kernels=MODEL, steps=20, seed=0, jitter=0.002, **factors):
    """(name, microseconds, step) for each launch. A keyword scales one kernel; `every` scales all."""
    rng = random.Random(seed)
    return [(name, time * factors.get(name, 1) * factors.get("every", 1) * rng.gauss(1, jitter), step)
            for step in range(steps) for name, time in kernels.items()]


def changed(run, name, factor, which=lambda index: True):
    """The run with some launches of one kernel scaled."""
    indexes = iter(range(len(run)))
    return [(n, t * factor if n == name and which(next(indexes)) else t, *rest) for n, t, *rest in run]


def kineto(run, marked=True, model="NVIDIA A100", gap=2.0, digits=3):
    """A PyTorch trace. A launch may end with a dict of arguments; `cat` among them is the category."""
    events, now, steps = [], 1000.0, {}
    for index, (name, time, step, *more) in enumerate(run):
        args = {"device": 0, "stream": 7, "correlation": index + 1, "grid": [8, 1, 1], "block": [128, 1, 1]}
        args |= more[0] if more else {}
        start, time = round(now, digits), round(time, digits)
        events.append({"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": start,
                       "dur": args.pop("api", 1), "args": {"correlation": index + 1}})
        events.append({"ph": "X", "cat": args.pop("cat", "kernel"), "name": name, "pid": args["device"], "tid": 7,
                       "ts": start + 1, "dur": time, "args": args})
        now += time + gap
        steps[step] = steps.get(step, (start,))[0], round(now, digits)
    events += [{"ph": "X", "cat": "user_annotation", "name": f"ProfilerStep#{step}", "pid": 9, "tid": 9, "ts": start,
                "dur": round(end - start - 0.5, digits)}
               for step, (start, end) in steps.items() if marked and step is not None]
    devices = [{"id": number, "name": model} for number in range(2)]
    return json.dumps({"schemaVersion": 1, "deviceProperties": devices, "traceEvents": events})


def google_benchmark(times, unit="ns"):
    """`times` gives each benchmark's repetitions."""
    entries = [{"name": name, "run_name": name, "run_type": "iteration", "repetitions": len(values),
                "repetition_index": index, "threads": 1, "iterations": 1000, "real_time": value, "cpu_time": value,
                "time_unit": unit} for name, values in times.items() for index, value in enumerate(values)]
    return json.dumps({"context": {"num_cpus": 2, "mhz_per_cpu": 3000}, "benchmarks": entries})


class Report(dict):
    def __init__(self, document):
        super().__init__(document)
        self.workload = (self["workloads"] or [{"kernels": [], "total": None}])[0]
        self.verdict, self.total, self.rows = self["verdict"], self.workload["total"], self.workload["kernels"]
        self.warnings = [warning["code"] for warning in self["warnings"]]
        self.failing = sorted(row["name"] for row in self.rows if row["verdict"] == "fail")
        self.method = " ".join(self.workload.get("method", []))

    def row(self, name):
        return next(row for row in self.rows if name in (row["name"], *row["baseline_names"], *row["candidate_names"]))


def gate(kerngate, baseline, candidate, policy="", history=(), exit_code=None):
    """Each side is a file's text, a list of launches, or a tuple of either for repeat runs."""
    words = ["check", "--policy", kerngate.write("policy.yml", f"{{version: 1, {policy}}}"), "--json", "-"]
    for flag, runs in (("baseline", baseline), ("candidate", candidate), ("history", history)):
        texts = [run if isinstance(run, str) else kineto(run) for run in (runs if isinstance(runs, tuple) else [runs])]
        words += [f"--{flag}"] * bool(texts)
        words += [kerngate.write(f"{flag}-{index:02}.json", text) for index, text in enumerate(texts)]
    done = kerngate(*words, expect=None)
    report = Report(json.loads(done.stdout, parse_constant=lambda word: 1 / 0))
    assert done.returncode == (EXITS[report.verdict] if exit_code is None else exit_code), done.stdout
    return report


def repeats(count=3, first_seed=0, **options):
    return tuple(launches(seed=first_seed + index, **options) for index in range(count))
