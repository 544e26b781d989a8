"""The manual's commands and policies run as written, on stand-in files, and its links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from forge_mock import sha
from ingest_fixtures import span
from llm_fixtures import DECODES, PREFILL, serving, sglang_step
from report_fixtures import KERNELS, trace

pytest_plugins = ["forge_fixtures"]

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "tests/samples"
PAGES = {str(path.relative_to(ROOT)): path.read_text()
         for pattern in ("README.md", "docs/*.md", "examples/*/README.md") for path in sorted(ROOT.glob(pattern))}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)
COMMANDS = re.findall(r"^## (\w+)$", PAGES["docs/commands.md"], re.M)

USER_PAGES = [page for page in PAGES if Path(page).stem != "architecture"]
# Commands that build or install: the file that runs each, and the words with which it does.
RUN_ELSEWHERE = {
    "ci/demo": (".ci/run", "ci/demo"),
    "ci/test": (".ci/run", "ci/test"),
    "pip install ./kerngate-VERSION-*.whl": ("tests/package/test_download.py", '"install", "--no-index"'),
    "apt-get install ./kerngate_VERSION_amd64.deb": ("tests/package/run", "./kerngate_*.deb"),
} | dict.fromkeys(FENCE.search(PAGES["docs/install.md"])[2].splitlines(), (".ci/run", "docs/install.md"))

# Other people's programs. The profilers copy a sample to where their output was asked for.
TOOLS = {
    "kerngate": '"$REAL_KERNGATE" "$@"; code=$?; echo "$1 $code" >> "$EXITS"; exit $code',
    "perf": 'out=perf.data; while [ $# -gt 1 ]; do [ "$1" = -o ] && out=$2; shift; done\n'
            'cp "$SAMPLES/perf/annotate-vectorised.txt" "$out"\n'
            '[ ! -e slow ] || cp "$SAMPLES/perf/annotate-scalar.txt" "$out"',
    "rocprofv3": 'while [ "$1" != -d ]; do shift; done; mkdir -p "$2"; cp "$SAMPLES"/rocprofv3-csv/77_*trace.csv "$2"',
    "cc": "true",
    "vllm": 'cp -r recorded-vllm vllm-new',
    "python3": 'cp -r recorded-sglang sglang-new',
    "python": 'cp "${RECORDED:-base.json}" "$2"',
    "srun": 'for rank in 0 1; do SLURM_PROCID=$rank "$@" || exit; done',
    "man": "grep -q '^.TH KERNGATE'",
}
BENCHMARK = """for last; do :; done
echo '{"benchmarks": [{"name": "sum", "real_time": 1000.'$$'}]}' > "${last#--benchmark_out=}\""""


def blocks(language):
    return [pytest.param(found[2], id=f"{page}:{text.count(chr(10), 0, found.start()) + 1}")
            for page, text in PAGES.items() for found in FENCE.finditer(text) if found[1] == language]


def stand_in_trace(rank=0, **changed):
    """It has every kernel and range that the manual's policies name."""
    names = ["flash_fwd", "debug_dump", "laplacian", "layer_norm", "naive_attention", "conv", "gemm_1", "vector_add"]
    document = json.loads(trace(KERNELS | dict.fromkeys(names, 500), **changed))
    for step in [event for event in document["traceEvents"] if event["name"].startswith("ProfilerStep")]:
        document["traceEvents"] += [span("user_annotation", name, step["ts"], step["dur"])
                                    for name in ("iteration 1", "decode")]
    return json.dumps({"distributedInfo": {"rank": rank}} | document)


