"""The GitLab template under gitlab-ci-local, against the stand-in for GitLab."""

import pytest
import yaml
from forge_fixtures import commit_all, generated_trace, git
from forge_mock import JOB_TOKEN, TOKEN, sha
from service_tools import PROGRAM, ROOT, Project, copy_source, release_tarball, run_tool


class Pipeline(Project):
    def __init__(self, parent, gitlab):
        super().__init__(parent)
        self.gitlab, self.variables = gitlab, {}
        self.artifacts = self.folder / ".gitlab-ci-local/artifacts/kerngate"
        git(self.folder, "remote", "add", "origin", gitlab.url + "/team/app.git")
        self.write(".gitignore", ".gitlab-ci-local/\n")

    def use(self, inputs, **jobs):
        self.write("template.yml", (ROOT / "ci/gitlab/kerngate.yml").read_text())
        self.write(".gitlab-ci.yml", yaml.safe_dump({"include": [{"local": "template.yml", "inputs": inputs}]} | jobs))

    def run(self, gemm_us, variables, installed=True, expect=0, commit=True):
        self.write("recorded.json", generated_trace(gemm_us))
        if commit:
            commit_all(self.folder, "change")
        words = [f"--variable={key}={value}" for key, value in (variables | self.variables).items() if value]
        output = run_tool(self.folder, "gitlab-ci-local", "--shell-isolation", "--no-artifacts-to-source", *words,
                          installed=installed, expect=expect)
        assert TOKEN not in output and JOB_TOKEN not in output
        return output

    def on_main(self, **options):
        return self.run(100, {"CI_API_V4_URL": self.gitlab.url + self.gitlab.root, "CI_COMMIT_BRANCH": "main",
                              "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_SHA": sha("tip")}, **options)

    def keep_baseline(self):
        self.gitlab.store(sha("tip"), {str(path.relative_to(self.artifacts)): path.read_bytes()
                                       for path in self.artifacts.glob("**/*") if path.is_file()}, name="kerngate")

    def merge_request(self, gemm_us, token=TOKEN, **options):
        git(self.folder, "checkout", "-B", "feature")
        return self.run(gemm_us, self.gitlab.job(None, GITLAB_TOKEN=token, CI_PIPELINE_SOURCE="merge_request_event"),
                        **options)

    def kept(self, name):
        return (self.artifacts / "kerngate-out" / name).read_text()


@pytest.fixture
def pipeline(tmp_path, gitlab):
    return Pipeline(tmp_path, gitlab)


def test_what_init_writes_stores_fails_and_passes(pipeline, gitlab):
    pipeline.init("gitlab")
    pipeline.on_main()
    pipeline.keep_baseline()
    pipeline.merge_request(200, expect=1)
    assert "<failure" in pipeline.kept("report/junit.xml") and "kerngate" in pipeline.kept("report/metrics.txt")
    assert "waivers" in gitlab.comments[0]["body"]

    assert "GITLAB_TOKEN is not set" in pipeline.merge_request(200, token="", expect=1)
    assert pipeline.kept("verdict") == "fail\n" and gitlab.count("PUT") == 0

    pipeline.merge_request(100)
    [note] = gitlab.comments
    assert "waivers" not in note["body"]


def test_without_traces_the_policys_workloads_are_gated(pipeline):
    pipeline.write(".kerngate.yml", "workloads: [{name: decode, candidate: recorded.json}]")
    pipeline.use({})
    pipeline.on_main()
    pipeline.keep_baseline()
    pipeline.merge_request(200, expect=1)
    assert pipeline.kept("verdict") == "fail\n" and "decode" in pipeline.kept("report/junit.xml")


def test_measures_two_commands_and_inputs_stay_text(pipeline, gitlab, tmp_path):
    pipeline.write("base.json", generated_trace(100))
    pipeline.use({"baseline-command": 'file=base.json; cp "$file" {out}', "candidate-command": "cp recorded.json {out}",
                  "arguments": f"--note\n'; touch {tmp_path}/ran; ' *"})
    pipeline.merge_request(200, expect=1)
    assert pipeline.kept("verdict") == "fail\n" and "touch" in gitlab.comments[0]["body"]
    assert not (tmp_path / "ran").exists()


def test_a_command_is_confirmed_from_a_history_branch_on_the_free_tier(pipeline, gitlab, tmp_path):
    gitlab.is_free_tier = True
    git(tmp_path, "init", "--bare", "server/team/app.git")
    pipeline.variables = {"CI_SERVER_URL": (tmp_path / "server").as_uri(), "CI_PROJECT_PATH": "team/app"}
    pipeline.use({"command": f'file=recorded.json; cp "$file" {{out}}; echo >> {tmp_path}/runs', "history": "branch",
                  "max-runs": 2})
    pipeline.on_main()
    pipeline.merge_request(200, token="", expect=1)
    assert pipeline.kept("verdict") == "fail\n" and (tmp_path / "runs").read_text() == "\n" * 3


def test_in_branch_pipelines_the_projects_own_jobs_still_gate(pipeline, gitlab, tmp_path):
    pipeline.use({"traces": "recorded.json", "pipelines": "branch"}, tests={"script": ["echo the own tests ran"]})
    pipeline.on_main()
    base = git(pipeline.folder, "rev-parse", "HEAD")
    pipeline.keep_baseline()
    git(tmp_path, "clone", "--bare", pipeline.folder, "origin.git")
    pipeline.variables = {"GIT_CONFIG_COUNT": 1, "GIT_CONFIG_KEY_0": f"url.{tmp_path}/origin.git.insteadOf",
                          "GIT_CONFIG_VALUE_0": gitlab.url + "/team/app.git"}
    assert "kerngate gate" not in pipeline.merge_request(200) and pipeline.kept("verdict") == "stored\n"
    git(pipeline.folder, "push", tmp_path / "origin.git", "feature")
    output = pipeline.run(200, {"CI_API_V4_URL": gitlab.url + gitlab.root, "CI_PROJECT_ID": "42",
                                "CI_JOB_TOKEN": JOB_TOKEN, "CI_COMMIT_BRANCH": "feature", "CI_DEFAULT_BRANCH": "main",
                                "CI_COMMIT_SHA": git(pipeline.folder, "rev-parse", "HEAD")}, expect=1, commit=False)
    assert "the own tests ran" in output and pipeline.kept("verdict") == "fail\n"
    assert f"the merge base ({base[:10]})" in pipeline.kept("report/notes.txt")


def test_a_tarball_must_have_its_checksum(pipeline, gitlab):
    url, checksum = release_tarball(gitlab.storage)
    pipeline.use({"traces": "record*.json", "tarball-url": url})
    assert "kerngate: the download does not have" in pipeline.on_main(installed=False, expect=1)
    pipeline.use({"traces": "record*.json", "tarball-url": url, "tarball-sha256": checksum})
    pipeline.on_main(installed=False)
    assert pipeline.kept("verdict") == "stored\n"


def test_builds_from_source_once(pipeline, tmp_path):
    """The action's test runs the real build; this source has one that only copies the program."""
    source = copy_source(tmp_path / "source")
    (source / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.18)\nproject(copy NONE)\n"
                                           f'add_custom_target(kerngate cp "{PROGRAM}" kerngate)\n')
    git(source, "init", "-b", "main")
    commit_all(source, "source")
    pipeline.use({"traces": "recorded.json", "source-url": source.as_uri()})
    assert "Built target" in pipeline.on_main(installed=False)
    assert "Built target" not in pipeline.on_main(installed=False)
    assert pipeline.kept("verdict") == "stored\n"
