import csv
import decimal
import gzip
import json
import random
import subprocess
import zipfile

import pytest


def trace(*events):
    """Each event is a name and the JSON text of its dur, and may add a category."""
    lines = [f'{{"ph":"X","pid":1,"ts":{n},"name":{json.dumps(name)},"dur":{dur},"cat":"{cat[0] if cat else "k"}"}}'
             for n, (name, dur, *cat) in enumerate(events)]
    return '{"traceEvents":[' + ",\n".join(lines) + "]}"


def tables(kerngate, *args):
    kerngate("popcorn", *args, "-ot", "csv", "-o", "out")
    return {path.stem: list(csv.reader(path.open(newline=""))) for path in (kerngate.folder / "out").iterdir()}


@pytest.fixture
def pair(kerngate):
    kerngate.write("new.json", trace(("gemm", "1.50"), ("norm", 7), ("gemm", "2.250"), ("fresh", 9)))
    kerngate.write("old.json", trace(("gone", 4), ("norm", 2), ("gemm", 5)))
    return "new.json", "old.json"


def test_csv_files(kerngate, pair):
    done = kerngate("popcorn", *pair, "-ot", "csv")
    assert done.stdout == "\nResults saved to file(s)!\n"
    folder = kerngate.folder / "result"
    assert (folder / "pops__new.csv").read_bytes() == (
        b"dur,calls,ph,pid,name,category,timestamp\r\n"
        b"9,1,X,1,fresh,k,3\r\n7,1,X,1,norm,k,1\r\n3.750,2,X,1,gemm,k,0\r\n")
    assert (folder / "kdiff__new_old.csv").read_bytes() == b"diff,name,cat\r\n5,norm,k\r\n-1.250,gemm,k\r\n"
    assert "only in new: fresh (dur 9, calls 1)" in done.stderr and "only in old: gone" in done.stderr


def test_console_under_its_own_name(kerngate, pair):
    link = kerngate.folder / "popcorn"
    link.symlink_to(kerngate.program)
    done = subprocess.run([link, "--ana", "kdiff", *pair], cwd=kerngate.folder, capture_output=True, text=True)
    assert done.stdout.startswith("\n\nDisplaying all 2 items:\n"
                                  "+---------------------+\n"
                                  "|    kdiff__new_old   |\n"
                                  "+--------+------+-----+\n"
                                  "|  diff  | name | cat |\n"
                                  "+--------+------+-----+\n"
                                  "|   5    | norm |  k  |\n"
                                  "| -1.250 | gemm |  k  |\n"
                                  "+--------+------+-----+\n")


@pytest.mark.parametrize("flags, shown", [([], 50), (["-q"], 20), (["--verb"], 60)])
def test_long_tables_show_both_ends_and_distinct_names(kerngate, flags, shown):
    kerngate.write("t.json", trace(*[(f"kernel<{'long, ' * 20}{n}>", n) for n in range(60)]))
    rows = [line.split("|") for line in kerngate("popcorn", "t.json", *flags).stdout.splitlines() if " X " in line]
    assert (len(rows), int(rows[0][1]), int(rows[-1][1])) == (shown, 59, 0)
    assert len({row[5] for row in rows}) == shown


def test_markdown(kerngate):
    kerngate.write("t.json", trace(("a|b<c>", 2), ("plain_name", 1)))
    bystander = kerngate.write("pops__t.md", "mine")
    kerngate("popcorn", "t.json", "-ot=md", "-o", "r")
    assert (kerngate.folder / "r.md").read_text() == (
        "# r.md\n\nContents:\n\n* [pops__t]( #pops__t )\n\n## pops__t\n"
        "| dur | calls | ph | pid | name | category | timestamp |\n"
        "| --- | ----- | -- | --- | ---- | -------- | --------- |\n"
        "| 2 | 1 | X | 1 | `a\\|b<c>` | k | 0 |\n| 1 | 1 | X | 1 | plain_name | k | 1 |\n\n\n\n")
    assert bystander.read_text() == "mine"


def test_spreadsheet_has_legal_sheets_numbers_and_no_formulas(kerngate):
    names = [f"[{'long' * 9}]{n}.json" for n in range(2)]
    for name in names:
        kerngate.write(name, trace(("=1+1", "2.5")))
    kerngate("popcorn", *names, "-o", "r.xlsx")
    with zipfile.ZipFile(kerngate.folder / "r.xlsx") as book:
        assert book.read("xl/workbook.xml").count(b"<sheet ") == 3
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<v>2.5</v>" in sheet and b"=1+1" in sheet and b"<f>" not in sheet


