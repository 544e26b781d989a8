"""The workflow that `init` writes, run by act with the events and job tokens of a real Gitea."""

import json
import os
import re
import subprocess

import pytest
import yaml
from forge_fixtures import commit_all, generated_trace, git
from gitea_server import Gitea
from service_tools import PROGRAM, Project, wait_for


class Team:
    def __init__(self, gitea, project):
        self.gitea, self.project = gitea, project
        project.init("github")
        project.write(".gitea/workflows/kerngate.yml", (project.folder / ".github/workflows/kerngate.yml").read_text())

    def push(self, recording, message="Change the kernels"):
        self.project.write("recorded.json", recording)
        commit = commit_all(self.project.folder, message)
        git(self.project.folder, "push", self.gitea.remote, "HEAD")
        return commit

    def open_pull_request(self, recording, title):
        git(self.project.folder, "checkout", "-b", "feature")
        self.push(recording, title)
        wait_for(lambda: self.gitea.repo("/pulls", {"head": "feature", "base": "main", "title": title}))

    def run_job(self, expect=0):
        task = self.gitea.next_task()
        job = task["context"]
        output = self.project.act(job["event_name"], job["event"], job["token"], self.gitea.variables(), expect=expect)
        if job["event_name"] == "push" and (self.project.store / "kerngate-baseline").exists():
            self.gitea.upload(task, "kerngate-baseline", self.project.stored("kerngate-baseline"))
        self.gitea.finish(task, passed=expect == 0)
        return output

    def comments(self):
        return self.gitea.repo("/issues/1/comments")


@pytest.fixture
def team(tmp_path):
    with Gitea() as gitea:
        yield Team(gitea, Project(tmp_path))


def test_a_pull_request_fails_and_is_then_accepted_in_the_same_comment(team):
    base = team.push(generated_trace(100))
    team.run_job()
    team.open_pull_request(generated_trace(200), "Slow down gemm")
    assert "::error" in team.run_job(expect=1)
    [first] = team.comments()
    assert first["user"]["login"] == "gitea-actions" and f"main at {base[:10]}, the merge base" in first["body"]

    with open(team.project.folder / ".kerngate.yml", "a") as policy:
        policy.write(re.search(r"```yaml\n(.*?)```", first["body"], re.S)[1])
    team.push(generated_trace(200), "Accept it")
    team.run_job()
    [second] = team.comments()
    assert second["id"] == first["id"] and "edits the policy" in second["body"]


def test_the_history_lasts_on_a_branch_of_a_private_repository(team, tmp_path):
    gitea = team.gitea
    gitea.send("/api/v1/repos/dev/app", {"private": True}, method="PATCH")
    workflow = yaml.safe_load((team.project.folder / ".gitea/workflows/kerngate.yml").read_text())
    workflow["on"] = workflow.pop(True)
    workflow["jobs"]["kerngate"]["steps"][-1]["with"]["history"] = "branch"
    for folder in (".gitea", ".github"):
        team.project.write(f"{folder}/workflows/kerngate.yml", yaml.safe_dump(workflow))
    commits = []
    for gemm_us in (100, 100.1):
        commits.append(team.push(generated_trace(gemm_us)))
        team.run_job()
    assert not list(team.project.store.iterdir())
    team.open_pull_request(generated_trace(200), "Slow down gemm")
    team.run_job(expect=1)
    [comment] = team.comments()
    assert f"main at {commits[1][:10]}, the merge base" in comment["body"] and "1 earlier run" in comment["body"]

    def store(leg, token):
        event = tmp_path / f"{leg}.json"
        event.write_text(json.dumps({"repository": {"default_branch": "main"}}))
        return subprocess.Popen(
            [PROGRAM, "gate", "--history=branch", "--retries=0", f"--artifact={leg}", f"--output-dir={leg}", "--traces",
             team.project.folder / "recorded.json"], cwd=tmp_path, stderr=subprocess.PIPE, text=True,
            env=gitea.variables() | {"PATH": os.environ["PATH"], "GITHUB_TOKEN": token, "GITHUB_SHA": commits[1],
                                     "GITHUB_REF": "refs/heads/main", "GITHUB_EVENT_PATH": event})

    for job in [store(f"leg{number}", gitea.tokens["dev"]) for number in range(4)]:
        assert "stored the snapshot" in job.communicate()[1]
    outsider = store("outsider", gitea.tokens["bot"])
    assert gitea.tokens["bot"] not in outsider.communicate()[1] and outsider.returncode == 2
    assert {each["name"] for each in gitea.repo("/contents?ref=kerngate-history")} == {
        ".kerngate-history", "kerngate-baseline", "leg0", "leg1", "leg2", "leg3"}


def test_the_commands_without_a_checkout(team, kerngate):
    gitea, commits = team.gitea, []
    for number in range(3):
        commits.append(team.push(str(number)))
        task = gitea.next_task()
        if number < 2:
            gitea.upload(task, "kerngate-baseline", {"snapshot": str(number)})
        gitea.finish(task)
    team.open_pull_request("feature", "A change")
    task = gitea.next_task()
    gitea.upload(task, "kerngate-baseline", {"snapshot": "the pull request's own"})
    event = kerngate.write("event.json", json.dumps(task["context"]["event"]))
    env = gitea.variables() | {"GITHUB_EVENT_PATH": str(event), "GITHUB_SHA": task["context"]["sha"]}

    for token in (task["context"]["token"], gitea.tokens["bot"]):
        done = kerngate("baseline", "--artifact", "kerngate-baseline", "--output-dir", "base", "--history-count", 5,
                        "--policy", ".kerngate.yml", "--target-policy", "copy", env=env | {"GITHUB_TOKEN": token})
        assert f"{commits[1][:10]}, 1 commit before the merge base" in done.stdout
        assert [path.read_text() for path in kerngate.folder.glob("base/**/snapshot")] == ["1", "0"]
        assert "limits:" in (kerngate.folder / "copy").read_text()

    # More comments than a page holds, and the owner's token, which could edit any of them.
    for number in range(55):
        gitea.repo("/issues/1/comments", {"body": f"remark {number}"})
    for user, text in (("bot", "one"), ("dev", "two"), ("bot", "three")):
        kerngate("comment", "--markdown", "-", stdin=text.encode(), env=env | {"GITHUB_TOKEN": gitea.tokens[user]})
    assert [each["body"].split()[-1] for each in team.comments()[55:]] == ["three", "two"]

    live = ("@dev #1 dev/app#1 [a](/x) ![b](/y) <img src=/z> <a href=/q>c</a> &#64;dev http://127.0.0.1/ "
            "www.example.invalid\n\n[r]: /r\n\n[r]\n\n<details>\n```\n<img src=/f>\n```\n"
            "\n$$\n\n```\n$$\n<img src=/m>\n```\n")
    kerngate("comment", "--markdown", "-", "--untrusted", stdin=live.encode(),
             env=env | {"GITHUB_TOKEN": gitea.tokens["bot"]})
    before, after = (gitea.send("/api/v1/markdown", {"Text": text, "Mode": "comment", "Context": "dev/app"})
                     for text in (live, team.comments()[55]["body"]))
    assert re.findall("<a |<img ", before) and not re.findall("<a |<img ", after)
