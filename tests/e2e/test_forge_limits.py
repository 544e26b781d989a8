"""Each limit of the CI commands, at its edge and one past it. tests/bench/large_limits.py has the slow ones."""

import pytest
from forge_mock import Answer, sha

pytest_plugins = ["forge_fixtures"]
MARKER = "<!-- kerngate -->\n"


def comment(kerngate, forge, *flags, text=b"x", expect=0):
    return kerngate("comment", "--markdown", "-", *flags, stdin=text, env=forge.job(kerngate.folder), expect=expect)


def baseline(kerngate, forge, commit="tip", expect=0):
    return kerngate("baseline", "--artifact", "kerngate-baseline", "--output-dir", "base", "--commit", sha(commit),
                    env=forge.job(kerngate.folder), expect=expect)


@pytest.mark.parametrize("extra, is_cut", [(0, False), (1, True)])
def test_a_comment_on_gitlab(kerngate, gitlab, extra, is_cut):
    comment(kerngate, gitlab, text=b"x" * (1_000_000 - len(MARKER) - 1 + extra))
    assert ("Cut to fit" in gitlab.comments[0]["body"]) == is_cut


def test_the_id_of_a_comment(kerngate, github):
    assert "longer than 120 bytes" in comment(kerngate, github, "--id", "j" * 121, expect=2).stderr
    comment(kerngate, github, "--id", "j" * 120)
    assert ["j" * 120 in each["body"] for each in github.comments] == [True]


def test_five_redirects_and_300_pages_are_followed(kerngate, github):
    github.add_comment(MARKER + "earlier")
    github.fail("GET", "/user", Answer(302, b"", {"Location": "user"}), times=5)
    github.fail("GET", "/comments", Answer(200, [{}], {"Link": '<?page=1>; rel="next"'}), times=299)
    comment(kerngate, github)
    assert [each["body"] for each in github.comments] == [MARKER + "x\n"] and not github.faults


def test_commits_that_are_searched(kerngate, forge):
    forge.add_commits("tip", *map(str, range(1, 301)))
    forge.store(sha("tip"), {"snapshot": "found"})
    assert "out of reach" in baseline(kerngate, forge, "300", expect=2).stderr
    assert "299 commits before" in baseline(kerngate, forge, "299").stdout


def test_builds_that_are_searched(kerngate, forge):
    forge.store(sha("tip"), {"snapshot": "found"})
    for newer in range(1999):
        forge.store(sha(f"newer {newer}"), {})
    assert sha("tip")[:10] in baseline(kerngate, forge).stdout
    forge.store(sha("newest"), {})
    assert "out of reach" in baseline(kerngate, forge, expect=2).stderr
