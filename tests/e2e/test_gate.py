"""`kerngate gate`, the whole CI step, against stand-ins for GitHub and GitLab."""

import json
import os
import re
import subprocess

import pytest
from forge_fixtures import Pipeline, generated_trace
from forge_mock import TOKEN, Answer, sha

pytest_plugins = ["forge_fixtures"]


def test_stores_then_fails_then_passes_in_one_comment(pipeline):
    for commit in ("opened", "later", "tip"):
        pipeline.store(commit)
    assert not pipeline.forge.comments
    pipeline.check(200, expect=1)
    assert pipeline.verdict() == "fail" and "gemm" in pipeline.comment() and sha("tip")[:10] in pipeline.comment()
    assert "<failure" in (pipeline.out / "report/junit.xml").read_text()
    assert len(list(pipeline.out.glob("baseline/.history/*"))) == 2 and not (pipeline.out / "snapshot").exists()
    pipeline.check(100)
    assert pipeline.verdict() == "pass" and "waivers" not in pipeline.comment()


@pytest.mark.parametrize("gemm_us, code", [(100, 0), (200, 1)])
def test_the_verdict_survives_a_token_that_cannot_post(workflow, gemm_us, code):
    workflow.store("tip")
    workflow.forge.fail("POST", "", Answer(403, {"message": "Resource not accessible by integration"}))
    assert "pull-requests: write" in workflow.check(gemm_us, expect=code).stderr


def test_no_baseline_is_said_and_may_fail(pipeline):
    pipeline.check(200)
    assert pipeline.verdict() == "no-baseline" and "let the job run once on main" in pipeline.comment()
    pipeline.check(200, "--if-missing", "fail", expect=2)
    assert pipeline.verdict() == "error" and "cannot judge" in pipeline.comment()


def test_a_broken_trace_never_passes_and_is_never_stored(workflow, kerngate):
    kerngate.write("cut.json", generated_trace()[:-99])
    workflow.check(100, traces="cut.json", expect=2)
    assert "cut.json" in workflow.comment()
    kerngate("gate", "--traces", "cut.json", env=workflow.on_main(), expect=2)
    assert workflow.verdict() == "error" and not (workflow.out / "snapshot").exists()


def test_a_failed_fetch_replaces_a_green_comment(workflow):
    workflow.store("tip")
    workflow.check(100)
    workflow.forge.fail("GET", "/artifacts$", Answer(403))
    workflow.check(100, expect=2)
    assert "cannot judge" in workflow.comment() and not (workflow.out / "report/junit.xml").exists()


def test_the_waiver_is_one_paste_and_the_edit_is_pointed_out(pipeline, kerngate):
    kerngate("init")
    policy = pipeline.forge.sources[sha("tip"), ".kerngate.yml"] = (kerngate.folder / ".kerngate.yml").read_text()
    pipeline.store("tip")
    pipeline.check(200, expect=1)
    assert "edits the policy" not in pipeline.comment()
    kerngate.write(".kerngate.yml", policy + re.search(r"```yaml\n(.*?)```", pipeline.comment(), re.S)[1])
    pipeline.check(200)
    assert "judged by its own version" in pipeline.comment()
    pipeline.check(200, "--policy-from", "target", expect=1)
    assert "judged by the version on main" in pipeline.comment() and "target-policy" not in pipeline.comment()


def test_history_from_another_machine_does_not_block(workflow, kerngate):
    kerngate.write("old.json", generated_trace(device="An older GPU"))
    workflow.store("second", traces="old.json")
    workflow.store("opened")
    workflow.store("later", traces="old.json")
    workflow.store("tip")
    workflow.check(100)
    assert workflow.verdict() == "pass"


@pytest.mark.parametrize("artifact", [{"baseline.kgs": b"\x89KGSNAP\n cut"}, b"not a zip"])
def test_damaged_history_is_left_out_but_a_damaged_baseline_is_an_error(workflow, artifact):
    workflow.store("opened")
    workflow.forge.store(sha("later"), artifact)
    workflow.store("tip")
    workflow.check(200, expect=1)
    assert "left out of the history" in workflow.comment() and "history: 1 earlier run" in workflow.comment()
    workflow.forge.store(sha("tip"), artifact)
    workflow.check(100, expect=2)


def test_an_edit_to_a_policy_named_yaml_is_pointed_out_too(workflow, kerngate):
    workflow.store("tip")
    kerngate.write(".kerngate.yaml", "limits: {kernel: off, total: off}\n")
    workflow.check(200)
    assert "edits the policy" in workflow.comment()


