#!/usr/bin/env python3
"""Generate a trace in the layout of PyTorch's profiler: host events first, then the device's.

usage: make_trace.py OUT MEGABYTES
"""

import sys

OPERATOR = """  {
    "ph": "X", "cat": "cpu_op", "name": "aten::op_%d", "pid": 4100, "tid": 4100,
    "ts": %d.%03d, "dur": %d.250,
    "args": {
      "External id": %d,"Record function id": 0, "Ev Idx": %d
    }
  },
"""
FRAME = """  {
    "ph": "X", "cat": "python_function", "name": "model/layers.py(%d): forward", "pid": 4100, "tid": 4100,
    "ts": %d.125, "dur": 3.500,
    "args": {
      "Python parent id": %d, "Python id": %d
    }
  },
"""
LAUNCH = """  {
    "ph": "X", "cat": "kernel", "name": "void tiled_kernel<%d, float>(float const*, float*, int)", "pid": 0, "tid": 7,
    "ts": %d.500, "dur": %d.%03d,
    "args": {
      "External id": %d, "device": 0, "stream": 7, "correlation": %d, "registers per thread": 32,
      "shared memory": 0, "grid": [128, 1, 1], "block": [256, 1, 1]
    }
  },
  {
    "ph": "f", "id": %d, "pid": 0, "tid": 7, "ts": %d.500,
    "cat": "ac2g", "name": "ac2g", "bp": "e"
  },
  {
    "ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 4100, "tid": 4100,
    "ts": %d.750, "dur": 4.125,
    "args": {
      "External id": %d, "cbid": 211, "correlation": %d
    }
  },
"""
START, PERIOD, OPERATORS = 7_300_000_000_000, 100, 3
BYTES_PER_LAUNCH = 1340


def write_trace(path, launches, kernels=200, frames=0):
    """`frames` Python stack frames a launch add bytes, and nothing that a gate needs."""
    with open(path, "w") as file:
        file.write('{\n  "schemaVersion": 1,\n  "traceEvents": [\n')
        for n in range(launches):
            at = START + n * PERIOD
            for depth in range(OPERATORS):
                external = n * OPERATORS + depth + 1
                file.write(OPERATOR % ((n + depth) % 40, at + depth, n % 1000, 30 - 8 * depth, external, external))
            for depth in range(frames):
                file.write(FRAME % (depth, at, n, n + depth))
        for n in range(launches):
            at, external, correlation = START + n * PERIOD, (n + 1) * OPERATORS, 1_000_000_000 + n
            file.write(LAUNCH % (n % kernels, at + 20, 2 + n % kernels % 60, n * 7919 % 1000, external, correlation,
                                 correlation, at + 20, at + 5, external, correlation))
        file.write('  {"ph": "i", "name": "Record Window End", "ts": 0}\n  ]\n}\n')


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    write_trace(sys.argv[1], int(sys.argv[2]) * 1_000_000 // BYTES_PER_LAUNCH)
