"""Stand-ins for GitHub and GitLab on loopback, written from their API descriptions."""

import hashlib
import io
import json
import re
import threading
import zipfile
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

TOKEN = "secret-token-0123456789"
JOB_TOKEN = "job-token-0123456789"
TOKEN_HEADERS = ("Authorization", "PRIVATE-TOKEN", "JOB-TOKEN")
DIRECT = {name: "" for name in ("http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy",
                                "NO_PROXY", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")}
DROP = "drop"  # as an answer: close the connection without one
HANG = "hang"  # or hold it until the server stops

Request = namedtuple("Request", "method path query headers body")
Answer = namedtuple("Answer", "status body headers", defaults=({}, {}))


def sha(name):
    return hashlib.sha1(name.encode()).hexdigest()


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError("a stream")


def streamed_zip(files):
    """As the upload action writes one: sizes and CRC follow the data, and are zero in the local header."""
    stream = Unseekable()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.receive(Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body))
        if answer == HANG:
            self.server.stopping.wait(60)
        if answer in (DROP, HANG):
            self.close_connection = True
            return
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response_only(answer.status)
        for name, value in ({"Date": self.date_time_string(), "Content-Length": len(content)} | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = serve

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Records requests, serves `files`, and plays faults. Use it in a `with`."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.requests, self.faults, self.files = [], [], {}
        self.stopping = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def fail(self, method, pattern, answer, times=1, after_acting=False):
        self.faults += [(method, pattern, answer, after_acting)] * times

    def count(self, method):
        return sum(request.method == method for request in self.requests)

    def saw_token(self):
        return any(name in request.headers for request in self.requests for name in TOKEN_HEADERS)

    def receive(self, request):
        self.requests.append(request)
        for fault in self.faults:
            method, pattern, answer, after_acting = fault
            if method == request.method and re.search(pattern, request.path):
                self.faults.remove(fault)
                if after_acting:
                    self.answer(request)
                return answer
        return self.answer(request)

    def answer(self, request):
        return Answer(200, self.files[request.path]) if request.path in self.files else Answer(404)


class Forge(Server):
    """What both services share: one repository, its comments, and a second port for storage."""

    def __init__(self, tls=None):
        super().__init__(tls)
        self.storage = Server()
        self.comments, self.parents, self.sources, self.dates = [], {}, {}, {}

    def __enter__(self):
        self.storage.__enter__()
        return super().__enter__()

    def __exit__(self, *_):
        self.storage.__exit__()
        super().__exit__()

    def answer(self, request):
        refusal = self.refuse(request)
        for method, pattern, handler in self.routes():
            match = re.fullmatch(self.root + pattern, request.path)
            if match and method == request.method:
                return refusal or handler(request, *map(unquote, match.groups()))
        return Answer(404, {"message": "Not Found"})

    def add_commits(self, *names):
        """A line of history, oldest first."""
        for parent, name in zip((None, *names), names):
            self.parents.setdefault(sha(name), [sha(parent)] if parent else [])

    def ancestors(self, commit):
        found = [commit] if commit in self.parents else []
        for each in found:
            found += [parent for parent in self.parents[each] if parent not in found]
        return found

    def page(self, request, items, wrap=lambda items: items):
        size, number = min(int(request.query.get("per_page", 20)), 100), int(request.query.get("page", 1))
        headers = self.next_page(request, number + 1) if number * size < len(items) else {}
        return Answer(200, wrap(items[(number - 1) * size:number * size]), headers)

    def redirect_to_storage(self, content):
        path = f"/blob/{len(self.storage.files)}"
        self.storage.files[path] = content
        return Answer(302, b"", {"Location": f"{self.storage.url}{path}?signature=signed-secret"})

    def add_comment(self, body, author=None):
        self.comments.append({"id": 2**40 + len(self.comments), "body": body, self.author_field: author or self.me})
        return self.comments[-1]

    def write_comment(self, request, comment_id=None):
        body = json.loads(request.body)["body"]
        if len(body) > self.longest_comment or request.headers["Content-Type"] != "application/json":
            return Answer(422, {"message": "Validation Failed", "errors": [{"message": "Body is too long"}]})
        if not comment_id:
            return Answer(201, self.add_comment(body))
        for comment in self.comments:
            if comment["id"] == int(comment_id):
                comment["body"] = body
                return Answer(200, comment)
        return Answer(404, {"message": "Not Found"})


class GitHub(Forge):
    """Laid out as an Enterprise host, with pull request 7 of team/app. Its token is an app's, like a job's."""

    root, author_field, longest_comment = "/api/v3", "user", 65536

    def __init__(self, tls=None):
        super().__init__(tls)
        self.me = {"id": 41898282, "login": "github-actions[bot]"}
        self.artifacts, self.pulls, self.merge_base, self.changed_files = [], [], None, []

    def routes(self):
        repo = "/repos/team/app"
        return [("GET", "/user", self.user),
                ("GET", repo + "/issues/7/comments", lambda request: self.page(request, self.comments)),
                ("POST", repo + "/issues/7/comments", self.write_comment),
                ("PATCH", repo + r"/issues/comments/(\d+)", self.write_comment),
                ("GET", repo + r"(?:/commits/\w+)?/pulls", lambda request: self.page(request, self.pulls)),
                ("GET", repo + "/commits", self.list_commits),
                ("GET", repo + "/compare/.*", self.compare),
                ("GET", repo + "/contents/(.*)", self.contents),
                ("GET", repo + "/actions/artifacts", self.list_artifacts),
                ("GET", repo + r"/actions/runs/(\d+)/artifacts", self.list_artifacts),
                ("GET", repo + r"/actions/runs/(\d+)", lambda _, run: Answer(200, self.artifacts[int(run) - 1]["run"])),
                ("GET", repo + r"/actions/artifacts/(\d+)/zip",
                 lambda _, artifact: self.redirect_to_storage(self.artifacts[int(artifact) - 1]["content"]))]

    def refuse(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}" or not request.headers["User-Agent"]:
            return Answer(401, {"message": "Bad credentials"})

    def next_page(self, request, number):
        url = f"{self.url}/repositories/1/moved?"
        return {"Link": f'<{url}page=1>; rel="prev", <{url}{urlencode(request.query | {"page": number})}>; rel="next"'}

    def user(self, _):
        is_app = self.me["login"].endswith("[bot]")
        return Answer(403, {"message": "Resource not accessible by integration"}) if is_app else Answer(200, self.me)

    def list_commits(self, request):
        return self.page(request, [{"sha": commit, "parents": [{"sha": parent} for parent in self.parents[commit]],
                                    "commit": {"committer": {"date": self.dates.get(commit)}}}
                                   for commit in self.ancestors(request.query["sha"])])

    def compare(self, _):
        return Answer(200, {"merge_base_commit": {"sha": self.merge_base},
                            "files": [{"filename": name, "status": "modified"} for name in self.changed_files]})

    def contents(self, request, path):
        content = self.sources.get((request.query["ref"], path))
        if content is None:
            return Answer(404, {"message": "Not Found"})
        return Answer(200, content.encode() if "raw" in request.headers["Accept"] else {"encoding": "base64"})

    def store(self, commit, content, branch="main", event="push", repository=1, expired=False,
              name="kerngate-baseline"):
        number = len(self.artifacts) + 1
        run = {"id": number, "head_sha": commit, "head_branch": branch, "repository_id": 1,
               "head_repository_id": repository}
        self.artifacts.append({"content": streamed_zip(content) if isinstance(content, dict) else content,
                               "run": run | {"event": event},
                               "listed": {"id": number, "name": name, "expired": expired, "workflow_run": run}})

    def list_artifacts(self, request, run=None):
        listed = [each["listed"] for each in self.artifacts[::-1] if run in (None, str(each["run"]["id"]))
                  and request.query.get("name") in (None, each["listed"]["name"])]
        return self.page(request, listed, lambda items: {"total_count": len(listed), "artifacts": items})

    def job(self, folder, name="pull_request", event=None, **variables):
        """The environment of a job. By default it measures the trial merge of pull request 7."""
        if event is None:
            event = {"pull_request": {"number": 7, "head": {"sha": sha("head"), "ref": "feature"},
                                      "base": {"sha": sha("opened"), "ref": "main"}}}
        path = folder / "event.json"
        path.write_text(json.dumps(event | {"repository": {"default_branch": "main"}}))
        return DIRECT | {"GITHUB_ACTIONS": "true", "GITHUB_API_URL": self.url + self.root, "GITHUB_TOKEN": TOKEN,
                         "GITHUB_REPOSITORY": "team/app", "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(path),
                         "GITHUB_SHA": sha("merge")} | variables


class GitLab(Forge):
    """Merge request 7 of project 42."""

    root, author_field, longest_comment = "/api/v4", "author", 1000000

    def __init__(self):
        super().__init__()
        self.me = {"id": 9, "username": "project_42_bot"}
        self.pipelines, self.is_free_tier, self.job_token_reads_code = [], False, False

    def routes(self):
        project, notes = "/projects/42", "/projects/(?:42|team%2Fapp)/merge_requests/7/notes"
        return [("GET", "/user", lambda _: Answer(200, self.me)),
                ("GET", notes, self.list_notes),
                ("POST", notes, self.write_comment),
                ("PUT", notes + r"/(\d+)", self.write_comment),
                ("GET", project + "/repository/commits", self.list_commits),
                ("GET", project + r"/repository/commits/(\w+)", lambda _, commit: Answer(200, self.commit(commit))),
                ("GET", project + "/repository/merge_base", lambda _: Answer(200, {"id": sha("opened")})),
                ("GET", project + "/repository/files/([^/]*)/raw", self.raw_file),
                ("GET", project + "/pipelines", self.list_pipelines),
                ("GET", project + r"/pipelines/(\d+)/jobs", self.list_jobs),
                ("GET", project + r"/jobs/(\d+)/artifacts",
                 lambda _, job: self.redirect_to_storage(self.pipelines[int(job) - 1]["content"])),
                ("GET", project + "/jobs/artifacts/([^/]*)/download", self.newest_artifact)]

    def refuse(self, request):
        if request.headers["JOB-TOKEN"] == JOB_TOKEN:
            allowed = "/artifacts" in request.path and not self.is_free_tier
            allowed |= self.job_token_reads_code and bool(re.search("/repository/(commits|files)/", request.path))
            return None if allowed else Answer(404, {"message": "404 Project Not Found"})
        if request.headers["PRIVATE-TOKEN"] != TOKEN:
            return Answer(401, {"message": "401 Unauthorized"})

    def next_page(self, _, number):
        return {"X-Next-Page": number}

    def list_notes(self, request):
        return self.page(request, self.comments if request.query.get("sort") == "asc" else self.comments[::-1])

    def commit(self, commit):
        return {"id": commit, "parent_ids": self.parents[commit], "committed_date": self.dates.get(commit)}

    def list_commits(self, request):
        return self.page(request, [self.commit(commit) for commit in self.ancestors(request.query["ref_name"])])

    def raw_file(self, request, path):
        content = self.sources.get((request.query["ref"], path))
        return Answer(404, {"message": "404 File Not Found"}) if content is None else Answer(200, content.encode())

    def store(self, commit, files, branch="main", event="push", status="success", name="kerngate-baseline"):
        number = len(self.pipelines) + 1
        self.pipelines.append({"content": streamed_zip(files), "job": {"id": number, "name": name, "status": status},
                               "listed": {"id": number, "sha": commit, "ref": branch, "source": event}})

    def on_branch(self, branch):
        return [each for each in self.pipelines[::-1] if each["listed"]["ref"] == branch]

    def list_pipelines(self, request):
        children = request.query.get("source") == "parent_pipeline"
        return self.page(request, [each["listed"] for each in self.on_branch(request.query["ref"])
                                   if (each["listed"]["source"] == "parent_pipeline") == children])

    def list_jobs(self, request, pipeline):
        others = [{"id": 10**6 + i, "name": f"test {i}", "status": "success"} for i in range(110)]
        return self.page(request, others + [self.pipelines[int(pipeline) - 1]["job"]])

    def newest_artifact(self, request, branch):
        for each in self.on_branch(branch):
            if each["job"]["name"] == request.query["job"] and each["job"]["status"] == "success":
                return self.redirect_to_storage(each["content"])
        return Answer(404, {"message": "404 Not found"})

    def job(self, _folder, **variables):
        """The environment of a merge request's pipeline in a fork, whose own project id is another."""
        return DIRECT | {"GITLAB_CI": "true", "CI_API_V4_URL": self.url + self.root, "GITLAB_TOKEN": TOKEN,
                         "CI_JOB_TOKEN": JOB_TOKEN, "CI_PROJECT_ID": "99", "CI_MERGE_REQUEST_PROJECT_ID": "42",
                         "CI_MERGE_REQUEST_ID": "7007", "CI_MERGE_REQUEST_IID": "7", "CI_COMMIT_SHA": sha("head"),
                         "CI_DEFAULT_BRANCH": "main", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
                         "CI_MERGE_REQUEST_DIFF_BASE_SHA": sha("tip")} | variables
