"""Redirects, proxies and certificates. Every address is a loopback server of the test's own."""

import ssl
import subprocess

import pytest
from forge_mock import DIRECT, TOKEN, Answer, GitHub, Server, sha

pytest_plugins = ["forge_fixtures"]
COMMENT = ("comment", "--markdown", "-")
BASELINE = ("baseline", "--artifact", "kerngate-baseline", "--output-dir", "base")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out",
                    "ca.pem"], cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem"


@pytest.fixture
def private_github(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    with GitHub(context) as forge:
        yield forge


def test_a_private_authority_must_be_named(kerngate, private_github, certificate):
    env = private_github.job(kerngate.folder)
    stderr = kerngate(*COMMENT, stdin=b"x", env=env, expect=2).stderr
    assert "--ca-file" in stderr and "trying again" not in stderr and not private_github.requests
    kerngate(*COMMENT, "--ca-file", certificate, stdin=b"x", env=env)
    for name in ("SSL_CERT_FILE", "CI_SERVER_TLS_CA_FILE"):
        kerngate(*COMMENT, stdin=name.encode(), env=env | {name: str(certificate)})
        assert name in private_github.comments[0]["body"]


def test_a_download_is_not_downgraded_to_http(kerngate, private_github, certificate):
    private_github.store(sha("tip"), {"a": "x"})
    done = kerngate(*BASELINE, "--commit", sha("tip"), "--ca-file", certificate, expect=2,
                    env=private_github.job(kerngate.folder))
    assert "from https to http" in done.stderr and not private_github.storage.requests


def test_requests_go_through_the_proxy(kerngate, github):
    with GitHub() as proxy:
        env = github.job(kerngate.folder, http_proxy=proxy.url)
        kerngate(*COMMENT, stdin=b"x", env=env)
        assert len(proxy.comments) == 1 and not github.requests
        kerngate(*COMMENT, stdin=b"x", env=env | {"no_proxy": "127.0.0.1"})
        assert len(github.comments) == 1


def test_the_token_does_not_follow_a_download_to_another_port(kerngate, forge):
    forge.store(sha("tip"), {"a": "x"})
    kerngate(*BASELINE, env=forge.job(kerngate.folder))
    assert forge.storage.requests and not forge.storage.saw_token()


def test_nor_does_it_return_once_it_has_left(kerngate, github):
    github.store(sha("tip"), {"a": "x"})
    github.storage.fail("GET", "", Answer(302, b"", {"Location": github.url + "/api/v3/user"}))
    kerngate(*BASELINE, env=github.job(kerngate.folder), expect=2)
    assert github.requests[-1].path == "/api/v3/user" and "Authorization" not in github.requests[-1].headers


def test_a_signed_address_is_not_shown(kerngate, github):
    github.store(sha("tip"), {"a": "x"})
    github.storage.fail("GET", "", Answer(400))
    stderr = kerngate(*BASELINE, env=github.job(kerngate.folder), expect=2).stderr
    assert github.storage.url in stderr and "signed-secret" not in stderr


def test_a_comment_follows_a_move_on_its_host_but_not_off_it(kerngate, github):
    env, path = github.job(kerngate.folder), "/api/v3/repos/team/app/issues/7/comments"
    github.fail("POST", "", Answer(307, b"", {"Location": github.storage.url + path}))
    assert "redirected" in kerngate(*COMMENT, stdin=b"x", env=env, expect=2).stderr
    github.fail("POST", "", Answer(307, b"", {"Location": path}))
    kerngate(*COMMENT, stdin=b"x", env=env)
    assert len(github.comments) == 1 and not github.storage.requests


def test_a_next_page_on_another_host_is_asked_of_our_own(kerngate, github):
    link = {"Link": f'<{github.storage.url}/x?page=2>; rel="next"'}
    github.fail("GET", "/comments", Answer(200, [{"id": 1, "body": "hello"}], link))
    kerngate(*COMMENT, stdin=b"x", env=github.job(kerngate.folder))
    assert {"page": "2"} in [request.query for request in github.requests] and not github.storage.requests


def test_endless_redirects_and_pages_end(kerngate, github):
    env = github.job(kerngate.folder)
    github.fail("GET", "/user", Answer(302, b"", {"Location": "user"}), times=6)
    assert "too many times" in kerngate(*COMMENT, stdin=b"x", env=env, expect=2).stderr
    github.fail("GET", "/comments", Answer(200, [{}], {"Link": '<?page=2>; rel="next"'}), times=301)
    assert "more than 300 pages" in kerngate(*COMMENT, stdin=b"x", env=env, expect=2).stderr
    assert not github.comments


def test_a_redirect_to_a_file_is_refused(kerngate, github):
    github.fail("GET", "/user", Answer(302, b"", {"Location": kerngate.write("local.json", "{}").as_uri()}))
    assert "not plain http" in kerngate(*COMMENT, stdin=b"x", env=github.job(kerngate.folder), expect=2).stderr


def test_an_address_with_a_password_is_refused_and_not_shown(kerngate):
    with Server() as server:
        url = server.url.replace("//", f"//user:{TOKEN}@")
        done = kerngate(*COMMENT, "--service", "gitlab", "--api-url", url, "--repository", 1, env=DIRECT, expect=2)
        assert "without a user name" in done.stderr and TOKEN not in done.stderr and not server.requests
