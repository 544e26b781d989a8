"""`kerngate baseline` against stand-ins for GitHub and GitLab."""

import stat
import zipfile

import pytest
from forge_fixtures import commit_all, git
from forge_mock import DROP, Answer, sha, streamed_zip

pytest_plugins = ["forge_fixtures"]


@pytest.fixture
def baseline(kerngate):
    def run(forge, *flags, env=None, expect=0):
        return kerngate("baseline", "--artifact", "kerngate-baseline", "--output-dir", "base", *flags,
                        env=env or forge.job(kerngate.folder), expect=expect)
    return run


def store(forge, *commits, **details):
    for commit in commits:
        forge.store(sha(commit), {"snapshot": f"{commit} {details}" if details else commit}, **details)


def fetched(folder):
    return (folder / "base/snapshot").read_text()


def test_a_trial_merge_takes_its_first_parent_not_the_events_base(github, baseline, tmp_path):
    github.add_commits("tip", "newer")
    store(github, "opened", "later", "tip", "newer")
    assert baseline(github).stdout == f"The baseline is main at {sha('tip')[:10]}, the trial merge's first parent.\n"
    assert fetched(tmp_path) == "tip" and (tmp_path / "base/.commit").read_text() == sha("tip") + "\n"


@pytest.mark.parametrize("name, event, variables, expected", [
    ("pull_request_target", None, {"GITHUB_SHA": sha("tip")}, "opened"),
    ("push", {}, {"GITHUB_SHA": sha("head"), "GITHUB_REF": "refs/heads/feature"}, "opened"),
    ("push", {}, {"GITHUB_SHA": sha("tip"), "GITHUB_REF": "refs/heads/main"}, "later"),
    ("merge_group", {"merge_group": {"base_sha": sha("later"), "base_ref": "refs/heads/main"}}, {}, "later")])
def test_other_github_events(github, baseline, tmp_path, name, event, variables, expected):
    store(github, "opened", "later", "tip")
    baseline(github, env=github.job(tmp_path, name, event, **variables))
    assert fetched(tmp_path) == expected


@pytest.mark.parametrize("checkout, expected", [("merge", "tip"), ("own-merge", "tip"), ("feature", "opened")])
def test_a_shallow_checkout_says_what_was_measured(github, kerngate, tmp_path_factory, checkout, expected):
    origin, ids = tmp_path_factory.mktemp("origin"), {}
    git(origin, "init", "-b", "main")
    ids["opened"] = github.merge_base = commit_all(origin, "opened")
    ids["tip"] = commit_all(origin, "tip")
    git(origin, "checkout", "-b", "feature", ids["opened"])
    head = commit_all(origin, "head")
    for branch, first, second in (("merge", "main", "feature"), ("own-merge", "feature", "main")):
        git(origin, "checkout", "-b", branch, first)
        git(origin, "merge", "--no-ff", "-m", branch, second)
    git(kerngate.folder, "clone", "--depth=1", "--branch", checkout, origin.as_uri(), ".")
    for name, commit in ids.items():
        github.store(commit, {"snapshot": name})
    event = {"pull_request": {"number": 7, "head": {"sha": head}, "base": {"ref": "main"}}}
    kerngate("baseline", "--artifact", "kerngate-baseline", "--output-dir", "base",
             env=github.job(origin, event=event, GITHUB_SHA=git(origin, "rev-parse", "merge")))
    assert fetched(kerngate.folder) == expected


@pytest.mark.parametrize("variables, expected", [
    ({"CI_MERGE_REQUEST_DIFF_BASE_SHA": sha("opened")}, "opened"),
    ({"CI_MERGE_REQUEST_DIFF_BASE_SHA": sha("opened"), "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": sha("tip")}, "tip"),
    ({"CI_MERGE_REQUEST_DIFF_BASE_SHA": "", "CI_MERGE_REQUEST_IID": "", "CI_COMMIT_BRANCH": "feature"}, "opened")])
def test_gitlab_pipeline_kinds(gitlab, baseline, tmp_path, variables, expected):
    store(gitlab, "opened", "later", "tip")
    baseline(gitlab, env=gitlab.job(tmp_path, **variables))
    assert fetched(tmp_path) == expected


def test_falls_back_to_the_nearest_ancestor_and_says_so(forge, baseline, tmp_path):
    store(forge, "opened", "first")
    assert f"main at {sha('opened')[:10]}, 2 commits before" in baseline(forge).stdout
    assert fetched(tmp_path) == "opened"


