"""The least that makes each kind of project, for `kerngate init`."""

CUDA = {"src/gemm.cu": "", "CMakeLists.txt": "project(app CUDA)"}
RUNNERS = {
    ".github/workflows/test.yml": "on: push\njobs:\n  lint: {runs-on: ubuntu-latest}\n"
                                  "  many: {runs-on: '${{ matrix.gpu }}'}\n"
                                  "  test:\n    runs-on:\n      - self-hosted\n      - gpu-a100\n",
    ".gitlab-ci.yml": "stages: [check]\ntest: {stage: check, tags: [gpu-a100], script: [make]}\n",
}
PROJECTS = {
    "cuda": CUDA | {".gitmodules": ""},
    "hip": {"gemm.cpp": "", "Makefile": "CXX = hipcc"},
    "cuda with a runner": CUDA | RUNNERS,
    "nvbench": CUDA | RUNNERS | {"bench/CMakeLists.txt": "target_link_libraries(bench nvbench::main)"},
    "pytorch": {"model.py": "import torch", "ops.cpp": ""},
    "c": {"lib.c": "", "Makefile": "", "third_party/other/kernel.cu": "", ".gitmodules": ""},
    "google benchmark": {"lib.cc": "", "CMakeLists.txt": "find_package(benchmark REQUIRED)"},
    "pytest": {"pyproject.toml": 'test = ["pytest-benchmark"]'},
    "empty": {},
}
