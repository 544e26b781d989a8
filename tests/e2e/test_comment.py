"""`kerngate comment` against stand-ins for GitHub and GitLab."""

import pytest
from forge_mock import DIRECT, DROP, HANG, TOKEN, Answer, sha

pytest_plugins = ["forge_fixtures"]
MARKER = "<!-- kerngate -->\n"
THREAD = "/(comments|notes)$"
BREAK = "\u200b"


@pytest.fixture
def comment(kerngate):
    def run(forge, text="report", *flags, env=None, expect=0):
        done = kerngate("comment", "--markdown", kerngate.write("summary.md", text), *flags,
                        env=env or forge.job(kerngate.folder), expect=expect)
        assert TOKEN not in done.stdout + done.stderr
        return done
    return run


def bodies(forge):
    return [each["body"] for each in forge.comments]


def test_creates_one_comment_and_then_updates_it(forge, comment):
    assert "created" in comment(forge, "one").stderr
    assert "updated" in comment(forge, "two").stderr
    assert bodies(forge) == [MARKER + "two\n"]


def test_ids_keep_matrix_jobs_apart(forge, comment):
    ids = ["a", "ab", "a-b", "a_b", "a --> b"]
    for text in ("old", "new"):
        for each in ids:
            comment(forge, text, "--id", each)
    assert len(set(bodies(forge))) == len(ids)
    assert all(body.endswith(" -->\nnew\n") and body.count("--") == 2 for body in bodies(forge))


@pytest.mark.parametrize("place", [31, 101, 250])
def test_finds_its_comment_on_a_later_page(forge, comment, place):
    for _ in range(place - 1):
        forge.add_comment("looks good", {"id": 5, "login": "someone"})
    forge.add_comment(MARKER + "old")
    comment(forge, "new")
    assert bodies(forge)[place - 1:] == [MARKER + "new\n"]


def test_edits_only_its_own_comment(forge, comment):
    forge.add_comment(MARKER + "pasted", {"id": 5, "login": "someone"})
    forge.add_comment(MARKER + "another app's", {"id": 6, "login": "other[bot]"})
    forge.add_comment(MARKER + "a deleted user's")[forge.author_field] = None
    forge.add_comment("> " + MARKER + "quoted")
    before = bodies(forge)
    comment(forge)
    assert bodies(forge) == before + [MARKER + "report\n"]


def test_a_personal_token_asks_who_it_is(github, comment):
    github.add_comment(MARKER + "the job token's")
    github.me = {"id": 5, "login": "someone"}
    comment(github, "one")
    comment(github, "two")
    assert bodies(github) == [MARKER + "the job token's", MARKER + "two\n"]


def test_another_app_is_told_to_name_its_author(github, comment):
    github.me = {"id": 6, "login": "gate[bot]"}
    assert "'gate[bot]'; give that as --author" in comment(github).stderr
    comment(github, "two", "--author", "gate[bot]")
    assert bodies(github) == [MARKER + "two\n"]


def test_a_comment_deleted_meanwhile_is_created_again(github, comment):
    github.add_comment(MARKER + "old")
    github.fail("PATCH", "", Answer(404))
    assert "created" in comment(github).stderr


@pytest.mark.parametrize("opening, closing", [("", "|\n"), ("<details><summary>s</summary>\n\n", "</details>\n"),
                                              ("````yaml\n", "````\n")])
def test_an_overlong_report_is_cut_between_lines_and_closed(github, comment, opening, closing):
    comment(github, "verdict\n\n" + opening + "| `ядро` | 5% |\n" * 9000)
    kept, notice = bodies(github)[0].rsplit("\n**", 1)
    assert 65000 < len(bodies(github)[0].encode()) <= 65536
    assert kept.rstrip().endswith(closing.rstrip()) and notice.startswith("Cut to fit")


@pytest.mark.parametrize("extra, is_cut", [(0, False), (1, True)])
def test_the_limit_is_exact(github, comment, extra, is_cut):
    comment(github, "x" * (65536 - len(MARKER) - 1 + extra))
    assert ("Cut to fit" in bodies(github)[0]) == is_cut


