"""Traces of a small transformer, laid out as PyTorch writes them under vLLM, SGLang and a training loop."""

import json
import random
from contextlib import contextmanager

ALL_REDUCE = "void vllm::cross_device_reduce_1stage<__nv_bfloat16, 2>(vllm::RankData*, int)"
HOST, AUTOGRAD = 11, 12


class Recording:
    """A host that issues launches and a device that runs them in order. Times are microseconds."""

    def __init__(self, seed=0, rank=None, world=2, gpu="NVIDIA H100", device=None):
        self.rng, self.events, self.links = random.Random(seed), [], 0
        self.host = self.device_free = 1000.0
        self.device = (rank or 0) if device is None else device
        self.header = {"schemaVersion": 1, "deviceProperties": [{"id": rank or 0, "name": gpu}]}
        if rank is not None:
            self.header["distributedInfo"] = {"rank": rank, "world_size": world}
        self.thread, self.operator = HOST, {}

    def event(self, category, name, start, duration, **args):
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": 9, "tid": self.thread,
                            "ts": round(start, 3), "dur": round(duration, 3), "args": args})

    @contextmanager
    def span(self, category, name, **args):
        start = self.host
        self.host += 0.25
        yield
        self.host += 0.25
        self.event(category, name, start, self.host - start, **args)
        self.host += 0.25

    def annotation(self, name):
        return self.span("user_annotation", name)

    @contextmanager
    def module(self, name, line="models/net.py(40)"):
        with self.span("python_function", f"nn.Module: {name}"), self.span("python_function", f"{line}: forward"):
            yield

    @contextmanager
    def op(self, name, dims=(), **args):
        self.links += 1
        self.operator = {"External id": 1000000 + self.links}
        with self.span("cpu_op", name, **self.operator, **{"Input Dims": dims}, **args):
            yield
        self.operator = {}

    def call(self, name, duration=1):
        self.links += 1
        self.event("cuda_runtime", name, self.host, duration, correlation=self.links)
        self.host += duration + 0.5

    def run(self, name, time, early=0, stream=7):
        """With `early`, the kernel starts that long before the one before it ends, and waits."""
        start = max(self.host + 1, self.device_free + (-early if early else 1))
        self.device_free = max(start, self.device_free) + time * self.rng.gauss(1, 0.002)
        self.event("kernel", name, start, self.device_free - start, device=self.device, stream=stream,
                   correlation=self.links, grid=[8, 1, 1], block=[128, 1, 1], **self.operator)

    def launch(self, name, time, host_time=1, **how):
        self.call("cudaLaunchKernel", host_time)
        self.run(name, time, **how)

    def synchronize(self):
        self.call("cudaStreamSynchronize", max(self.device_free - self.host, 1))

    def allocate(self, total, change):
        self.events.append({"ph": "i", "cat": "cpu_instant_event", "name": "[memory]", "pid": 9, "tid": HOST,
                            "ts": self.host, "args": {"Total Allocated": total, "Bytes": change, "Device Type": 1}})

    def forward(self, tokens, layers=4, slow=lambda kernel, layer: 1):
        with self.module("Model_0"):
            for layer in range(layers):
                with self.module(f"Layer_{layer}"):
                    with self.module(f"Attention_{layer}"), self.op("vllm::attention", [[tokens, 64]]):
                        self.launch("attention", (60 + tokens) * slow("attention", layer))
                    for part, line in (("Projection", 90), ("MLP", 212)):
                        with self.module(f"{part}_{layer}", f"models/model.py({line})"):
                            with self.op("aten::mm", [[tokens, 1000], [1000, 50000]]):
                                self.launch("gemm", (100 + tokens) * slow(part, layer))

    def text(self):
        return json.dumps(self.header | {"traceEvents": self.events})


def vllm_step(batch, tokens):
    if tokens == batch:
        return f"execute_context_0(0)_generation_{batch}({batch})"
    return f"execute_context_{batch}({tokens})_generation_0(0)"


def sglang_step(batch, tokens):
    return f"step[DECODE bs={batch}]" if tokens == batch else f"step[EXTEND bs={batch} toks={tokens}]"


PREFILL, DECODES = [(8, 4000)], [(8, 8)] * 12


def serving(steps=PREFILL + DECODES, name=vllm_step, slow=lambda kernel, layer, decodes: 1, layers=4, **how):
    """Each step is its requests and its tokens."""
    recording = Recording(**how)
    for batch, tokens in steps:
        with recording.annotation(name(batch, tokens)):
            recording.forward(tokens, layers, lambda kernel, layer: slow(kernel, layer, tokens == batch))
        recording.launch("sample", 20)
        recording.synchronize()
    return recording.text()


def stepped(body, steps=12, **how):
    recording = Recording(**how)
    for step in range(steps):
        with recording.annotation(f"ProfilerStep#{step}"):
            body(recording)
            recording.synchronize()
    return recording.text()


def training(forward=1, backward=1, peak=1 << 30, **how):
    """One kernel does both passes, and the forward one is a tenth of its time."""

    def body(recording):
        number = recording.links
        with recording.module("Net_0"), recording.module("Linear_0"):
            with recording.op("aten::mm", [[64, 32], [32, 16]], **{"Sequence number": number, "Fwd thread id": 0}):
                recording.launch("gemm", 300 * forward)
        recording.allocate(peak - 4096, -4096)
        recording.thread = AUTOGRAD
        with recording.span("cpu_op", "autograd::engine::evaluate_function: MmBackward0",
                            **{"Sequence number": number, "Fwd thread id": 1}), recording.op("aten::mm"):
            recording.launch("gemm", 2700 * backward)
        recording.thread = HOST
        with recording.annotation("Optimizer.step#SGD.step"):
            recording.launch("sgd", 200)

    return stepped(body, **how)


def rank_of_job(rank, cost=200, late_rank=None, world=2):
    """A late rank spends 300 us more on the host, which the others wait out in the collective."""

    def body(recording):
        recording.launch("gemm", 1000, host_time=301 if rank == late_rank else 1)
        recording.launch(ALL_REDUCE, cost + (300 if late_rank not in (None, rank) else 0))

    return stepped(body, seed=f"{rank} {cost} {late_rank}", rank=rank, world=world)