def test_searches_many_pages_of_commits_and_artifacts(forge, baseline, tmp_path):
    forge.add_commits("tip", *map(str, range(250)))
    store(forge, "tip", *(f"newer {i}" for i in range(230)))
    assert "250 commits before" in baseline(forge, "--commit", sha("249")).stdout
    assert "out of reach" in baseline(forge, "--commit", sha("249"), "--max-commits", 250, expect=2).stderr
    assert fetched(tmp_path) == "tip"


def test_never_takes_a_forks_or_a_pull_requests_artifact(github, baseline, tmp_path):
    store(github, "first")
    store(github, "tip", repository=2)
    store(github, "tip", "pushed", branch="feature")
    for event in ("pull_request", "pull_request_target", "workflow_run"):
        store(github, "tip", event=event)
    store(github, "tip", expired=True)
    store(github, "tip", name="another")
    baseline(github)
    assert fetched(tmp_path) == "first"


def test_never_takes_a_merge_requests_pipeline_or_a_failed_job(gitlab, baseline, tmp_path):
    store(gitlab, "first")
    store(gitlab, "tip", event="merge_request_event")
    store(gitlab, "tip", branch="feature")
    store(gitlab, "tip", status="failed")
    store(gitlab, "tip", name="another")
    baseline(gitlab)
    assert fetched(tmp_path) == "first"


def test_a_merged_branchs_own_commits_are_not_the_targets(forge, baseline, tmp_path):
    store(forge, "later", "head")
    baseline(forge, "--commit", sha("merge"))
    assert fetched(tmp_path) == "later"


def test_takes_the_newest_run_of_a_commit_and_skips_what_is_gone(forge, baseline, tmp_path):
    for text in ("oldest", "older", "gone"):
        forge.store(sha("tip"), {"snapshot": text})
    forge.fail("GET", "/zip$|/jobs/.*/artifacts$", Answer(410))
    baseline(forge)
    assert fetched(tmp_path) == "older"


def test_history_is_the_snapshots_before_the_baseline_oldest_first(forge, baseline, tmp_path):
    store(forge, "first", "second", "later", "tip")
    baseline(forge, "--history-count", 2)
    assert [path.read_text() for path in sorted(tmp_path.glob("base/.history/*/snapshot"))] == ["second", "later"]
    assert "3 of the 9" in baseline(forge, "--history-count", 9).stderr
    baseline(forge)
    assert not (tmp_path / "base/.history").exists()


def test_no_baseline_yet(forge, baseline, kerngate):
    kerngate.write("base/.commit", "of an earlier call")
    assert "let the job run once on main" in baseline(forge, expect=2).stderr
    assert "no baseline yet" in baseline(forge, "--if-missing", "warn").stdout
    assert not (kerngate.folder / "base").exists()


@pytest.mark.parametrize("path, permission", [("/artifacts$", "actions: read"), ("/commits$", "contents: read")])
def test_a_refusal_is_not_a_missing_baseline(github, baseline, path, permission):
    github.fail("GET", path, Answer(403))
    assert permission in baseline(github, "--if-missing", "warn", expect=2).stderr


def test_gitlabs_job_token_gets_the_newest_and_is_told_what_needs_more(gitlab, baseline, tmp_path):
    env = gitlab.job(tmp_path, GITLAB_TOKEN="")
    assert "set GITLAB_TOKEN" in baseline(gitlab, env=env, expect=2).stderr
    store(gitlab, "tip", "newer")
    done = baseline(gitlab, "--history-count", 2, env=env)
    assert "newest snapshot of main" in done.stdout and "history needs GITLAB_TOKEN" in done.stderr
    assert fetched(tmp_path) == "newer" and not gitlab.storage.saw_token()


def test_a_download_that_drops_is_repeated(github, baseline, tmp_path):
    store(github, "tip")
    github.storage.fail("GET", "", DROP)
    github.storage.fail("GET", "", Answer(200, b"PK", {"Content-Length": 99, "Connection": "close"}))
    baseline(github)
    assert fetched(tmp_path) == "tip"


def test_takes_one_folder_of_an_artifact(gitlab, baseline, tmp_path):
    gitlab.store(sha("later"), {"out/keep/ranks/0": "x", "out/keep-not/1": "y", "out/keep/.commit": "z"})
    gitlab.store(sha("tip"), {"out/report": "a job that only checked"})
    baseline(gitlab, "--within", "out/keep/")
    assert sorted(path.name for path in tmp_path.glob("base/**/*")) == [".commit", "0", "ranks"]
    assert sha("later") in (tmp_path / "base/.commit").read_text()


def test_an_artifact_that_is_no_zip(github, baseline, tmp_path):
    github.store(sha("tip"), b"one file")
    baseline(github)
    assert (tmp_path / "base/kerngate-baseline").read_bytes() == b"one file"


