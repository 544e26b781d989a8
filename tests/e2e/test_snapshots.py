"""kerngate snapshot, and snapshots in the place of traces."""

import os
import subprocess

import pytest

from ingest_fixtures import judged, kineto, warnings, write_all


def test_repeat_runs_give_the_same_verdict(kerngate):
    write_all(kerngate, {f"{side}/{n}.json": kineto(scale + n / 500) for n in range(3)
                         for side, scale in (("base", 1), ("new", 1.3))})
    kerngate("snapshot", "base", "--output", "base.kgs")
    piped = (kerngate.folder / "base.kgs").read_bytes()
    direct = kerngate.json("check", "base", "new", expect=1)
    assert judged(kerngate.json("check", "-", "new", stdin=piped, expect=1)) == judged(direct)


def test_snapshots_of_ranks_merge_like_their_traces(kerngate):
    for rank in range(4):
        write_all(kerngate, {f"job/{rank}.json": kineto(1 + (rank == 3), rank, 4),
                             f"new/{rank}.json": kineto(1, rank, 4)})
    (kerngate.folder / "nodes").mkdir()
    kerngate("snapshot", "job/2.json", "job/3.json", "--output", "nodes/a.kgs")
    kerngate("snapshot", "job/0.json", "job/1.json", "--output", "nodes/b.kgs")
    kerngate("snapshot", "nodes", "--output", "all.kgs")
    direct = kerngate.json("check", "job", "new")
    for merged in ("nodes", "all.kgs"):
        report = kerngate.json("check", merged, "new")
        assert judged(report) == judged(direct) and "rank 3 lags" in warnings(report)["lagging-rank"]


def test_a_rank_can_be_named_and_then_gated_alone(kerngate):
    write_all(kerngate, {"t.json": kineto(), "one.yml": "version: 1\nscope: {rank: 1}\n", "out/.keep": ""})
    for rank in range(2):
        kerngate("snapshot", "t.json", "--rank", rank, "--output", f"out/{rank}.kgs")
    assert kerngate.json("hotspots", "out")["input"]["reading"] == "2 ranks of one run"
    report = kerngate.json("check", "out", "out", "--policy", "one.yml")
    assert report["workloads"][0]["total"]["baseline"]["calls"] == 8
    kerngate("snapshot", "out", "--output", "both.kgs")
    assert "scope" in kerngate("check", "both.kgs", "out", "--policy", "one.yml", expect=2).stderr


def test_another_scope_is_refused(kerngate):
    write_all(kerngate, {"t.json": kineto(), "decode.yml": "version: 1\nscope: {range: decode}\n"})
    kerngate("snapshot", "t.json", "--output", "all.kgs")
    kerngate("snapshot", "t.json", "--output", "decode.kgs", "--policy", "decode.yml")
    kerngate("check", "decode.kgs", "t.json", "--policy", "decode.yml")
    assert "range 'decode'" in kerngate("check", "decode.kgs", "t.json", expect=2).stderr
    assert "range 'decode'" in kerngate("check", "all.kgs", "t.json", "--policy", "decode.yml", expect=2).stderr


def test_a_cut_trace_stays_one_in_its_snapshot(kerngate):
    write_all(kerngate, {"t.json": kineto()[:-30], "lenient.yml": "version: 1\nallow: [truncated]\n"})
    kerngate("snapshot", "t.json", "--output", "s.kgs", "--policy", "lenient.yml")
    assert kerngate.json("check", "s.kgs", "s.kgs", expect=2)["error"]["code"] == "truncated"


@pytest.mark.parametrize("env, options, commit", [({"GITHUB_SHA": "aaa"}, [], "aaa"),
                                                  ({"CI_COMMIT_SHA": "bbb"}, [], "bbb"),
                                                  ({"GITHUB_SHA": "aaa"}, ["--commit", "ccc"], "ccc")])
def test_it_records_the_commit_and_the_device(kerngate, env, options, commit):
    kerngate("snapshot", kerngate.write("t.json", kineto()), "--output", "s.kgs", *options, env=env)
    recorded = kerngate.json("hotspots", "s.kgs")["input"]
    assert (recorded["commit"], recorded["format"]) == (commit, "kineto") and "A100" in recorded["device"]


def test_the_bytes_do_not_depend_on_where_the_trace_was(kerngate):
    for n, folder in enumerate(["here", "some where/else"]):
        trace = kerngate.write(f"{folder}/t.json", kineto().replace('"dur": 100', '"dur": -1', 1))
        assert "cannot be true" in kerngate("snapshot", trace, "--output", f"{n}.kgs").stderr
    assert (kerngate.folder / "0.kgs").read_bytes() == (kerngate.folder / "1.kgs").read_bytes()


def test_a_failure_leaves_earlier_files_whole(kerngate):
    write_all(kerngate, {"t.json": kineto(), "broken.json": kineto(kernels=False), "s.kgs": "earlier"})
    kerngate("snapshot", "broken.json", "--output", "s.kgs", expect=2)
    kerngate("snapshot", "t.json", "--output", "t.json", expect=2)
    assert [(kerngate.folder / name).read_text() for name in ("s.kgs", "t.json")] == ["earlier", kineto()]


@pytest.mark.parametrize("damage, words", [
    (lambda data: data[:-1], "cut off"),
    (lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:], "checksum"),
    (lambda data: data.replace(b"\n", b"\r\n"), "damaged"),
    (lambda data: data[:8] + b"\x09" + data[9:], "update kerngate"),
])
def test_damage_is_detected(kerngate, damage, words):
    kerngate("snapshot", kerngate.write("t.json", kineto()), "--output", "s.kgs")
    kerngate.write("s.kgs", damage((kerngate.folder / "s.kgs").read_bytes()))
    assert words in kerngate("hotspots", "s.kgs", expect=2).stderr


def test_format_version_1_is_still_read(kerngate, samples):
    write_all(kerngate, {f"new/{run}{rank}.json": kineto(1.5, rank, 2) for run in "ab" for rank in range(2)})
    report = kerngate.json("check", samples / "snapshot/v1-job.kgs", "new", expect=1)["workloads"][0]
    frozen, gemm = report["inputs"]["baseline"], report["kernels"][0]
    assert (frozen["reading"], frozen["commit"]) == ("2 repeat runs of 2 ranks each", "0123abcd")
    assert (gemm["name"], gemm["baseline"]["calls"], gemm["baseline"]["total_ns"]) == ("gemm", 16, 6_400_000)
    assert gemm["change_percent"] == pytest.approx(50)


def test_format_version_2_is_still_read(kerngate, samples):
    frozen, older = (kerngate.json("hotspots", samples / f"snapshot/v{n}-job.kgs") for n in (2, 1))
    assert frozen["kernels"] == older["kernels"] and frozen["input"]["commit"] == "0123abcd"


def commit_on(kerngate, day):
    git = ["git", "-C", kerngate.folder, "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "change"], check=True,
                   env=os.environ | {"GIT_COMMITTER_DATE": f"2026-01-{day:02}T12:00:00Z"})
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def test_a_local_snapshot_asks_git(kerngate):
    kerngate.write("t.json", kineto())
    kerngate("snapshot", "t.json", "--output", "none.kgs", env={"GIT_CEILING_DIRECTORIES": str(kerngate.folder.parent)})
    assert not kerngate.json("hotspots", "none.kgs")["input"]["commit"]
    commit = commit_on(kerngate, 1)
    kerngate("snapshot", "t.json", "--output", "s.kgs")
    assert kerngate.json("hotspots", "s.kgs")["input"]["commit"] == commit