def test_sums_agree_with_python_decimals(kerngate):
    rng = random.Random(5)
    events = [(f"k{rng.randrange(150)}", rng.choice(["{}", "{}.{}0", "-{}.{}", "{}e{}", "{}.5E-1{}", "0.0000{}{}"])
               .format(rng.randrange(1, 10**rng.randrange(1, 9)), rng.randrange(10))) for _ in range(500)]
    sums = {}
    for name, text in events:
        sums[name] = sums[name] + decimal.Decimal(text) if name in sums else decimal.Decimal(text)
    found = tables(kerngate, kerngate.write("t.json", trace(*events)))["pops__t"][1:]
    assert [(row[4], row[0]) for row in found] == [(name, str(sums[name]))
                                                   for name in sorted(sums, key=sums.get, reverse=True)]


def test_a_large_file_keeps_its_order_on_any_number_of_threads(kerngate):
    kerngate.write("t.json", trace(*[(f"k{n // 1000}", "0.10") for n in range(200_000)]))
    assert tables(kerngate, "t.json")["pops__t"][1:] == [["100.00", "1000", "X", "1", f"k{n}", "k", str(1000 * n)]
                                                         for n in range(200)]


def test_missing_fields_odd_durations_gzip_and_bare_arrays(kerngate):
    kerngate.write("t.json.gz", gzip.compress(b'[{}, {"name":"a","dur":"12"}, {"name":"a","dur":"5"}, {"dur":null}]'))
    assert tables(kerngate, "t.json.gz")["pops__t"][1:] == [["17", "2", "N/A", "-1", "a", "N/A", "-1"],
                                                            ["0", "2", "N/A", "-1", "N/A", "N/A", "-1"]]


def test_categories(kerngate):
    kerngate.write("t.json", trace(("a", 1, "cpu"), ("a", 2, "gpu")))
    assert "several categories" in kerngate("popcorn", "t.json").stderr
    assert tables(kerngate, "t.json", "-cat", "gpu")["pops__t"][1][:2] == ["2", "1"]


def test_no_uniques_lists_events_and_diffs_their_sums(kerngate, pair):
    found = tables(kerngate, *pair, "--no-uniques")
    assert [row[0] for row in found["pops__new"][1:]] == ["9", "7", "2.250", "1.50"]
    assert found["kdiff__new_old"][2] == ["-1.250", "gemm", "k"]


def test_folders_are_sorted_and_namesakes_kept_apart(kerngate):
    for folder, dur in [("pr", 5), ("main", 1), ("z/deep", 2)]:
        kerngate.write(f"in/{folder}/t.json", trace(("a", dur)))
    kerngate.write("in/settings.json", "{}")
    found = tables(kerngate, "-f", "in")
    assert {title: rows[1][0] for title, rows in found.items()} == {
        "pops__main_t": "1", "pops__pr_t": "5", "pops__deep_t": "2",
        "kdiff__main_t_pr_t": "-4", "kdiff__main_t_deep_t": "-1", "kdiff__pr_t_deep_t": "3"}


@pytest.mark.parametrize("content, message", [
    ("", "empty"), ("{}", "no traceEvents"), ("a,b\n", "not JSON"), (trace(("a", 1))[:-5], "cut off"),
    ('[{"name":"a","dur":1}', "cut off"), (trace(("a", '"soon"')), "not a number"),
])
def test_bad_input_writes_nothing(kerngate, content, message):
    done = kerngate("popcorn", kerngate.write("t.json", content), "-ot", "csv", expect=2)
    assert "t.json" in done.stderr and message in done.stderr
    assert not (kerngate.folder / "result").exists()


@pytest.mark.parametrize("args, message", [
    (["-cat", "kernal"], "no event has the category"), (["-a", "kdiff"], "two traces"), (["-v", "-q"], "exclude"),
    (["-a", "pops", "-A"], "exclude"), (["-ot", "pdf"], "pdf"), (["--ver"], "'--ver'"), (["-o"], "needs a value"),
])
def test_bad_usage(kerngate, pair, args, message):
    assert message in kerngate("popcorn", pair[0], *args, expect=2).stderr


def test_version_and_help(kerngate):
    assert kerngate("popcorn", "--version").stdout == "popcorn 0.0.3\n"
    assert "--restrict-cat" in kerngate("popcorn", "-h").stdout
