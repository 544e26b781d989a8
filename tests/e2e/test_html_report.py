"""What the page holds before any script runs. tests/browser covers the rest."""

import json
from html.parser import HTMLParser

from visual_fixtures import HOSTILE_NAMES, write_pair


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.text += data + " "

    def charts(self, kind):
        return [json.loads(attrs["data-values"]) for _, attrs in self.elements if attrs.get("data-chart") == kind]


def report(kerngate, *args, expect):
    return Page(kerngate("check", *args, "--html", "-", expect=expect).stdout)


def test_a_regression_is_told_in_plain_markup(kerngate):
    pair = write_pair(kerngate, {"gemm": 400, "norm": 100}, {"gemm": 600, "norm": 100})
    page = report(kerngate, *pair, "--note", "after the rebase", expect=1)
    for part in ["1 kernel over the limit", "+50.0%", "+200 us", "500 us", "700 us", "after the rebase", "waivers:"]:
        assert part in page.text
    _, before, after = page.charts("histogram")[0]
    assert (before[0], after[0]) == (400_000, 600_000) and round(sum(before[1:])) == 100
    assert page.charts("lines")[0] == [[0, 6] + [400_000] * 6, [1, 6] + [600_000] * 6]


def test_it_is_self_contained_and_repeatable(kerngate):
    pair = write_pair(kerngate, dict.fromkeys(HOSTILE_NAMES, 100), dict.fromkeys(HOSTILE_NAMES, 300))
    first, second = (kerngate("check", *pair, "--html", "-", expect=1).stdout for _ in range(2))
    assert first == second
    page = Page(first)
    assert [tag for tag, _ in page.elements].count("script") == 2
    for _, attrs in page.elements:
        assert "src" not in attrs and attrs.get("href", "#").startswith("#")
        assert not any(name.startswith("on") for name in attrs)
    assert all(name in page.text for name in HOSTILE_NAMES if name.isprintable())


def test_an_error_replaces_the_earlier_page(kerngate):
    base, _ = write_pair(kerngate, {"gemm": 400}, {"gemm": 400})
    kerngate("check", "base.json", "new.json", "--html", "r.html")
    kerngate("check", base, "<b>.json", "--html", "r.html", expect=2)
    page = Page((kerngate.folder / "r.html").read_text())
    assert "cannot judge" in page.text and "<b>.json" in page.text and "gemm" not in page.text


def test_snapshots_have_charts_but_no_timeline(kerngate):
    for path in write_pair(kerngate, {"gemm": 400}, {"gemm": 400}):
        kerngate("snapshot", path, "--output", path.with_suffix(".kgs"))
    page = report(kerngate, "base.kgs", "new.kgs", expect=0)
    assert page.charts("histogram") and "Timeline" not in page.text


def test_a_huge_table_keeps_the_offender_and_says_what_it_left_out(kerngate):
    before = {f"kernel_{n}x": 10 for n in range(3500)}
    page = report(kerngate, *write_pair(kerngate, before, before | {"kernel_3400x": 900}), expect=1)
    assert "kernel_3400x" in page.text and "minor rows are left out" in page.text


def test_each_workload_has_its_part(kerngate):
    write_pair(kerngate, {"gemm": 400}, {"gemm": 800})
    kerngate.write(".kerngate.yml", "workloads:\n- {name: same, baseline: base.json, candidate: base.json}\n"
                                    "- {name: '<slow>', baseline: base.json, candidate: new.json}\n")
    page = report(kerngate, expect=1)
    sections = [attrs["data-section"] for _, attrs in page.elements if "data-section" in attrs]
    assert sections[:3] == ["Verdict", "<slow>", "same"]
    ids = [attrs["id"] for _, attrs in page.elements if "id" in attrs]
    assert len(ids) == len(set(ids))