@pytest.mark.parametrize("flags", [["--category", "work"], ["--category=work"]])
def test_the_snapshot_is_read_as_the_check_will_read(workflow, kerngate, flags):
    spans = [{"ph": "X", "cat": "work", "name": "solve", "pid": 1, "tid": 1, "ts": 100 * n, "dur": 50}
             for n in range(9)]
    kerngate.write("own.json", json.dumps({"traceEvents": spans}))
    workflow.store("tip", "--", "--note", "mine", *flags, traces="own.json")
    workflow.check(100, "--", *flags, traces="own.json")
    assert workflow.verdict() == "pass"


def test_outside_a_job_the_reason_is_given_once(kerngate):
    kerngate.write("trace.json", generated_trace())
    said = kerngate("gate", "--traces", "trace.json", expect=2).stderr
    assert said.count("the environment is not") == 1 and "kerngate check" in said and "--service" not in said


def test_the_commands_in_the_manual(workflow, kerngate, root):
    start, by_hand = re.findall(r"```sh\n(.*?)```", (root / "docs/ci.md").read_text(), re.S)
    workflow.store("tip")
    kerngate.write("trace.json.gz", generated_trace(200))
    env = workflow.forge.job(kerngate.folder, PATH=f"{kerngate.program.parent}:{os.environ['PATH']}")
    assert subprocess.run(["sh", "-ec", start + by_hand], cwd=kerngate.folder, env=env).returncode == 1
    assert "gemm" in workflow.comment() and (kerngate.folder / ".gitlab-ci.yml").exists()


def test_a_named_policy_must_exist(workflow):
    workflow.store("tip")
    assert "typo.yml" in workflow.check(100, "--policy", "typo.yml", expect=2).stderr


def test_gitlabs_job_token_still_gives_a_verdict(kerngate, gitlab):
    pipeline = Pipeline(kerngate, gitlab)
    pipeline.store("tip")
    assert "GITLAB_TOKEN" in pipeline.check(200, expect=1, GITLAB_TOKEN="").stderr
    assert f"main at {sha('tip')[:10]}" in (pipeline.out / "report/notes.txt").read_text()


def test_workloads_are_stored_and_paired_by_name(workflow, kerngate):
    kerngate.write("all/decode.json", generated_trace(100))
    kerngate.write("all/prefill.json", generated_trace(300))
    for commit in ("later", "tip"):
        workflow.store(commit, "--pair-by-name", traces="all")
    kerngate.write("all/decode.json", generated_trace(200))
    workflow.check(100, "--pair-by-name", "--no-comment", traces="all", expect=1)
    report = workflow.report()
    assert {each["name"]: each["verdict"] for each in report["workloads"]} == {"decode": "fail", "prefill": "pass"}
    assert not workflow.forge.comments


def test_commands_are_measured_here_and_get_no_token(workflow, kerngate):
    kerngate.write("fast.json", generated_trace(100))
    kerngate.write("slow.json", generated_trace(200))
    words = ("gate", "--baseline-command", "cp fast.json {out}",
             "--candidate-command", "env > seen; cp slow.json {out}")
    kerngate(*words, env=workflow.on_main())
    assert workflow.verdict() == "skipped"
    kerngate(*words, env=workflow.forge.job(kerngate.folder), expect=1)
    assert "gemm" in workflow.comment() and TOKEN not in (kerngate.folder / "seen").read_text()


def test_another_folder_is_never_emptied(workflow, kerngate):
    mine = kerngate.write("docs/report/mine", "x")
    assert "did not put there" in workflow.check(100, "--output-dir", "docs", expect=2).stderr
    assert mine.exists()


def test_runs_of_one_workload_in_several_folders_are_all_stored(workflow, kerngate):
    for run, extra_us in {"a": 0, "b": 0.1}.items():
        kerngate.write(f"{run}/decode.json", generated_trace(100 + extra_us))
        kerngate.write(f"{run}/prefill.json", generated_trace(300 + extra_us))
    workflow.store("tip", "b", "--pair-by-name", traces="a")
    workflow.check(100, "b", "--pair-by-name", traces="a")
    assert [each["inputs"]["baseline"]["runs"] for each in workflow.report()["workloads"]] == [2, 2]


