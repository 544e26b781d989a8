"""Record a small transformer block on the CPU with PyTorch's profiler.

usage: record.py OUT.json.gz [--slow]
With --slow, attention's softmax runs in double precision: the regression that the demo catches.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import torch
from torch.profiler import ProfilerActivity, profile, schedule

BATCH, TOKENS, WIDTH, HEADS = 2, 256, 256, 8
WARM_STEPS, STEPS = 20, 20


def block(x: torch.Tensor, weights: list[torch.Tensor], softmax_type: torch.dtype) -> torch.Tensor:
    qkv = torch.nn.functional.layer_norm(x, [WIDTH]) @ weights[0]
    query, key, value = qkv.view(BATCH, TOKENS, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
    scores = torch.softmax(query @ key.transpose(-1, -2), -1, dtype=softmax_type).float()
    x = x + (scores @ value).transpose(1, 2).reshape(x.shape)
    x = x + torch.nn.functional.gelu(x @ weights[1]) @ weights[2]
    return x


def record(path: Path, softmax_type: torch.dtype) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    x = torch.randn(BATCH, TOKENS, WIDTH)
    shapes = [(WIDTH, 3 * WIDTH), (WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)]
    weights = [torch.randn(shape) / WIDTH for shape in shapes]
    steps = schedule(wait=0, warmup=WARM_STEPS, active=STEPS, repeat=1)
    with profile(activities=[ProfilerActivity.CPU], schedule=steps) as profiler:
        for _ in range(WARM_STEPS + STEPS):
            block(x, weights, softmax_type)
            profiler.step()
    profiler.export_chrome_trace(str(path))


def main(out: str, slow: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.json")
        record(path, torch.float64 if slow else torch.float32)
        text = path.read_text()
    # The profiler stores the file's path and the host's name, which a shared recording should not carry.
    for key in ("traceName", "host_name"):
        if value := json.loads(text).get(key):
            text = text.replace(json.dumps(value), '""')
    Path(out).write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], "--slow" in sys.argv[2:])