def write_stand_ins(kerngate):
    same = ["base.json", "base.json.gz", "trace.json.gz"]
    same += [f"{folder}/run{n}.json{end}" for n in (1, 2, 3)
             for folder, end in ((".", ".gz"), ("runs", ".gz"), ("base", ""), ("new", ""))]
    same += [f"{side}/{name}.json.gz" for side in ("base", "new") for name in ("prefill", "decode")]
    for number, name in enumerate(same):
        kerngate.write(name, stand_in_trace(copy=50, gemm=4000 + number))
    for number in range(8):
        kerngate.write(f"history/run{number}.json", stand_in_trace(gemm=4000 + number))
    for rank in 0, 1:
        kerngate.write(f"prof/{rank}/trace.json", stand_in_trace(rank))
    for name in "new.json", "new.json.gz":
        kerngate.write(name, stand_in_trace(copy=50, softmax=5000))
    copies = {"plain-csv/launches.csv": ["v1.csv", "v2.csv", "v3.csv", "trace.csv"],
              "nsys-sqlite/sample.db": ["report.sqlite"],
              "rocprof-csv/results.csv": ["rocprof-out/results.csv"],
              "perf/annotate-vectorised.txt": ["perf.data", "old.data", "before.data", "v1/matmul_v1.data",
                                               "recordings/a.data"],
              "perf/annotate-scalar.txt": ["after.data", "v2/matmul_v2.data", "recordings/b.data"]}
    for sample, names in copies.items():
        for name in names:
            kerngate.write(name, (SAMPLES / sample).read_bytes())
    for side in "old", "new":
        kerngate.write(f"{side}/bench", f"#!/bin/sh\n{BENCHMARK}\n").chmod(0o755)
    kerngate.write("summary.md", "### PASS\n")
    (kerngate.folder / "examples").symlink_to(ROOT / "examples")
    kerngate("snapshot", "base.json", "--output", "main.kgs")


def write_served_runs(kerngate):
    """The run that is recorded has slower attention in its decode steps."""
    for name, factor in (("{}-base", 1), ("recorded-{}", 1.5)):
        how = {"slow": lambda kernel, layer, decodes: factor if decodes and kernel == "attention" else 1, "seed": name}
        kerngate.write(f"{name.format('vllm')}/rank0.17.pt.trace.json", serving(**how))
        for stage, steps in (("EXTEND", PREFILL), ("DECODE", DECODES)):
            kerngate.write(f"{name.format('sglang')}/17.5-TP-0-{stage}.trace.json", serving(steps, sglang_step, **how))


def job_environment(kerngate, github):
    github.store(sha("tip"), {"baseline.kgs": (kerngate.folder / "main.kgs").read_bytes()})
    for name, script in TOOLS.items():
        kerngate.write(f".tools/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return github.job(kerngate.folder, PATH=f"{kerngate.folder}/.tools:{os.environ['PATH']}", SAMPLES=str(SAMPLES),
                      REAL_KERNGATE=str(kerngate.program), EXITS=str(kerngate.folder / ".exits"), SLURM_PROCID="0")


def make_repository(kerngate, environment):
    """The stand-in for perf records the slower program once a build has made the file `slow`."""
    environment["XDG_CACHE_HOME"] = str(kerngate.folder / ".cache")
    kerngate.write(".tools/make", "#!/bin/sh\nrm -f slow; [ ! -e change ] || touch slow\n").chmod(0o755)
    script = """git init -qb main; commit() { git -c user.name=a -c user.email=a commit -q --allow-empty -m "$1"; }
        git add summary.md; commit first; git tag v1.0; touch change; git add change; commit slower; commit last"""
    subprocess.run(["sh", "-ec", script], cwd=kerngate.folder, check=True)


def make_history_branch(kerngate):
    script = """mv history REPOSITORY-URL; cd REPOSITORY-URL; git init -qb kerngate-history; git add .
        git -c user.name=a -c user.email=a commit -qm runs"""
    subprocess.run(["sh", "-ec", script], cwd=kerngate.folder, check=True)