def test_broken_bytes_quick_actions_and_the_token_are_not_posted(gitlab, comment):
    comment(gitlab, b"\xef\xbb\xbfa\xff\x00\x1b\r\n/close\r/merge\n" + TOKEN.encode())
    assert bodies(gitlab) == [f"{MARKER}a\ufffd\n{BREAK}/close\n{BREAK}/merge\n***\n"]


def test_an_untrusted_report_is_disarmed_but_keeps_its_waiver(github, comment):
    live = ["@team", "![i](x)", "[a]: b", "<img src=x>", "<!-- x", "https://example.invalid", "www.example.invalid",
            "#12", "GH-12", "&#64;team", "~~~", " ```", "<details>\n```\n<a>"]
    waiver = '```yaml\n- {match: "vec<T>*@"}\n```\n'
    comment(github, "\n".join(live) + "\n\n" + waiver + "<b>@after</b>", "--untrusted")
    body = bodies(github)[0].removeprefix(MARKER)
    assert "its author controls" in body and waiver in body and f"<b>@{BREAK}after</b>" in body
    assert [each for each in live if each in body] == []


@pytest.mark.parametrize("fault", [DROP, Answer(502)])
@pytest.mark.parametrize("after_acting", [False, True])
def test_a_failed_post_is_never_doubled(forge, comment, fault, after_acting):
    forge.fail("POST", THREAD, fault, after_acting=after_acting)
    comment(forge)
    assert bodies(forge) == [MARKER + "report\n"]


def test_a_post_that_timed_out_is_not_sent_again(github, comment):
    github.fail("POST", THREAD, HANG)
    assert "--timeout" in comment(github, "x", "--timeout", "1s", expect=2).stderr
    assert github.count("POST") == 1


@pytest.mark.parametrize("status, headers, wait", [
    (429, {"Retry-After": 1}, "1 s"),
    (403, {"retry-after": 0}, "0 s"),
    (503, {"Retry-After": "Thu, 01 Jan 2026 00:00:01 GMT", "Date": "Thu, 01 Jan 2026 00:00:00 GMT"}, "1 s"),
    (403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1767225601, "Date": "Thu, 01 Jan 2026 00:00:00 GMT"},
     "1 s")])
def test_waits_as_long_as_it_is_told(github, comment, status, headers, wait):
    github.fail("POST", THREAD, Answer(status, {}, headers))
    assert f"trying again in {wait}" in comment(github).stderr
    assert len(github.comments) == 1


@pytest.mark.parametrize("limit", [Answer(429, {}, {"Retry-After": 3600}),
                                   Answer(403, {"message": "You have exceeded a secondary rate limit"})])
def test_a_long_rate_limit_is_not_taken_for_a_missing_permission(github, comment, limit):
    github.fail("POST", THREAD, limit)
    stderr = comment(github, "x", "--max-wait", "59s", expect=2).stderr
    assert "hit a rate limit" in stderr and "pull-requests" not in stderr and github.count("POST") == 1


def test_gives_up_after_its_retries(gitlab, comment):
    gitlab.fail("GET", THREAD, Answer(500, b"oops", {"Retry-After": 0}), times=9)
    assert "HTTP 500" in comment(gitlab, "x", "--retries", 2, expect=2).stderr
    assert len(gitlab.faults) == 6 and not gitlab.comments


@pytest.mark.parametrize("answer, said", [
    (Answer(403, {"message": "Resource not accessible by integration"}), "`pull-requests: write`"),
    (Answer(422, {"message": "Validation Failed", "errors": [{"message": "Body is too long"}]}), "Body is too long"),
    (Answer(401, {"message": f"no such token as {TOKEN}"}), "no such token as ***"),
    (Answer(200, b"<html>Sign in</html>"), "not JSON")])
