"""A real Gitea on loopback, with the repository dev/app. It also plays that server's runner."""

import getpass
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

from forge_mock import streamed_zip
from service_tools import TOOLS, free_port, wait_for

SETTINGS = """RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __enter__(self):
        self.folder, port = Path(tempfile.mkdtemp(prefix="kerngate-gitea-")), free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.api_url = self.url + "/api/v1"
        user = getpass.getuser() if os.geteuid() else "nobody"  # Gitea refuses to run as root
        (self.folder / "app.ini").write_text(SETTINGS.format(folder=self.folder, port=port, user=user))
        self.program = [TOOLS / "env/bin/gitea", "-c", self.folder / "app.ini"]
        self.options = {"cwd": self.folder,
                        "env": {"USER": user, "HOME": str(self.folder), "PATH": "/usr/bin:/bin"}}
        if os.geteuid() == 0:
            for path in (self.folder, self.folder / "app.ini"):
                shutil.chown(path, "nobody")
            self.options |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
        self.command("migrate")
        self.tokens = {name: self.add_user(name) for name in ("dev", "bot")}
        self.server = subprocess.Popen([*self.program, "web"], stdout=subprocess.DEVNULL, **self.options)
        try:
            wait_for(lambda: self.send("/api/v1/version"))
            self.send("/api/v1/user/repos", {"name": "app", "default_branch": "main"})
            secret = self.repo("/actions/runners/registration-token", {})["token"]
            self.runner = {}
            self.runner = self.as_runner("Register", {"name": "test", "token": secret,
                                                      "labels": ["ubuntu-latest"]})["runner"]
        except BaseException:
            self.__exit__()
            raise
        self.remote = self.url.replace("//", f"//dev:{self.tokens['dev']}@") + "/dev/app.git"
        return self

    def __exit__(self, *_):
        self.server.kill()
        self.server.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def command(self, *words):
        done = subprocess.run([*self.program, *words], capture_output=True, text=True, **self.options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def add_user(self, name):
        self.command("admin", "user", "create", "--username", name, "--random-password", "--email",
                     f"{name}@example.invalid", "--must-change-password=false")
        return self.command("admin", "user", "generate-access-token", "-u", name, "--scopes", "all",
                            "--raw").split()[-1]

    def send(self, path, payload=None, headers=None, method=None):
        headers = {"Authorization": "Bearer " + self.tokens["dev"]} if headers is None else headers
        data = None if payload is None else json.dumps(payload).encode()
        request = Request(self.url + path, data, headers | {"Content-Type": "application/json"}, method=method)
        with urlopen(request, timeout=60) as reply:
            text = reply.read().decode()
            return json.loads(text) if "json" in reply.headers["Content-Type"] else text

    def repo(self, path, payload=None):
        return self.send("/api/v1/repos/dev/app" + path, payload)

    def as_runner(self, call, payload):
        headers = {f"x-runner-{key}": self.runner[key] for key in ("uuid", "token") if self.runner}
        return self.send(f"/api/actions/runner.v1.RunnerService/{call}", payload, headers)

    def next_task(self):
        """The next job that the server wants run, with its event and its job token."""
        return wait_for(lambda: self.as_runner("FetchTask", {}).get("task"))

    def finish(self, task, passed=True):
        self.as_runner("UpdateTask", {"state": {"id": task["id"],
                                                "result": "RESULT_SUCCESS" if passed else "RESULT_FAILURE"}})

    def upload(self, task, name, files):
        content, service = streamed_zip(files), "/twirp/github.actions.results.api.v1.ArtifactService/"
        headers = {"Authorization": "Bearer " + task["context"]["gitea_runtime_token"]}
        ids = {"workflow_run_backend_id": task["context"]["run_id"], "workflow_job_run_backend_id": task["id"],
               "name": name}
        address = self.send(service + "CreateArtifact", ids | {"version": 4}, headers)["signedUploadUrl"]
        urlopen(Request(address + "&comp=block", content, {"Content-Type": "application/octet-stream"}, method="PUT"),
                timeout=60).close()
        self.send(service + "FinalizeArtifact",
                  ids | {"size": len(content), "hash": "sha256:" + hashlib.sha256(content).hexdigest()}, headers)

    def variables(self):
        return {"GITEA_ACTIONS": "true", "GITHUB_API_URL": self.api_url, "GITHUB_SERVER_URL": self.url,
                "GITHUB_REPOSITORY": "dev/app"}