def run_script(kerngate, github, script):
    if "| jq" in script and not shutil.which("jq"):
        pytest.skip("jq is not installed")
    write_stand_ins(kerngate)
    environment = job_environment(kerngate, github)
    if "--output-dir base" in script:
        shutil.rmtree(kerngate.folder / "base")
    if "--profile" in script.split():
        write_served_runs(kerngate)
    if "--by module" in script:
        environment["RECORDED"] = str(kerngate.write("layers.json", serving()))
    if "git clone" in script:
        make_history_branch(kerngate)
    if "srun" in script:
        kerngate("snapshot", "prof", "--output", "main.kgs")
    if "--baseline-ref" in script or "bisect" in script:
        make_repository(kerngate, environment)
    # A regression is the one failure that a block may meet, and the exits tell that apart.
    guard = """trap '[ $? = 1 ] && [[ $BASH_COMMAND = kerngate* ]] || exit 99' ERR\n"""
    done = subprocess.run(["bash", "-c", guard + script], cwd=kerngate.folder, env=environment, text=True,
                          capture_output=True, stdin=subprocess.DEVNULL, timeout=300)
    assert done.returncode in (0, 1) and "Sanitizer" not in done.stderr, done.stderr
    exits = (kerngate.folder / ".exits").read_text().splitlines()
    assert all(re.fullmatch(r"\w+ 0|(check|run|gate) 1", each) for each in exits), done.stderr
    stated = re.findall(r"# exit (\d)", script)
    assert not stated or stated == [each[-1] for each in exits]


def lines_of(script):
    return [line.split(" #")[0].strip() for line in script.splitlines()]


def runs_here(script):
    return lines_of(script)[0] not in RUN_ELSEWHERE


@pytest.mark.parametrize("script", [block for block in blocks("sh") if runs_here(block.values[0])])
def test_the_commands_run(kerngate, github, script):
    run_script(kerngate, github, script)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_of_help_run(kerngate, github, command):
    run_script(kerngate, github, kerngate(command, "--help").stdout.split("Examples:\n")[1])


def action_inputs_in(steps):
    return {name for step in steps if "kerngate" in step.get("uses", "") for name in step["with"]}


@pytest.mark.parametrize("text", blocks("yaml"))
def test_the_policies_apply_and_the_pipelines_use_real_inputs(kerngate, text):
    document = yaml.safe_load(text)
    if "jobs" in document:
        [document] = document["jobs"].values()
    if isinstance(document, list) or "steps" in document:
        used = action_inputs_in(document if isinstance(document, list) else document["steps"])
        assert used and used <= yaml.safe_load((ROOT / "action.yml").read_text())["inputs"].keys()
    elif "include" in document:
        header = next(yaml.safe_load_all((ROOT / "ci/gitlab/kerngate.yml").read_text()))
        assert document["include"][0]["inputs"].keys() <= header["spec"]["inputs"].keys()
    else:
        write_stand_ins(kerngate)
        kerngate.write(".kerngate.yml", text)
        report = kerngate.json("check", *([] if "workloads" in document else ["base.json", "new.json"]), expect=None)
        assert report["error"] is None and report["workloads"]


@pytest.mark.parametrize("text", blocks("csv"))
def test_the_tables_are_read(kerngate, text):
    assert kerngate.json("hotspots", kerngate.write("table", text))["calls"] == text.count("\n") - 1


@pytest.mark.parametrize("text", blocks("python"))
def test_the_pytorch_script_records_its_steps(kerngate, text):
    compile(text, "bench.py", "exec")
    python = os.environ.get("KERNGATE_TORCH_PYTHON") or pytest.skip("KERNGATE_TORCH_PYTHON names no Python with torch")
    subprocess.run([python, "-c", text, "run1.json.gz"], cwd=kerngate.folder, check=True)
    assert len(kerngate.json("hotspots", "run1.json.gz", "--steps")["steps"]) == 20
    if "backward()" in text:
        rows = {by: {row["name"] for row in kerngate.json("hotspots", "run1.json.gz", "--by", by)["kernels"]}
                for by in ("phase", "module")}
        assert rows["phase"] == {"forward", "backward", "optimizer"} and "Sequential_0.Linear_1" in rows["module"]
        assert "peak_memory" in kerngate("check", "run1.json.gz", "run1.json.gz", "--json", "-").stdout


