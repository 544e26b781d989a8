"""A repository whose "build" copies the file `time`, and whose "benchmark" reports what was built."""

import os
import subprocess

BUILD = 'cat time >> "$LOG/builds" && cp time built'
RECORD = 'echo >> "$LOG/runs"; printf "name,duration_us\\ngemm,$(cat built)\\nscale,400\\ncopy_in,300\\n" > {out}'


class Project:
    def __init__(self, kerngate):
        self.kerngate, self.home = kerngate, kerngate.folder
        self.top = kerngate.folder = self.home / "my project"
        self.env = {"LOG": str(self.home), "XDG_CACHE_HOME": str(self.home / "cache"), "TMPDIR": str(self.home / "tmp"),
                    "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CEILING_DIRECTORIES": str(self.home)}
        self.env |= {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        (self.home / "tmp").mkdir()
        self.top.mkdir()
        self.git("init", "-b", "main")
        self.commits = 0

    def git(self, *words):
        return subprocess.run(["git", "-c", "protocol.file.allow=always", *words], cwd=self.top, check=True, text=True,
                              env=os.environ | self.env, capture_output=True).stdout.strip()

    def commit(self, time=None, **files):
        self.commits += 1
        for name, text in (files | {f"note{self.commits}": ""} | ({"time": time} if time else {})).items():
            self.kerngate.write(name, f"{text}\n")
        self.git("add", "--all")
        self.git("commit", "-m", f"Change {self.commits}")
        return self.git("rev-parse", "HEAD")

    def lines(self, log):
        return (self.home / log).read_text().splitlines()

    def files(self):
        """All of the checkout, with its repository."""
        return {path: path.read_bytes() for path in self.top.rglob("*") if path.is_file()}

    def __call__(self, *words, build=BUILD, command=RECORD, expect=0, env=None):
        before = self.files()
        done = self.kerngate(*words, "--build", build, "--command", command, expect=expect, env=self.env | (env or {}))
        assert self.files() == before and not list((self.home / "tmp").iterdir())
        return done