@pytest.mark.parametrize("words", [["--traces", "trace.json", "--mode", "chek"], []])
def test_bad_usage_leaves_no_earlier_pass(workflow, kerngate, words):
    kerngate("gate", *words, expect=2)
    assert not workflow.out.exists()
    workflow.store("tip")
    workflow.check(100)
    kerngate("gate", *words, expect=2)
    assert workflow.verdict() == "error" and not (workflow.out / "report/junit.xml").exists()
    assert "cannot judge" in (workflow.out / "report/summary.md").read_text()


class Workloads(Pipeline):
    """A gate whose traces the policy names."""

    def write(self, workloads, folder="."):
        """`workloads` gives each one's time of gemm. Each has two runs."""
        lines = ["workloads:"]
        for number, (name, gemm_us) in enumerate(workloads.items()):
            limits = ", limits: {kernel: 500%, total: 500%}" if name == "lenient" else ""
            lines += [f'  - {{name: "{name}", baseline: "unused/*", candidate: "new/w{number}-*.json"{limits}}}']
            for run in (1, 2):
                self.kerngate.write(f"{folder}/new/w{number}-run{run}.json", generated_trace(gemm_us + run / 10))
        return self.kerngate.write(f"{folder}/.kerngate.yml", "\n".join(lines)).read_text()

    def store_all(self, commit, *flags):
        self.kerngate("gate", *flags, env=self.on_main(commit))
        self.keep_snapshots(commit)

    def check_all(self, *flags, expect=0):
        return self.kerngate("gate", *flags, expect=expect, env=self.forge.job(self.kerngate.folder))

    def verdicts(self):
        return {each["name"]: each["verdict"] for each in self.report()["workloads"]}


def test_the_policys_workloads_are_stored_and_judged(kerngate, forge):
    gate = Workloads(kerngate, forge)
    gate.write({"../llama/7b: decode": 100, "prefill": 300, "lenient": 100})
    for commit in ("later", "tip"):
        gate.store_all(commit)
    gate.check_all()
    gate.write({"../llama/7b: decode": 200, "prefill": 300, "lenient": 200})
    gate.check_all(expect=1)
    assert gate.verdicts() == {"../llama/7b: decode": "fail", "prefill": "pass", "lenient": "pass"}
    assert {(each["inputs"]["baseline"]["runs"], each["history_runs"])
            for each in gate.report()["workloads"]} == {(2, 2)}
    assert "1 of 3 workloads regressed" in gate.comment()
    for path in kerngate.folder.glob("new/w1-*"):
        path.unlink()
    assert "'prefill' has no candidate" in gate.check_all(expect=2).stderr


def test_a_new_workload_is_read_but_not_judged(kerngate, github):
    gate = Workloads(kerngate, github)
    gate.write({"decode": 100})
    gate.store_all("tip")
    gate.write({"decode": 100, "prefill": 300})
    gate.check_all()
    assert gate.verdicts() == {"decode": "pass"} and "'prefill' has no baseline yet" in gate.comment()
    assert "no snapshot of the workload 'prefill'" in gate.check_all("--if-missing", "fail", expect=2).stderr
    kerngate.write("new/w1-run2.json", generated_trace()[:-99])
    assert "w1-run2.json" in gate.check_all(expect=2).stderr


def test_the_first_workloads_have_no_baseline(kerngate, github):
    gate = Workloads(kerngate, github)
    gate.store("tip")
    gate.write({"decode": 200})
    for flags in [], ["--policy-from", "target"]:
        gate.check_all(*flags)
        assert gate.verdict() == "no-baseline" and "none of the policy's workloads" in gate.comment()
        gate.check_all(*flags, "--if-missing", "fail", expect=2)
    kerngate("check", "--baseline-dir", gate.out / "baseline", "--if-missing", "warn", expect=2)
    kerngate.write(".kerngate.yml", "worklods: []\n")
    gate.check_all(expect=2)
    assert "worklods" in gate.comment()


def test_a_change_cannot_drop_a_workload_of_the_targets_policy(kerngate, github):
    gate, policy = Workloads(kerngate, github), "bench/.kerngate.yml"
    github.sources[sha("tip"), policy] = gate.write({"decode": 100, "prefill": 100}, "bench")
    gate.store_all("tip", "--policy", policy)
    gate.write({"decode": 100, "prefill": 200}, "bench")
    gate.write({"decode": 100}, "bench")
    gate.check_all("--policy", policy, "--policy-from", "target", expect=1)
    assert gate.verdicts() == {"decode": "pass", "prefill": "fail"}
