"""What each format holds, and that any name stays text in it."""

import re
import shutil
import subprocess
import unicodedata
from html.parser import HTMLParser

import openpyxl
import pytest

from report_fixtures import (EVERY_REPORT, HOSTILE, KERNELS, read_csv, read_json, read_junit, read_sheet, trace,
                             write_pair)

TABLE_REPORTS = EVERY_REPORT[:8]


@pytest.fixture
def regression(kerngate):
    kerngate.write("base.json", trace(copy=200))
    kerngate.write("new.json", trace(copy=205, softmax=5000, norm=500, scale=None))
    return "base.json", "new.json"


def test_the_formats_hold_the_same_figures(kerngate, regression):
    kerngate("check", *regression, *EVERY_REPORT, expect=1)
    folder = kerngate.folder
    workload = read_json(folder / "report.json")["workloads"][0]
    rows = [row for row in workload["kernels"] if row["in_total"]]
    assert sum(row["candidate"]["total_ns"] for row in rows) == workload["total"]["candidate"]["total_ns"] == 83_200_000
    for table in read_csv(folder / "report.csv"), read_sheet(folder / "report.xlsx", "Kernels"):
        assert {row["name"]: int(row["candidate_total_ns"]) for row in table if row["kind"] == "kernel"} == {
            row["name"]: row["candidate"]["total_ns"] for row in rows}
    step = workload["steps"]["candidate"][3]
    assert (step["busy_ns"], step["idle_ns"], step["to_device_ns"], step["to_device_bytes"]) == (
        10_605_000, 70_000, 205_000, 2**20)
    assert read_sheet(folder / "report.xlsx", "Steps")[8 + 3] == {"workload": "default", "side": "candidate"} | step


def test_spreadsheets_have_numbers_filters_and_a_frozen_header(kerngate, regression):
    for command, code in ("check", 1), ("diff", 0), ("hotspots", 0):
        kerngate(command, *regression, "--xlsx", "a.xlsx", expect=code)
        for sheet in openpyxl.load_workbook(kerngate.folder / "a.xlsx"):
            assert sheet.freeze_panes == "A2" and sheet.auto_filter.ref == sheet.dimensions
            figures = [cell for column in sheet.columns if re.search("_ns|percent|calls", column[0].value)
                       for cell in column[1:]]
            assert all(cell.data_type == "n" for cell in figures) and (figures or sheet.title == "Inputs")


def test_junit_names_stay_when_timings_change(kerngate):
    kernels, names = KERNELS | {"k" * 300 + end: 900 for end in "ab"}, []
    for changed, code in ({}, 0), ({"gelu": 9000, "k" * 300 + "b": 2000}, 1):
        kerngate("check", *write_pair(kerngate, kernels, **changed), "--junit", "r.xml", expect=code)
        names.append(set(read_junit(kerngate.folder / "r.xml")["default"]))
    assert names[0] == names[1] and len(names[0]) == len(kernels) + 2


def test_a_baseline_of_no_time_gives_no_nan(kerngate):
    done = kerngate("check", *write_pair(kerngate, KERNELS | {"idle": 0}, idle=900), *EVERY_REPORT, expect=1)
    texts = [(kerngate.folder / f"report.{suffix}").read_text() for suffix in ("md", "json", "csv", "xml", "txt")]
    for text in [*texts, done.stdout, kerngate("diff", "base.json", "new.json").stdout]:
        assert not re.search(r"\b(nan|inf|infinity)\b", text, re.IGNORECASE)


def test_units_are_converted_before_they_are_compared(kerngate):
    kerngate.write("base.csv", '"Name","Calls","TotalDurationNs","AverageNs","Percentage"\n"k",1000,990000,990,100\n')
    kerngate.write("new.csv", '"Time (%)","Total Time (us)","Instances","Avg (us)","Name"\n100,1100,1000,1.1,"k"\n')
    assert re.search(r"k +990 us .* 1\.10 ms .* \+11\.1%", kerngate("diff", "base.csv", "new.csv").stdout)


@pytest.fixture
def hostile(kerngate):
    kerngate.write(".kerngate.yml", "noise: off\nhotspots: {top: 50}\n")
    return write_pair(kerngate, dict.fromkeys(HOSTILE, 1000), **dict.fromkeys(HOSTILE, 2000))


def assert_harmless(text):
    assert not [c for c in text if unicodedata.category(c) in ("Cc", "Cf") and c != "\n"]
    assert "##[" not in text and not re.search(r"^\s*::", text, re.MULTILINE)


@pytest.mark.parametrize("words, code", [(["check"], 1), (["diff", "--top=0"], 0), (["hotspots", "--top=0"], 0),
                                         (["hotspots", "--top=0", "--kernel=*", "--launches"], 0)])
