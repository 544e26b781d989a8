"""Where a report or a picture leaves something out: all of it up to the limit, and no more."""

import base64
import json
import re
import xml.etree.ElementTree as ElementTree
import zipfile
import zlib

import openpyxl
import pytest
from ingest_fixtures import v3_counters
from limit_fixtures import kernels, table, word
from verdict_runs import kineto
from visual_fixtures import nvprof, stepped

AT_AND_PAST = pytest.mark.parametrize("extra", [0, 1])


def check(kerngate, before, after, *options):
    done = kerngate("check", kerngate.write("a", before), kerngate.write("b", after), *options, expect=None)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def svg(kerngate, launches):
    return kerngate("timeline", kerngate.write("a.csv", nvprof(launches)), "--output", "-").stdout


@AT_AND_PAST
def test_cases_in_junit(kerngate, extra):
    suite, = ElementTree.fromstring(check(kerngate, *[kernels(19_999 + extra)] * 2, "--junit", "-"))  # and the total
    assert len(suite.findall("testcase")) == 20_000
    assert suite.findtext("system-out", "").startswith("1 more") == bool(extra)


@AT_AND_PAST
def test_a_name_in_junit(kerngate, extra):
    name = "k" * (200 + extra)
    cases = ElementTree.fromstring(check(kerngate, *[table([name])] * 2, "--junit", "-")).iter("testcase")
    shown, = (case.get("name") for case in cases if case.get("name") != "total")
    assert re.fullmatch(r"k{199}… \[[0-9a-f]{8}\]" if extra else name, shown)


@AT_AND_PAST
def test_a_name_in_xlsx(kerngate, extra):
    kerngate("hotspots", kerngate.write("a.csv", table(["k" * (32_000 + extra)])), "--xlsx", "r.xlsx")
    assert "k" * 32_000 in list(openpyxl.load_workbook(kerngate.folder / "r.xlsx")["Hotspots"].values)[1]


@AT_AND_PAST
def test_offenders_in_markdown(kerngate, extra):
    names = [word(n) for n in range(110 + extra)]
    text = check(kerngate, table(names * 9, 10**6), table(names * 9, 3 * 10**6), "--markdown", "-", "--policy",
                 kerngate.write("p.yml", "limits: {floor: 1us}"))
    offenders = text[:text.index("Hotspots")]
    assert sum(f"| `{name}` |" in offenders for name in names) == 110
    assert ("1 more" in offenders) == bool(extra)


@AT_AND_PAST
def test_rows_in_html(kerngate, extra):
    page = check(kerngate, *[kernels(3000 + extra)] * 2, "--html", "-")
    assert ("1 minor rows are left out" in page) == bool(extra)


@AT_AND_PAST
def test_names_of_a_row_in_html(kerngate, extra):
    policy = kerngate.write("p.yml", "rules: [{match: '*', group: all}]")
    page = check(kerngate, *[kernels(50 + extra)] * 2, "--html", "-", "--policy", policy)
    assert sum(f"<dd><code>{word(n)}</code>" in page for n in range(51)) == 50
    assert ("<dd>and 1 more</dd>" in page) == bool(extra)


@AT_AND_PAST
def test_shapes_of_a_row_in_html(kerngate, extra):
    policy = kerngate.write("p.yml", "rules: [{match: '*', group: all}]")
    trace = nvprof((2000 * n, 1000, 7, word(n)) for n in range(4 + extra))
    page = check(kerngate, trace, trace, "--html", "-", "--policy", policy)
    assert page.count("<h4>Baseline <code>") == 4 and ("hottest of its 5 kernels" in page) == bool(extra)


@AT_AND_PAST
def test_runs_in_a_chart_of_steps(kerngate, extra):
    for run in range(8 + extra):
        kerngate.write(f"runs/run{run}.json", stepped({"gemm": 400 + run}))
    page = kerngate("check", "runs", "runs", "--html", "-").stdout
    values = re.search(r'data-chart="lines"[^>]* data-values="([^"]*)"', page)[1]
    assert values.count("[0,") == values.count("[1,") == 8


@AT_AND_PAST
def test_lanes_in_a_panel(kerngate, extra):
    picture = svg(kerngate, ((10 * n, 1000 + n, n, "k()") for n in range(128 + extra)))
    assert re.findall(r"(\d+) other streams", picture)[:1] == ["2"] * extra


@AT_AND_PAST
def test_marks_in_svg(kerngate, extra):
    picture = svg(kerngate, ((2000 * n, 1000, 7, "k()") for n in range(10_000 + extra)))
    joined = [int(count) for count in re.findall(r"<title>(\d+) launches; the longest", picture)]
    assert bool(joined) == bool(extra) and sum(joined) + picture.count("<title>k()") == 10_000 + extra


@AT_AND_PAST
def test_a_name_in_svg(kerngate, extra):
    assert re.search(r"<title>(kkk+)", svg(kerngate, [(0, 1000, 7, "k" * (120 + extra))]))[1] == "k" * 120


@AT_AND_PAST
def test_a_name_in_a_timeline_page(kerngate, extra):
    name = "k" * (20_000 + extra)
    page = kerngate("timeline", kerngate.write("a.csv", nvprof([(0, 1000, 7, name)])), "--format=html", "--output=-")
    payload = zlib.decompress(base64.b64decode(re.search(r'octet-stream">([^<]*)', page.stdout)[1] + "=="))
    assert re.search(b"kkk+", payload)[0] == b"k" * 20_000


