"""The report, used as a reviewer would use it."""

import itertools
import json

import pytest
from ingest_fixtures import span
from selenium.webdriver import ActionChains
from visual_fixtures import stepped, write_pair

LONG = "void lib::detail::scan_kernel<" + ", ".join(f"lib::Option{n}<{n}>" for n in range(60)) + ">(float*)"
BEFORE = {"attention": 900, LONG: 300, "_Z11naive_blendPf": 200, "norm": 100}
AFTER = {"attention": 900, LONG: 600, "_Z10fused_lerpPf": 200, "norm": 50}


def open_report(browser, kerngate, *args, expect=1):
    kerngate("check", *args, "--html", "r.html", expect=expect)
    browser.open(kerngate.folder / "r.html")


@pytest.fixture
def report(browser, kerngate):
    open_report(browser, kerngate, *write_pair(kerngate, BEFORE, AFTER))
    return browser


def shown(browser):
    return [name.text for name in browser.all(".rows tbody:not([hidden]) th code")]


def test_the_verdict_names_the_kernel_at_fault(report):
    culprit, = report.all(".verdict .culprit")
    assert "scan_kernel" in culprit.text and "+100.0%" in culprit.text
    report.one(".culprit a").click()
    report.wait(lambda: "scan_kernel" in report.driver.switch_to.active_element.text)


def test_of_several_workloads_it_names_the_culprit_and_not_the_hottest(browser, kerngate):
    write_pair(kerngate, {"attention": 900, "norm": 100}, {"attention": 900, "norm": 200})
    kerngate.write(".kerngate.yml", "workloads:\n- {name: same, baseline: base.json, candidate: base.json}\n"
                                    "- {name: slow, baseline: base.json, candidate: new.json}\n")
    open_report(browser, kerngate)
    assert browser.one(".culprit").text.split()[:2] == ["slow", "norm"]
    assert "attention" not in browser.one(".verdict").text
    line = next(line for line in kerngate("check", expect=1).stdout.splitlines() if line.split()[:1] == ["slow"])
    assert line.split()[1] == "norm" and line.endswith("fail")


def test_one_click_leads_from_a_row_to_its_launches(report):
    report.one("tbody.fail .launches").click()
    report.wait(lambda: report.driver.switch_to.active_element.get_attribute("class") == "plot")
    assert report.one(".found").text == "12 launches found"
    assert report.one(".readout").text.startswith("Candidate: 600 us")
    assert report.run("return document.querySelector('.plot').getBoundingClientRect().bottom < innerHeight")


def test_every_row_is_found_on_the_timeline_by_its_name(report):
    search = report.one(".timeline input")
    names = [name for name in shown(report) if name != "cudaLaunchKernel"]
    assert len(names) == 4
    for name in names:
        search.clear()
        search.send_keys(name)
        assert report.one(".found").text == "12 launches found", name


def test_a_swapped_kernel_is_found_by_search_and_by_filter(report):
    report.one(".rows option[value=replaced]").click()
    swap, = shown(report)
    report.one(".rows option").click()
    for name in "naive_blend(float*)", "_Z11naive_blendPf", "fused_lerp":
        report.one(".rows input").clear()
        report.one(".rows input").send_keys(name)
        assert shown(report) == [swap]


def test_pointing_gives_the_full_name_and_side_and_keys_stay_in_that_lane(report):
    panel = report.all(".panel")[1]
    box = report.box(panel)
    ActionChains(report.driver).move_to_element_with_offset(panel, round(box["width"] * (0.06 - 0.5)), 6).perform()
    readout = report.one(".readout")
    assert readout.text.startswith("Candidate: 600 us") and readout.text.endswith(LONG.split("scan_kernel")[1])
    assert report.run("return arguments[0].scrollHeight <= arguments[0].clientHeight", readout)
    report.press("n")
    assert readout.text.startswith("Candidate: 200 us") and "fused_lerp" in readout.text
    report.press("pp")
    assert readout.text.startswith("Candidate: 900 us")


