"""`kerngate init`. tests/services runs what it writes."""

import os
import subprocess

import pytest
import yaml
from forge_fixtures import generated_trace
from init_fixtures import PROJECTS


def files(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.glob("**/*") if path.is_file()}


def github_job(kerngate):
    return yaml.safe_load((kerngate.folder / ".github/workflows/kerngate.yml").read_text())["jobs"]["kerngate"]


def gitlab_inputs(kerngate):
    return yaml.safe_load((kerngate.folder / ".gitlab/kerngate-pipeline.yml").read_text())["include"][0]["inputs"]


@pytest.mark.parametrize("project, runner, words", [
    ("cuda", "ubuntu-latest", {"traces": "build"}),
    ("hip", "ubuntu-latest", {"traces": "build"}),
    ("cuda with a runner", ["self-hosted", "gpu-a100"], {"command": "nsys profile"}),
    ("nvbench", ["self-hosted", "gpu-a100"], {"command": "--json {out}"}),
    ("pytorch", "self-hosted", {"command": "python bench.py {out}"}),
    ("c", "ubuntu-latest", {"baseline-command": "perf record", "candidate-command": "perf record"}),
    ("google benchmark", "ubuntu-latest", {"baseline-command": "cd .kerngate-base", "candidate-command": "_out={out}"}),
    ("pytest", "ubuntu-latest", {"baseline-command": ".venv/bin/python", "candidate-command": "-json={out}"}),
    ("empty", "self-hosted", {"command": "Replace this"}),
])
def test_the_gate_suits_the_project(kerngate, project, runner, words):
    for name, text in PROJECTS[project].items():
        kerngate.write(name, text)
    assert kerngate("init", "github").stderr.count("or: --gate") == 3
    job = github_job(kerngate)
    inputs = job["steps"][-1]["with"]
    assert job["runs-on"] == runner and inputs.keys() == words.keys()
    assert all(word in inputs[key] for key, word in words.items())
    assert ("rocm" in job.get("container", {}).get("image", "")) == (project == "hip")


def test_a_gate_in_turns_installs_each_side_before_it_measures_it(kerngate):
    kerngate("init", "--gate", "turns", "--build-command", 'install trace.json "$SITE"',
             "--profile-command", 'cp "$SITE/trace.json" {out}')
    kerngate.write(".kerngate-base/trace.json", generated_trace(100))
    kerngate.write("trace.json", generated_trace(200))
    site = kerngate.write("site/trace.json", generated_trace(200)).parent
    commands = [f"--{name}={line}" for name, line in github_job(kerngate)["steps"][-1]["with"].items()]
    assert "gemm" in kerngate("run", *commands, env={"SITE": str(site)}, expect=1).stdout


def test_flags_overrule_what_it_sees(kerngate):
    kerngate.write("gemm.cu", "")
    kerngate("init", "--gate", "turns", "--runner", "big", "--build-command", "./make", "--profile-command", "b {out}")
    job = github_job(kerngate)
    assert job["runs-on"] == ["big"] and job["steps"][-1]["with"]["candidate-command"] == "b {out}"
    assert [step.get("run") for step in job["steps"]].count("./make") == 2


def test_a_command_that_writes_paths_of_its_own_has_them_moved(kerngate):
    kerngate("init", "--profile-command", "touch 'my run1' 'my run2' # two", "--traces", "my run*")
    subprocess.run(["sh", "-c", github_job(kerngate)["steps"][-1]["with"]["command"].replace("{out}", "out")],
                   cwd=kerngate.folder, check=True)
    assert sorted(os.listdir(kerngate.folder / "out")) == ["my run1", "my run2"]


@pytest.mark.parametrize("files, pipelines", [
    ({".gitlab-ci.yml": "test: {script: [make test]}  # not on merge_request_event"}, "branch"),
    ({".gitlab-ci.yml": "test: {script: [make test], only: [merge_requests]}"}, None),
    ({".gitlab-ci.yml": "include: .gitlab/ci/rules.yml",
      ".gitlab/ci/rules.yml": "workflow: {rules: [{if: $CI_PIPELINE_SOURCE == 'merge_request_event'}]}"}, None),
])
def test_it_starts_no_merge_request_pipeline_that_lacks_the_projects_jobs(kerngate, files, pipelines):
    for name, text in files.items():
        kerngate.write(name, text)
    kerngate("init")
    assert gitlab_inputs(kerngate).get("pipelines") == pipelines