def code_spans(text):
    return re.findall(r"`([^`\n]+)`", FENCE.sub("", text))


def commands_not_run(text):
    """A command runs when it is in an sh block, or in RUN_ELSEWHERE. A benchmark is a figure's method."""
    program = r"(\$ )?(kerngate \S+|(build|ci|tests|packaging)/\S+|pip|apt-get|git|cmake|make|python3?|curl|tar) "
    found = [line for line in FENCE.sub("", text).splitlines() if "```" in line]
    found += [each for each in code_spans(text) if re.match(program, each) and not each.startswith("tests/bench/")]
    for language, script in FENCE.findall(text):
        if language == "sh":
            found += [] if runs_here(script) else lines_of(script)
        elif language not in ("yaml", "csv", "python"):
            # Of the rest, only a command's usage may look like one.
            found += [line for line in lines_of(script) if re.match(program, line) and "# Commands\n" not in text]
    return [command for command in found if command not in RUN_ELSEWHERE]


@pytest.mark.parametrize("page", USER_PAGES)
def test_every_command_of_a_page_is_run(page):
    assert commands_not_run(PAGES[page]) == [] and "../shared" not in PAGES[page]


@pytest.mark.parametrize("text", ["Run `kerngate check a b`.", "```bash\nkerngate check a b\n```",
                                  "1. Run:\n   ```sh\n   true\n   ```", "```sh\nci/demo\nci/other\n```"])
def test_a_command_that_nothing_runs_is_noticed(text):
    assert commands_not_run(text)


def test_what_runs_elsewhere_does():
    for command, (runner, words) in RUN_ELSEWHERE.items():
        assert words in (ROOT / runner).read_text(), command


def test_the_reference_says_each_option_once(kerngate):
    page = PAGES["docs/commands.md"]
    rows = re.findall(r"^\| `--.*", page, re.M)
    assert len(rows) == len(set(rows))
    shared = page.split("## Shared options")[1]
    for command in COMMANDS:
        section = page.split(f"\n## {command}\n")[1].split("\n## ")[0]
        for option in re.findall(r"^  (--[\w-]+)", kerngate(command, "--help").stdout.split("Examples:")[0], re.M):
            term = re.search(rf"(\| |: |, )(`{option}( \S+)?`)( \||,|\.)", section)
            assert term and (term[1] == "| " or "\n| " + term[2].replace("|", "\\|") in shared), (command, option)


def test_commands_in_running_text_have_their_options(kerngate):
    pages = {command: kerngate(command, "--help").stdout for command in COMMANDS}
    for page, text in PAGES.items():
        for words in map(str.split, code_spans(text)):
            if words[:1] == ["kerngate"] and len(words) > 1:
                words = words[1:]
                assert words[0] in pages or words[0].startswith("-"), f"{page}: {words}"
            for option in [word for word in words[1:] if re.fullmatch(r"--[\w-]+", word) and words[0] in pages]:
                assert re.search(rf"{option}\b", pages[words[0]]), f"{page}: {words}"


def anchors(text):
    titles = re.findall(r"^#+ (.*)", FENCE.sub("", text), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", PAGES[page])):
        name, _, anchor = target.partition("#")
        path = (ROOT / page).parent / name if name else ROOT / page
        assert path.exists() and (not anchor or anchor in anchors(path.read_text())), target
    for text in code_spans(PAGES[page]):
        for path in re.findall(r"(?<!\S)(?:src|tests|ci|config|docs|examples)/[a-z0-9_./-]*(?!\S)", text):
            assert (ROOT / path).exists(), path


def test_the_readme_lists_every_page():
    assert all(f"]({page})" in PAGES["README.md"] for page in PAGES if page.startswith("docs/"))