def test_hostile_names_stay_text(kerngate, hostile, words, code):
    folder = kerngate.folder
    assert_harmless(kerngate(*words, *hostile, *TABLE_REPORTS, expect=code).stdout)
    for name in "report.json", "report.md", "report.csv":
        assert_harmless((folder / name).read_text(encoding="utf-8-sig"))
    report = read_json(folder / "report.json", words[0])
    names = {row["name"] for row in report.get("workloads", [report])[0]["kernels"]}
    assert names >= {name.replace("\udcff", "\ufffd") for name in HOSTILE}
    fields = {row["name"] for row in read_csv(folder / "report.csv")}
    assert fields >= {"'=1+1", "'@SUM(1)", 'gemm<a|b, "x">', "line break"}
    cells = [cell for sheet in openpyxl.load_workbook(folder / "report.xlsx") for row in sheet for cell in row]
    assert {cell.value for cell in cells} >= {"=1+1", "<r>x</r>", "]]>&amp;"}
    assert all(cell.data_type != "f" for cell in cells)
    assert not re.search("^/", (folder / "report.md").read_text(), re.MULTILINE)


def test_hostile_names_keep_a_case_each(kerngate, hostile):
    kerngate("check", *hostile, "--junit", "r.xml", expect=1)
    cases = read_junit(kerngate.folder / "r.xml")["default"]
    assert list(cases.values()) == ["failure"] * (len(HOSTILE) + 2) and "]]>&amp;" in cases
    assert "&#x1B;" not in (kerngate.folder / "r.xml").read_text() and "a ##[error]x" in cases
    assert_harmless((kerngate.folder / "r.xml").read_text())


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.code, self.prose, self.in_code = set(), set(), "", False
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        self.feed(subprocess.check_output(["cmark-gfm", "--unsafe", *extensions, markdown], text=True))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.in_code = tag == "code"

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        if self.in_code:
            self.code.add(data)
        else:
            self.prose += data


@pytest.mark.skipif(not shutil.which("cmark-gfm"), reason="needs cmark-gfm")
def test_hostile_names_render_as_code(kerngate, hostile):
    notes = [f"--note=see {name}" for name in HOSTILE if name.isascii()]
    kerngate("check", *hostile, *notes, "--markdown", "r.md", expect=1)
    page = Rendered(kerngate.folder / "r.md")
    assert page.code >= {'gemm<a|b, "x">', "`tick``tock`", "</details><img src=x>", "__half__", "a\\ |b"}
    assert page.tags <= set("h3 h4 p strong code pre table thead tbody tr th td details summary ul li".split())
    assert not re.search(r"[@#$|`]|:smile:", page.prose)


def test_a_hostile_path_stays_text_in_an_error(kerngate):
    assert_harmless(kerngate("hotspots", "x\n::error::y \x1b[2J ##[error]", expect=2).stderr)


@pytest.mark.parametrize("width", [60, 80, 132])
def test_the_terminal_summary_fits(kerngate, width):
    kernels = KERNELS | {f"void very::long::name<{'float, ' * 40}Op{n}>(int)": 3000 for n in "AB"} | {"多维卷积" * 30: 900}
    pair = write_pair(kerngate, kernels, **{name: time * 2 for name, time in kernels.items() if name not in KERNELS})
    for command, code in ("check", 1), ("diff", 0), ("hotspots", 0):
        text = kerngate(command, *pair, expect=code, env={"COLUMNS": str(width)}).stdout
        lines = [line for line in text.splitlines() if "{match:" not in line]
        assert max(sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines) <= width
        assert any("OpA" in line for line in lines) and any("OpB" in line for line in lines)


def test_markdown_stays_under_the_comment_limit(kerngate):
    kernels = {f"kernel_{index:03}_{'x' * 60}": 1000 + index for index in range(120)}
    for workload in range(40):
        kerngate.write(f"a/w{workload}.json", trace(kernels, 2))
        kerngate.write(f"b/w{workload}.json", trace({name: 2 * time for name, time in kernels.items()}, 2))
    for words, code in (["check", "--pair-by-name"], 1), (["hotspots", "--top=0", "--launches"], 0):
        paths = ["a", "b"] if code else [kerngate.write("big.json", trace(kernels, 30))]
        text = kerngate(*words, *paths, "--markdown", "-", expect=code).stdout
        assert 20_000 < len(text.encode()) <= 64_000 and "left out; the JSON report has everything" in text
        assert text.count("<details>") == text.count("</details>") and text.count("```") % 2 == 0
        assert not code or all(f"| `w{workload}` |" in text for workload in range(40))
