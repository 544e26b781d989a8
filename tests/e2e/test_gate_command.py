"""`kerngate gate --command`, which confirms a failure, and the history that a stored artifact carries."""

import pytest
from forge_fixtures import Pipeline, generated_trace
from forge_mock import TOKEN, Answer, sha

pytest_plugins = ["forge_fixtures"]
# Each run takes the next of the prepared recordings.
COMMAND = "echo >> runs; env > seen; cp -r next/$(wc -l < runs) {out}"


def prepare(kerngate, *gemm_us):
    (kerngate.folder / "runs").unlink(missing_ok=True)
    for number, us in enumerate(gemm_us, 1):
        kerngate.write(f"next/{number}", generated_trace(us))


def runs(kerngate):
    return (kerngate.folder / "runs").read_text().count("\n")


def check(pipeline, *flags, expect=0):
    return pipeline.kerngate("gate", "--command", COMMAND, *flags, expect=expect,
                             env=pipeline.forge.job(pipeline.kerngate.folder))


def test_a_clean_change_costs_one_run_and_a_slowdown_three(pipeline, kerngate):
    prepare(kerngate, 100)
    kerngate("gate", "--command", COMMAND, env=pipeline.on_main())
    pipeline.keep_snapshots("tip")
    prepare(kerngate, 100.1)
    check(pipeline)
    assert (pipeline.verdict(), runs(kerngate)) == ("pass", 1)
    prepare(kerngate, 200, 201, 202)
    check(pipeline, expect=1)
    assert (pipeline.verdict(), runs(kerngate)) == ("fail", 3) and "judged on 3 runs" in pipeline.comment()
    assert pipeline.report()["workloads"][0]["inputs"]["candidate"]["runs"] == 3
    assert TOKEN not in (kerngate.folder / "seen").read_text()


def test_a_failure_that_does_not_repeat_is_no_failure(workflow, kerngate):
    for number, commit in enumerate(("first", "second", "opened", "later", "tip")):
        workflow.store(commit, gemm_us=100 + number / 10)
    prepare(kerngate, 130, 100.1, 100.2)
    check(workflow, "--max-runs", 1, expect=1)
    prepare(kerngate, 130, 100.1, 100.2)
    check(workflow)
    assert workflow.verdict() != "fail" and runs(kerngate) > 1


def test_each_run_may_hold_several_workloads(workflow, kerngate):
    for run in (1, 2, 3):
        kerngate.write(f"next/{run}/decode.json", generated_trace(100 + run / 10))
        kerngate.write(f"next/{run}/prefill.json", generated_trace(300 + run / 10))
    kerngate("gate", "--command", COMMAND, "--pair-by-name", env=workflow.on_main())
    workflow.keep_snapshots("tip")
    for run in (2, 3):
        kerngate.write(f"next/{run}/decode.json", generated_trace(200 + run))
    check(workflow, "--pair-by-name", "--max-runs", 2, expect=1)
    assert {each["name"]: (each["verdict"], each["inputs"]["candidate"]["runs"])
            for each in workflow.report()["workloads"]} == {"decode": ("fail", 2), "prefill": ("pass", 2)}


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize("flags, said", [
    (["--command", "echo broke; false {out}"], "broke"), (["--command", "true {out}"], "wrote nothing"),
    (["--command", "sleep 60 # {out}", "--command-timeout", "0.1s"], "timed out")])
def test_a_command_that_fails_never_passes(workflow, kerngate, has_baseline, flags, said):
    if has_baseline:
        workflow.store("tip")
    (kerngate.folder / "tmp").mkdir()
    kerngate("gate", *flags, expect=2, env=workflow.forge.job(kerngate.folder, TMPDIR=str(kerngate.folder / "tmp")))
    assert workflow.verdict() == "error" and said in workflow.comment() and not list(kerngate.folder.glob("tmp/*"))


@pytest.mark.parametrize("flags, said", [
    (["--command", "true"], "has no {out}"), (["--command", "x {out}", "--traces", "t"], "give either"),
    (["--command", "x {out}", "--max-runs", "0"], "from 1"), (["--command", "x {out}", "--max-runs", "21"], "most 20"),
    (["--traces", "t", "--max-runs", "2"], "need a command"), (["--traces", "t", "--", "--json", "x"], "--output-dir")])
def test_bad_usage(kerngate, flags, said):
    assert said in kerngate("gate", *flags, expect=2).stderr


def downloads(forge):
    return len(forge.storage.requests)


def long_history(pipeline, count):
    commits = [f"commit {number}" for number in range(count)]
    pipeline.forge.add_commits(*commits)
    pipeline.forge.parents[sha("tip")] = [sha(commits[-1])]
    for number, commit in enumerate([*commits, "tip"]):
        pipeline.store(commit, gemm_us=100 + number / 100)
    pipeline.forge.requests.clear()
    pipeline.forge.storage.requests.clear()
    return commits


def history(pipeline):
    return [path.name[4:] for path in sorted(pipeline.out.glob("baseline/.history/*"))]


@pytest.mark.parametrize("count", [3, 23])
def test_twenty_runs_come_in_one_download(pipeline, count):
    commits = long_history(pipeline, count)
    pipeline.check(100, "--no-comment")
    assert history(pipeline) == [sha(commit)[:12] for commit in commits[-20:]]
    assert pipeline.report()["workloads"][0]["history_runs"] == min(count, 20)
    assert downloads(pipeline.forge) == 1 and len(pipeline.forge.requests) <= 6
    pipeline.check(100, "--history-count", 30)
    assert history(pipeline) == [sha(commit)[:12] for commit in commits] and downloads(pipeline.forge) <= 3


def test_a_snapshot_is_stored_even_when_the_runs_before_it_are_not_to_be_had(workflow, kerngate):
    workflow.store("opened")
    workflow.store("later")
    workflow.forge.fail("GET", "/artifacts$", Answer(403))
    assert "without the runs before it" in workflow.store("tip", gemm_us=101).stderr
    workflow.check(100)
    assert history(workflow) == [sha("opened")[:12], sha("later")[:12]] and "earlier-runs" not in workflow.comment()


def test_the_job_token_finds_the_base_among_the_carried_runs(kerngate, gitlab):
    pipeline = Pipeline(kerngate, gitlab)
    for commit, gemm_us in {"second": 99.9, "opened": 100, "later": 200, "tip": 200.1}.items():
        pipeline.store(commit, gemm_us=gemm_us, GITLAB_TOKEN="")
    pipeline.check(200, expect=1, GITLAB_TOKEN="", CI_MERGE_REQUEST_DIFF_BASE_SHA=sha("opened"))
    assert (pipeline.out / "baseline/.commit").read_text().strip() == sha("opened")
    assert history(pipeline) == [sha("second")[:12]]


def test_a_downloaded_artifact_still_serves_as_a_baseline(workflow, kerngate):
    workflow.store("later", gemm_us=300)
    workflow.store("tip")
    assert (workflow.out / "snapshot/earlier-runs.zip").exists()
    report = kerngate.json("check", workflow.out / "snapshot", "trace.json")
    assert report["workloads"][0]["inputs"]["baseline"]["runs"] == 1