def test_a_refusal_is_explained_and_not_repeated(github, comment, answer, said):
    github.fail("POST", THREAD, answer)
    assert said in comment(github, expect=2).stderr
    assert github.count("POST") == 1


def test_gitlabs_job_token_is_not_even_tried(gitlab, comment, tmp_path):
    stderr = comment(gitlab, env=gitlab.job(tmp_path, GITLAB_TOKEN=""), expect=2).stderr
    assert "GITLAB_TOKEN" in stderr and "`api` scope" in stderr and not gitlab.requests


def test_a_dry_run_sends_nothing(forge, comment):
    done = comment(forge, "report\n::error::x", "--dry-run")
    assert done.stdout.startswith(MARKER + "report\n") and "\n::error" not in done.stdout
    assert "7 of " in done.stderr and not forge.requests


def test_flags_replace_the_environment(github, comment):
    comment(github, "x", "--service", "github", "--api-url", github.url + "/api/v3/", "--repository", "team/app",
            "--pull-request", 7, "--token-variable", "MINE", env=DIRECT | {"MINE": TOKEN + "\n"})
    assert len(github.comments) == 1


def pull(number, head, state="open"):
    return {"number": number, "state": state, "head": {"sha": sha(head)}}


@pytest.mark.parametrize("name, event", [
    ("push", {}), ("issue_comment", {"issue": {"number": 7, "pull_request": {}}}),
    ("pull_request_target", {"pull_request": {"number": 7}})])
def test_finds_the_pull_request_of_other_events(github, comment, tmp_path, name, event):
    github.pulls = [pull(5, "head", "closed"), pull(6, "stacked on it"), pull(7, "head")]
    comment(github, env=github.job(tmp_path, name, event, GITHUB_SHA=sha("head")))
    assert len(github.comments) == 1


def test_a_forks_run_can_only_reach_its_own_pull_request(github, comment, tmp_path):
    run = {"head_sha": sha("head"), "head_branch": "main", "head_repository": {"owner": {"login": "fork"}}}
    env = github.job(tmp_path, "workflow_run", {"workflow_run": run})
    github.pulls = [pull(7, "a later push")]
    assert "0 open pull requests" in comment(github, env=env, expect=2).stderr
    assert "#7 is not open at" in comment(github, "x", "--pull-request", 7, env=env, expect=2).stderr
    github.pulls = [pull(7, "head")]
    comment(github, env=env)
    assert len(github.comments) == 1 and github.requests[0].query["head"] == "fork:main"


@pytest.mark.parametrize("open_requests, code", [("team/app!7", 0), ("team/app!7,team/app!8", 2), ("", 2)])
def test_a_gitlab_branch_pipeline_needs_one_open_request(gitlab, comment, tmp_path, open_requests, code):
    comment(gitlab, expect=code, env=gitlab.job(tmp_path, GITLAB_CI="false", CI_MERGE_REQUEST_IID="",
                                                CI_MERGE_REQUEST_PROJECT_ID="", CI_OPEN_MERGE_REQUESTS=open_requests))
    assert len(gitlab.comments) == (code == 0)


@pytest.mark.parametrize("change, said", [
    ({"GITHUB_TOKEN": ""}, "GITHUB_TOKEN is not set"), ({"GITHUB_TOKEN": "a\r\nX-Other: b"}, "no token has"),
    ({"GITHUB_REPOSITORY": "app"}, "OWNER/NAME"), ({"GITHUB_REPOSITORY": ""}, "--repository")])
def test_bad_settings_are_refused_before_any_request(github, comment, tmp_path, change, said):
    assert said in comment(github, env=github.job(tmp_path, **change), expect=2).stderr
    assert not github.requests


def test_an_empty_report_is_refused(github, comment):
    assert "empty" in comment(github, "\n", expect=2).stderr
    assert not github.comments


def test_an_edit_may_be_answered_with_no_content(github, comment):
    comment(github, "one")
    github.fail("PATCH", "", Answer(204, b""), after_acting=True)
    comment(github, "two")
    assert [each["body"].split()[-1] for each in github.comments] == ["two"]
