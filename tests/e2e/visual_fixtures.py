"""Generated recordings for the tests of timelines and HTML reports."""

import json
import random

from ingest_fixtures import span

HOSTILE_NAMES = [
    "</script><script>window.hacked=1</script>",
    "<img src=x onerror=window.hacked=1>",
    "\"><svg onload=window.hacked=1>",
    "' onfocus='window.hacked=1' autofocus='",
    "</template></table></title><h1>x",
    "<!--<script>",
    "]]>&amp;${window.hacked=1}`",
    "line\nbreak\u202e\x01",
    "__proto__",
    "k" * 20000,
]

NVPROF_HEADER = ('"Start","Duration","Grid X","Grid Y","Grid Z","Block X","Block Y","Block Z","Registers Per Thread",'
                 '"Static SMem","Dynamic SMem","Size","Throughput","Device","Context","Stream","Name"\n'
                 "ns,ns,,,,,,,,B,B,KB,GB/s,,,,\n")


def nvprof(launches):
    """Each launch is a start and a duration in nanoseconds, a stream and a name."""
    rows = [NVPROF_HEADER]
    for start, duration, stream, name in launches:
        shape = ",,,,,,,,,4,1" if name.startswith("[") else "1,1,1,64,1,1,8,0,0,,"
        rows.append(f'{start},{duration},{shape},"Tesla V100 (0)","1","{stream}","{name}"\n')
    return "".join(rows)


def copy_compute_copy(scale=1):
    return nvprof([(1_000_000, 100_000, 7, "[CUDA memcpy HtoD]"), (1_100_000, 200_000 * scale, 13, "gemm(int)"),
                   (1_100_000 + 200_000 * scale, 100_000, 7, "[CUDA memcpy DtoH]")])


def scattered_launches(count, seed=1):
    """Random names, lengths and gaps on four streams, which pack worse than any real trace."""
    rng = random.Random(seed)
    clocks = [0] * 4
    for _ in range(count):
        stream, duration = rng.randrange(4), rng.randrange(2000, 60000)
        yield clocks[stream], duration, stream, f"kernel_{rng.randrange(300)}(int)"
        clocks[stream] += duration + rng.randrange(20000)


def stepped(durations, steps=6):
    """A PyTorch trace in which each step launches every kernel once; `durations` maps names to microseconds."""
    events, period = [], 2 * (sum(durations.values()) + 10 * len(durations))
    for step in range(steps):
        clock = step * period
        events.append(span("user_annotation", f"ProfilerStep#{step}", clock, period - 1))
        for name, duration in durations.items():
            link = {"correlation": len(events)}
            events += [span("cuda_runtime", "cudaLaunchKernel", clock + 1, 2, **link),
                       span("kernel", name, clock + 5, duration, 0, device=0, stream=7, **link)]
            clock += duration + 10
    return json.dumps({"schemaVersion": 1, "traceEvents": events})


def write_pair(kerngate, before, after):
    return kerngate.write("base.json", stepped(before)), kerngate.write("new.json", stepped(after))