def test_github_gets_a_policy_that_loads_and_a_marked_placeholder(kerngate):
    assert "replace OWNER/kerngate@REF" in kerngate("init").stderr
    written = files(kerngate.folder)
    assert sorted(written) == [".github/workflows/kerngate.yml", ".kerngate.yml"]
    assert "OWNER/kerngate@REF  # a placeholder" in written[".github/workflows/kerngate.yml"]
    trace = kerngate.write("trace.json", generated_trace())
    assert kerngate.json("check", trace, trace, "--policy", ".kerngate.yml")["verdict"] == "pass"


def test_values_are_quoted(kerngate):
    command = 'echo "a: b" # @TRACES@\nnext {out}'
    kerngate("init", "github", "--profile-command", command, "--action", "./tools/kerngate", "--forks",
             "--tarball-url", "file:///k.tgz", "--tarball-sha256", "00")
    written = files(kerngate.folder)
    assert github_job(kerngate)["steps"][-1]["with"]["command"] == command
    for name in ("kerngate.yml", "kerngate-comment.yml"):
        assert 'uses: "./tools/kerngate"' in written[".github/workflows/" + name]
        assert '\n          tarball-sha256: "00"\n' in written[".github/workflows/" + name]


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_overwrites_nothing(kerngate, service):
    kerngate("init", service)
    for name, text in files(kerngate.folder).items():
        kerngate.write(name, text + "# mine\n")
    before = files(kerngate.folder)
    assert "kept .kerngate.yml" in kerngate("init", service).stderr
    assert files(kerngate.folder) == before


def test_an_existing_gitlab_pipeline_is_told_what_to_include(kerngate, root):
    kerngate.write(".gitlab-ci.yml", "mine")
    assert "- local: .gitlab/kerngate-pipeline.yml" in kerngate("init").stderr
    written = files(kerngate.folder)
    assert written[".gitlab-ci.yml"] == "mine" and "kerngate:" in written[".gitlab/kerngate-pipeline.yml"]
    assert written[".gitlab/kerngate.yml"] == (root / "ci/gitlab/kerngate.yml").read_text()


@pytest.mark.parametrize("words", [["jenkins"], ["gitlab", "--forks"], ["--tarball-url", "file:///k.tgz"]])
def test_bad_usage_writes_nothing(kerngate, words):
    kerngate("init", *words, expect=2)
    assert not files(kerngate.folder)


@pytest.mark.parametrize("stages, stage", [("[compile, verify]", "verify"), ("[build, test, deploy]", None)])
def test_it_takes_a_stage_that_the_pipeline_has(kerngate, stages, stage):
    kerngate.write(".gitlab-ci.yml", f"stages: {stages}\n")
    kerngate("init")
    assert gitlab_inputs(kerngate).get("stage") == stage


def test_it_says_when_a_kept_file_lacks_the_new_options(kerngate):
    kerngate.write(".kerngate.yaml", "version: 1\n")
    kerngate("init", "github")
    assert "differs" not in kerngate("init", "github").stderr
    assert "differs; remove it" in kerngate("init", "github", "--profile-command", "python bench.py").stderr
    assert not (kerngate.folder / ".kerngate.yml").exists()


@pytest.mark.parametrize("words", [["github", "--action", "OWNER/kerngate@REF"],
                                   ["gitlab", "--source-url", "SOURCE-URL"]])
def test_a_placeholder_pasted_from_the_manual_is_pointed_out(kerngate, words):
    said = kerngate("init", *words, "--profile-command", "./bench").stderr
    assert f"next: replace {words[-1]}" in said and "choose the runner" in said


def test_a_binary_is_gated_on_a_plain_runner(kerngate):
    kerngate("init", "--binary", "libk.so", "--profile-command", "./bench", expect=2)
    kerngate("init", "--binary", "libk.so", "--build-command", "make")
    job = github_job(kerngate)
    *_, build, gate = job["steps"]
    assert job["runs-on"] == "ubuntu-latest" and "cuda" in job["container"]["image"]
    assert build["run"] == "make" and gate["with"]["traces"] == "libk.so"