@AT_AND_PAST
def test_steps_that_a_timeline_marks(kerngate, extra):
    rows = "".join(f"k,1000,{2000 * step},{step}\n" for step in range(10_000 + extra))
    path = kerngate.write("a.csv", "name,duration_ns,start_ns,step\n" + rows)
    page = kerngate("timeline", path, "--format=html", "--output=-").stdout
    assert len(re.search(r'data-steps="([^"]*)"', page)[1].split()) == 10_000


@pytest.mark.parametrize("count, is_cut", [(1000, False), (3000, True)])
def test_opened_rows_in_html(kerngate, count, is_cut):
    trace = nvprof((2000 * n, 1000, 7, word(n % count)) for n in range(3 * count))
    page = check(kerngate, trace, trace, "--html", "-")
    with_charts = page.split("Its charts are left out")[0]
    assert (with_charts != page) == is_cut and (len(with_charts) > 3_000_000) == is_cut
    assert all(f"<dd><code>{word(n)}</code>" in page for n in (0, count // 2, count - 1))


@AT_AND_PAST
def test_lines_of_the_waiver(kerngate, extra):
    names = [word(n) for n in range(200 + extra)] * 9
    text = check(kerngate, table(names, 10**6), table(names, 3 * 10**6), "--markdown", "-")
    assert text.count("up_to:") == 200 and ("for the other 1 row" in text) == bool(extra)


@AT_AND_PAST
def test_hotspots_in_html(kerngate, extra):
    page = check(kerngate, *[kernels(50 + extra)] * 2, "--html", "-", "--policy",
                 kerngate.write("p.yml", "hotspots: {top: 60}"))
    hotspots = re.search(r'data-section="Hotspots".*?</section>', page, re.S)[0]
    assert len(set(re.findall(r'href="(#[^"]*)', hotspots))) == 50


def counters(readings):
    """rocprofv3's table, with one launch of each kernel. `readings` pairs a kernel with a counter."""
    tables = [v3_counters(counter, 1000, name=name).splitlines() for name, counter in readings]
    ids = {name: number for number, (name, _) in enumerate(readings)}
    return tables[0][0] + "\n" + "".join(f"{ids[name]},{ids[name]}{row[3:]}\n"
                                         for (name, _), (_, row) in zip(readings, tables))


@AT_AND_PAST
def test_kernels_on_the_roofline(kerngate, extra):
    needed = ["FETCH_SIZE", "WRITE_SIZE", *(f"SQ_INSTS_VALU_{kind}_F32" for kind in ("ADD", "MUL", "FMA", "TRANS"))]
    page = check(kerngate, *[counters([(word(n), name) for n in range(300 + extra) for name in needed])] * 2,
                 "--html", "-")
    assert len(json.loads(re.search(r'data-chart="roofline" data-values="([^"]*)"', page)[1])[1:]) == 300


@AT_AND_PAST
def test_counters_of_a_row_in_html(kerngate, extra):
    page = check(kerngate, *[counters([("gemm", f"C_{n}") for n in range(300 + extra)])] * 2, "--html", "-",
                 "--policy", kerngate.write("p.yml", "rules: [{match: gemm, max_registers: 1}]"))
    assert page.count("<tr><td>C_") == 300 and ("(300 of 301)" in page) == bool(extra)


@AT_AND_PAST
def test_launch_shapes_of_a_kernel_in_html(kerngate, extra):
    trace = kineto([("gemm", 100, 0, {"grid": [7001 + n, 1, 1]}) for n in range(6 + extra)])
    page = check(kerngate, trace, trace, "--html", "-")
    assert len(set(re.findall(r"<td[^>]*>(?:<code>)?(7,?00\d)\b", page))) == 6


@pytest.mark.parametrize("count, hot, shown", [(400, [200], 400), (401, [200], 9), (1206, range(4, 1206, 9), 1200)])
def test_lines_of_assembly_in_html(kerngate, count, hot, shown):
    listing = (" Percent |\tSource code & Disassembly of app for cpu-clock:u (9000 samples, percent: local period)\n"
               "         : 5    0000000000001000 <gemm>:\n")
    listing += "".join(f"  {100 / len(hot) * (n in hot):6.2f} :   {0x1000 + n:x}:   nop\n" for n in range(count))
    assert len(re.findall(r">nop *<", check(kerngate, listing, listing, "--html", "-"))) == 2 * shown


@AT_AND_PAST
@pytest.mark.parametrize("part, most, policy", [("Improvements", 10, "{}"),
                                                ("Not gated", 5, "rules: [{match: 'k*', ignore: true}]")])
def test_a_folded_table_in_markdown(kerngate, part, most, policy, extra):
    names = [word(n) for n in range(most + extra)] * 9
    before, after = (table(names, time) + "other,1000\n" for time in (3 * 10**6, 10**6))
    text = check(kerngate, before, after, "--markdown", "-", "--policy", kerngate.write("p.yml", policy))
    folded = re.search(f"<summary>{part}.*?</details>", text, re.S)[0]
    assert folded.count("| `k") == most and ("1 more" in folded) == bool(extra)


@pytest.mark.parametrize("name", ["_x000D_k", "_x005F_x0041_", "a_x12_b", "_x000D_" * 4500])
def test_a_name_that_looks_like_an_xlsx_escape(kerngate, name):
    kerngate("hotspots", kerngate.write("a.csv", table([name])), "--xlsx", "r.xlsx")
    with zipfile.ZipFile(kerngate.folder / "r.xlsx") as book:
        cells = re.findall("<t>(.*?)</t>", book.read("xl/worksheets/sheet1.xml").decode())
    shown = [re.sub("_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), cell) for cell in cells]
    assert name[:16_000] in shown