def test_a_phone_taps_pinches_and_fits(phone, report):
    assert phone.run("return [innerWidth, document.documentElement.scrollWidth]") == [360, 360]
    assert phone.run("const table = document.querySelector('.rows .scroll');"
                     "return table.scrollWidth <= table.clientWidth")
    dot = phone.box(phone.all(".detail circle.candidate")[-1])
    phone.touch("Start", (dot["x"] + 10, dot["y"] + 10))
    phone.touch("End")
    phone.wait(lambda: phone.all(".tapped")[1].text == "candidate, step 6: 600 us")
    box = phone.box(phone.one(".panel"))
    assert box["width"] > 300
    middle, lane = box["x"] + box["width"] / 2, box["y"] + 30
    phone.touch("Start", (box["x"] + 2, lane))
    phone.touch("End")
    phone.wait(lambda: phone.one(".readout").text.startswith("Baseline: 900 us"))
    whole = float(phone.one(".view").text.split()[0])
    phone.touch("Start", (middle - 30, lane), (middle + 30, lane))
    for reach in 60, 90, 120:
        phone.touch("Move", (middle - reach, lane), (middle + reach, lane))
    phone.touch("End")
    phone.wait(lambda: float(phone.one(".view").text.split()[0]) == pytest.approx(whole / 4, rel=0.05))


def test_controls_and_table_agree_after_going_back_and_reloading(report):
    def controls():
        return [report.one(f".rows {control}").get_attribute("value") for control in ("input", "select")]

    report.one(".rows option[value=improved]").click()
    report.one(".rows input").send_keys("no")
    report.one(".hotspots a").click()
    report.wait(lambda: "attention" in shown(report))
    assert controls() == ["", ""] and len(shown(report)) == 5
    report.driver.back()
    report.wait(lambda: shown(report) == ["norm"])
    assert controls() == ["no", "improved"]
    report.one("#theme").click()
    report.reload()
    assert controls() == ["no", "improved"] and shown(report) == ["norm"]
    assert "dark" in report.one("html").get_attribute("class")
    report.driver.get("about:blank")
    report.driver.back()
    assert controls() == ["no", "improved"] and shown(report) == ["norm"]


def test_a_crowded_roofline_has_titled_axes_and_labels_apart(browser, kerngate):
    header = ("Index,KernelName,BeginNs,EndNs,FETCH_SIZE,WRITE_SIZE,"
              + ",".join(f"SQ_INSTS_VALU_{kind}_F32" for kind in ("ADD", "MUL", "FMA", "TRANS")))
    rows = [f"{n},stencil_{name}(),{n}01000,{n + 1}01000,{750 + 9 * n},250,0,0,32000,0"
            for n, name in enumerate("abcdefgh")]
    path = kerngate.write("a.csv", "\n".join([header, *rows, ""]))
    open_report(browser, kerngate, path, path, expect=0)
    text = browser.one("[data-chart=roofline]").text
    assert "Arithmetic intensity (FLOP a byte)" in text and "Speed (GFLOP/s)" in text
    assert all(f"stencil_{name}()" in text for name in "abcdefgh")
    boxes = browser.run("return [...document.querySelectorAll('svg .kernel')].map((label) => label.getBBox())")
    for a, b in itertools.combinations(boxes, 2):
        assert abs(a["y"] - b["y"]) >= 11 or max(a["x"], b["x"]) >= min(a["x"] + a["width"], b["x"] + b["width"])


def layered(slow_layer):
    """Three layers, each of which launches one gemm in its MLP."""
    trace = json.loads(stepped({f"gemm{n}": 800 if n == slow_layer else 400 for n in range(3)}))
    events = trace["traceEvents"]
    for call, kernel in list(zip(events, events[1:])):
        if kernel["cat"] == "kernel":
            layer, kernel["name"] = kernel["name"][-1], "gemm"
            for depth, module in enumerate([f"Layer_{layer}", f"MLP_{layer}"]):
                events.append(span("python_function", f"nn.Module: {module}", call["ts"] - 0.5 + depth / 4, 4 - depth))
    return json.dumps(trace)


def test_the_tree_opens_at_the_slow_layer(browser, kerngate):
    open_report(browser, kerngate, kerngate.write("a.json", layered(None)), kerngate.write("b.json", layered(1)))
    lines = [line.text.split() for line in browser.all(".tree details .node") if line.is_displayed()]
    assert [line[0] for line in lines] == ["Layer_1.MLP_1", "gemm", "Layer_0.MLP_0", "Layer_2.MLP_2"]
    assert lines[0][1:] == ["400", "us", "800", "us", "+400", "us", "+100.0%"]
    browser.one(".tree .leaf a").click()
    browser.wait(lambda: browser.driver.switch_to.active_element.get_attribute("aria-expanded") == "true")
