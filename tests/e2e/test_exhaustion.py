"""Out of memory, killed, or fed too much: never exit 0, and never half a report."""

import gzip
import json
import resource
import signal
import subprocess
import zlib

import pytest

MEGABYTE = 1 << 20


@pytest.fixture
def regression(kerngate, root):
    example = root / "examples/pytorch"
    return [kerngate.program, "check", example / "baseline", example / "slower", "--json", kerngate.folder / "r.json"]


def run_under(command, kind, most):
    return subprocess.run(command, capture_output=True, timeout=120,
                          preexec_fn=lambda: resource.setrlimit(kind, (most, most)))


def test_every_shortage_of_memory_is_an_error_or_the_right_verdict(kerngate, regression):
    if b"san_init" in kerngate.program.read_bytes():
        pytest.skip("a sanitizer cannot start under a memory cap")
    seen = set()
    for most in range(MEGABYTE, 48 * MEGABYTE, MEGABYTE // 2):
        report = kerngate.write("r.json", '{"verdict": "earlier"}')
        done = run_under(regression + ["--html", kerngate.folder / "r.html"], resource.RLIMIT_DATA, most)
        if done.returncode == 127:  # the loader gave up first
            continue
        seen.add(done.returncode)
        verdict = json.loads(report.read_text())["verdict"]
        assert (done.returncode, verdict) in [(1, "fail"), (2, "error"), (2, "earlier")], (most, done.stderr)
        assert done.returncode == 1 or b"memory" in done.stderr, (most, done.stderr)
    assert seen == {1, 2}


def test_a_write_that_is_cut_short_leaves_no_half_report(kerngate, regression):
    report = kerngate.write("r.json", '{"verdict": "earlier"}')
    assert run_under(regression, resource.RLIMIT_FSIZE, 64).returncode in (2, -signal.SIGXFSZ)
    assert report.read_text() == ""  # nor the earlier one, which may have been green


def test_a_kill_at_any_moment_leaves_a_whole_report(kerngate, regression):
    for milliseconds in range(0, 60, 3):
        report = kerngate.write("r.json", '{"verdict": "earlier"}')
        try:
            subprocess.run(regression, capture_output=True, timeout=milliseconds / 1000)
        except subprocess.TimeoutExpired:
            pass
        assert json.loads(report.read_text())["verdict"] in ("earlier", "fail")


def test_a_compression_bomb_is_refused(kerngate):
    events = gzip.compress(b"{}," * (8 * MEGABYTE), zlib.Z_BEST_COMPRESSION)
    bomb = kerngate.write("bomb.json.gz", gzip.compress(b'{"traceEvents":[') + events * 400)
    assert "unpacks to more than 500 times its size" in kerngate("hotspots", bomb, expect=2).stderr


@pytest.mark.parametrize("kernels, code", [(250_000, 0), (250_001, 2)])
def test_the_limit_on_distinct_kernels(kerngate, kernels, code):
    events = ",".join(f'{{"ph":"X","cat":"kernel","name":"k{n}","ts":{n},"dur":1}}' for n in range(kernels))
    done = kerngate("hotspots", kerngate.write("t.json", f'{{"traceEvents":[{events}]}}'), expect=code)
    assert "250,000" in done.stdout if code == 0 else "more than 250000 distinct kernels" in done.stderr
