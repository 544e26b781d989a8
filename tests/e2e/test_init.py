"""`kerngate init`. tests/services runs what it writes."""

import json
import subprocess

import pytest
import yaml
from forge_fixtures import generated_trace


def files(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.glob("**/*") if path.is_file()}


def test_github_gets_a_policy_that_loads_and_a_marked_placeholder(kerngate):
    assert "replace OWNER/kerngate@REF" in kerngate("init").stderr
    written = files(kerngate.folder)
    assert sorted(written) == [".github/workflows/kerngate.yml", ".kerngate.yml"]
    assert "OWNER/kerngate@REF  # a placeholder" in written[".github/workflows/kerngate.yml"]
    trace = kerngate.write("trace.json", generated_trace())
    assert kerngate.json("check", trace, trace, "--policy", ".kerngate.yml")["verdict"] == "pass"


def test_values_are_quoted(kerngate):
    command = 'echo "a: b" # @TRACES@\nnext'
    kerngate("init", "github", "--profile-command", command, "--action", "./tools/kerngate", "--forks",
             "--tarball-url", "file:///k.tgz", "--tarball-sha256", "00")
    written = files(kerngate.folder)
    assert f"run: {json.dumps(command)}\n" in written[".github/workflows/kerngate.yml"]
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
    assert written[".gitlab-ci.yml"] == "mine" and "kerngate-profile:" in written[".gitlab/kerngate-pipeline.yml"]
    assert written[".gitlab/kerngate.yml"] == (root / "ci/gitlab/kerngate.yml").read_text()


@pytest.mark.parametrize("words", [["jenkins"], ["gitlab", "--forks"], ["--tarball-url", "file:///k.tgz"]])
def test_bad_usage_writes_nothing(kerngate, words):
    kerngate("init", *words, expect=2)
    assert not files(kerngate.folder)


def test_it_warns_a_pipeline_that_has_its_own_stages(kerngate):
    kerngate.write(".gitlab-ci.yml", "stages: [compile]\n")
    assert "stages build and test" in kerngate("init").stderr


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


@pytest.mark.parametrize("source, package", [("k.cu", "nvidia-cuda-toolkit"), ("k.hip", "hipcc")])
def test_a_repository_of_kernels_is_offered_the_gate_that_needs_no_gpu(kerngate, source, package):
    workflow = kerngate.folder / ".github/workflows/kerngate.yml"
    kerngate.write(f"src/{source}", "")
    subprocess.run("git init -q && git add src", shell=True, cwd=kerngate.folder, check=True)
    assert "init --binary PATH" in kerngate("init").stderr and "apt-get" not in workflow.read_text()
    workflow.unlink()
    kerngate("init", "--binary", "libk.so", expect=2)
    kerngate("init", "--binary", "libk.so", "--build-command", "make")
    job = yaml.safe_load(workflow.read_text())["jobs"]["kerngate"]
    _, install, build, gate = job["steps"]
    assert job["runs-on"] == "ubuntu-latest" and package in install["run"]
    assert build["run"] == "make" and gate["with"]["traces"] == "libk.so"
