"""The installed tools, and a user's repository to run them in."""

import hashlib
import io
import json
import os
import shutil
import socket
import subprocess
import tarfile
import time
from pathlib import Path

import pytest
from forge_fixtures import git

if "KERNGATE_TOOLS" not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.skip("start these with tests/services/run, which cuts them off from the network", allow_module_level=True)

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TOOLS = Path(os.environ["KERNGATE_TOOLS"])
PROGRAM = Path(os.environ["KERNGATE"])
SEARCH_PATH = f"{TOOLS}/env/bin:{TOOLS}/node_modules/.bin:/usr/bin:/bin"
ACTION = "test/kerngate@v0"


def run_tool(folder, *command, expect=0, installed=False):
    """Returns all that it printed. Only with `installed` is kerngate on PATH."""
    home = folder.parent / "home"
    (home / "bin").mkdir(parents=True, exist_ok=True)
    if not (home / "bin/kerngate").exists():
        (home / "bin/kerngate").symlink_to(PROGRAM)
    env = {"HOME": str(home), "PATH": f"{home}/bin:" * installed + SEARCH_PATH, "ACT_DISABLE_VERSION_CHECK": "1",
           "NO_COLOR": "1"}
    done = subprocess.run(list(map(str, command)), cwd=folder, env=env, stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=1200)
    assert done.returncode == expect, done.stdout
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(attempt, seconds=120):
    """Returns the first true result; a refused connection counts as none."""
    for _ in range(seconds * 5):
        try:
            if result := attempt():
                return result
        except OSError:
            pass
        time.sleep(0.2)
    raise TimeoutError(attempt)


def copy_source(folder):
    """The project as a user's runner would fetch it, without build folders."""
    shutil.copytree(ROOT, folder, symlinks=True, ignore=lambda at, names: [
        name for name in names if Path(at) == ROOT and name.startswith((".git", "build", "tests"))])
    return folder


def release_tarball(server):
    """Serves the program under test as a release, and returns its address and checksum."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", compresslevel=1) as archive:
        archive.add(PROGRAM, "kerngate-test/bin/kerngate")
    server.files["/release.tar.gz"] = content.getvalue()
    return server.url + "/release.tar.gz", hashlib.sha256(content.getvalue()).hexdigest()


class Project:
    """A user's repository."""

    def __init__(self, parent):
        self.folder, self.store = parent / "app", parent / "store"
        self.folder.mkdir()
        self.store.mkdir()
        git(self.folder, "init", "-b", "main")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def init(self, service, *flags):
        run_tool(self.folder, PROGRAM, "init", service, "--profile-command", "cp recorded.json trace.json",
                 "--traces", "trace.json", *(["--action", ACTION] if service == "github" else []), *flags)

    def stored(self, artifact):
        return {path.name: path.read_bytes() for path in (self.store / artifact).iterdir()}

    def act(self, name, event, token, variables, workflow="kerngate.yml", installed=True, expect=0):
        parent = self.folder.parent
        (parent / "event.json").write_text(json.dumps(event))
        if not (parent / "action").exists():
            copy_source(parent / "action")
        words = [f"--local-repository={ACTION}={parent}/action"]
        words += [f"--local-repository=actions/{each.name}@v4={each}" for each in (HERE / "stand-ins").iterdir()]
        words += [f"--env={key}={value}" for key, value in (variables | {"STORE": self.store}).items()]
        output = run_tool(self.folder, "act", name, "-e", parent / "event.json", "-W", f".github/workflows/{workflow}",
                          "-P", "ubuntu-latest=-self-hosted", "--no-cache-server", "--cache-server-addr", "127.0.0.1",
                          "--artifact-server-addr", "127.0.0.1", "--action-offline-mode", "--container-daemon-socket",
                          "-", "--insecure-secrets", "-s", f"GITHUB_TOKEN={token}", *words, installed=installed,
                          expect=expect)
        assert token not in output  # act does not mask it, so this sees what we print
        return output