def link_entry():
    entry = zipfile.ZipInfo("link")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def with_directory_field(offset, value):
    archive = bytearray(streamed_zip({"a": "some text"}))
    at = archive.index(b"PK\1\2") + offset
    archive[at:at + 4] = value.to_bytes(4, "little")
    return bytes(archive)


@pytest.mark.parametrize("artifact, said", [
    ({"fine": "x", "../outside": "x"}, "leads out"), ({"a/../../outside": "x"}, "leads out"),
    ({"..\\outside": "x"}, "leads out"), ({link_entry(): ".."}, "leads out"),
    (streamed_zip({"a": "x"})[:-30], "damaged"), (with_directory_field(16, 1), "checksum"),
    (with_directory_field(24, 4), "damaged"), (with_directory_field(24, 2**30 + 1), "1024 MiB"),
    (b"<html>Sign in</html>", "web page")], ids=range(9))
def test_a_bad_artifact_leaves_the_earlier_baseline_whole(github, baseline, tmp_path, artifact, said):
    store(github, "tip")
    baseline(github)
    before = sorted(tmp_path.glob("**/*"))
    github.store(sha("tip"), artifact)
    assert said in baseline(github, expect=2).stderr
    assert sorted(tmp_path.glob("**/*")) == before and fetched(tmp_path) == "tip"


def test_an_absolute_entry_is_refused(github, baseline, tmp_path):
    github.store(sha("tip"), {str(tmp_path / "outside"): "x"})
    assert "leads out" in baseline(github, expect=2).stderr
    assert not (tmp_path / "outside").exists()


def test_another_folder_is_never_emptied(github, baseline, kerngate):
    store(github, "tip")
    mine = kerngate.write("base/mine", "x")
    assert "did not put there" in baseline(github, expect=2).stderr
    assert mine.exists()


@pytest.mark.parametrize("on_target, here, is_edited", [
    ("a\n", "a\n", False), ("a\n", "\ufeffa\r\n", False), (None, None, False),
    ("a\n", "b\n", True), (None, "b\n", True), ("a\n", None, True)])
def test_says_when_the_policy_changes(forge, kerngate, on_target, here, is_edited):
    forge.sources[sha("tip"), "ci/gate.yml"] = on_target
    if here:
        kerngate.write("ci/gate.yml", here)
    done = kerngate("baseline", "--policy", "./ci/gate.yml", "--target-policy", "copy", env=forge.job(kerngate.folder))
    assert ("edits the policy" in done.stdout) == is_edited
    assert (kerngate.folder / "copy").read_text() == (on_target or "version: 1\n")


def test_a_policy_that_cannot_be_read_is_not_taken_for_none(gitlab, kerngate):
    env = gitlab.job(kerngate.folder, GITLAB_TOKEN="")
    assert "could not be read" in kerngate("baseline", "--policy", "p.yml", env=env).stdout
    assert "read_api" in kerngate("baseline", "--policy", "p.yml", "--target-policy", "copy", env=env, expect=2).stderr


def test_the_checkout_gives_the_policy_when_it_has_the_commit(gitlab, kerngate):
    git(kerngate.folder, "init")
    kerngate.write("p.yml", "old\n")
    env = gitlab.job(None, GITLAB_TOKEN="", CI_MERGE_REQUEST_DIFF_BASE_SHA=commit_all(kerngate.folder, "base"))
    kerngate.write("p.yml", "new\n")
    assert "edits the policy" in kerngate("baseline", "--policy", "p.yml", "--target-policy", "copy", env=env).stdout
    assert (kerngate.folder / "copy").read_text() == "old\n" and not gitlab.requests


def test_gitea_lists_the_oldest_first_so_its_pages_are_read_from_the_last(github, baseline, tmp_path):
    store(github, *(f"older {number}" for number in range(150)), "later", *map(str, range(200)), "tip")
    listed = [each["listed"] for each in github.artifacts]
    github.list_artifacts = lambda request: github.page(
        request._replace(query=request.query | {"per_page": 50}), listed,
        lambda items: {"total_count": len(listed), "artifacts": items})
    baseline(github, "--service", "gitea")
    assert fetched(tmp_path) == "tip" and sum(each.path.endswith("/artifacts") for each in github.requests) == 2
    baseline(github, "--service", "gitea", "--commit", sha("later"))
    assert fetched(tmp_path) == "later"


def test_a_list_may_be_null_but_not_absent(github, baseline):
    github.fail("GET", "/artifacts$", Answer(200, {"total_count": 0, "artifacts": None}))
    assert "no baseline yet" in baseline(github, "--if-missing", "warn").stdout
    for reply in ({}, b""):
        github.fail("GET", "/artifacts$", Answer(200, reply))
        assert "the answer to GET" in baseline(github, "--if-missing", "warn", expect=2).stderr
