"""Each request that we send to the stand-in for GitHub, replayed to Prism over GitHub's own API description."""

import json
import re
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest
from forge_mock import sha
from service_tools import SEARCH_PATH, TOOLS, free_port, wait_for

ROUTES = (r"/user|/repos/\{owner}/\{repo}/(issues/(\{issue_number}/comments|comments/\{comment_id})|pulls|compare/.*"
          r"|commits(/\{commit_sha}/pulls)?|contents/.*|actions/(artifacts.*|runs/\{run_id}))")


def used_part_of_description():
    whole = json.loads((TOOLS / "node_modules/@octokit/openapi/generated/api.github.com.json").read_text())
    paths = {path: item for path, item in whole["paths"].items() if re.fullmatch(ROUTES, path)}
    components, unread = {}, [paths]
    while unread:
        for kind, name in re.findall(r'"#/components/(\w+)/([^"]+)"', json.dumps(unread.pop())):
            if name not in components.setdefault(kind, {}):
                components[kind][name] = whole["components"][kind][name]
                unread.append(components[kind][name])
    return {"openapi": whole["openapi"], "info": whole["info"], "paths": paths, "components": components}


@pytest.fixture
def prism(tmp_path):
    """Returns Prism's status for a request. It follows none of the addresses in the answer."""
    description, port = tmp_path / "description.json", free_port()
    description.write_text(json.dumps(used_part_of_description()))

    def status(method, path, body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request(method, path, body or None, headers or {})
        return connection.getresponse().status

    with subprocess.Popen(["prism", "mock", "-h", "127.0.0.1", "-p", str(port), description],
                          env={"PATH": SEARCH_PATH}, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: status("GET", "/user"))
            yield status
        finally:
            server.terminate()


def test_every_request_fits_the_description(kerngate, github, prism):
    github.store(sha("second"), {"snapshot": "x"})
    github.pulls = [{"number": 7, "state": "open", "head": {"sha": sha("head")}}]
    run = {"head_sha": sha("head"), "head_branch": "feature", "head_repository": {"owner": {"login": "fork"}}}
    for name, event in (("push", {}), ("workflow_run", {"workflow_run": run})):
        env = github.job(kerngate.folder, name, event, GITHUB_SHA=sha("head"))
        kerngate("baseline", "--artifact", "kerngate-baseline", "--output-dir", "base", "--policy", "p.yml", env=env)
        kerngate("comment", "--markdown", "-", stdin=b"report", env=env)

    statuses = {}
    for request in github.requests:
        path = f"{request.path.removeprefix(github.root)}?{urlencode(request.query)}"
        # The description leaves out the media type for a file's raw bytes.
        headers = {name: value for name, value in request.headers.items() if name != "Accept"}
        statuses[request.method, path] = prism(request.method, path, request.body, headers)
    assert len(statuses) >= 12 and {key: status for key, status in statuses.items() if status >= 400} == {}
    wrong = '{"text": "x"}'
    assert prism("POST", "/repos/team/app/issues/7/comments", wrong, {"Content-Type": "application/json"}) == 422
