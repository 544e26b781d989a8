import re

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from visual_fixtures import copy_compute_copy, nvprof, scattered_launches

KERNEL, TO_DEVICE, TO_HOST = "#2b86c8", "#e69f00", "#009e73"
PIXEL = """
const canvas = document.querySelector(".panel");
const [red, green, blue] = canvas.getContext("2d").getImageData(arguments[0] * canvas.width, arguments[1], 1, 1).data;
return "#" + [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
"""
UNPACK = """
const root = document.querySelector(".timeline");
const marks = await readMarks(one(root, "script").textContent, all(root, ".lanes li").length, 6);
return marks.lanes.flat().flatMap((track) => Array.from(track.starts, (start, i) =>
  [start, track.lengths[i], marks.names[track.names[i]], track.counts ? track.counts[i] : 1]));
"""


def draw(kerngate, *traces):
    kerngate("timeline", *[kerngate.write(f"{n}.csv", trace) for n, trace in enumerate(traces)], "--output", "t.html")
    return kerngate.folder / "t.html"


def in_view(browser, span):
    browser.wait(lambda: browser.one(".view").text == f"{span} in view")


def test_each_kind_is_painted_in_its_place(browser, kerngate):
    browser.open(draw(kerngate, copy_compute_copy()))
    places = [(0.2, 17), (0.95, 38), (0.5, 46)]
    assert [browser.run(PIXEL, *place) for place in places] == [TO_DEVICE, TO_HOST, KERNEL]
    browser.one(".timeline input").send_keys("gemm")
    browser.wait(lambda: browser.run(PIXEL, *places[0]) != TO_DEVICE)
    assert browser.run(PIXEL, *places[2]) == KERNEL


def test_keys_zoom_and_step_through_launches(browser, kerngate):
    browser.open(draw(kerngate, copy_compute_copy()))
    plot = browser.one(".plot")
    plot.send_keys("++")
    in_view(browser, "100 us")
    plot.send_keys("0nn")
    in_view(browser, "400 us")
    assert re.search(r"0.csv: 100 us at 300 us on GPU 0, stream 7\n.*DtoH", browser.one(".readout").text)
    plot.send_keys("p")
    assert "HtoD" in browser.one(".readout").text
    plot.send_keys(Keys.DOWN)
    assert "gemm(int)" in browser.one(".readout").text


def test_pointer_reads_zooms_and_pans(browser, kerngate):
    browser.open(draw(kerngate, copy_compute_copy()))
    ActionChains(browser.driver).move_to_element_with_offset(browser.one(".panel"), 0, 20).perform()
    assert "gemm(int)" in browser.one(".readout").text
    ActionChains(browser.driver).double_click().perform()
    in_view(browser, "100 us")
    for _ in range(3):
        ActionChains(browser.driver).drag_and_drop_by_offset(browser.one(".panel"), 450, 0).perform()
    browser.wait(lambda: browser.run(PIXEL, 0.2, 17) == TO_DEVICE)


def test_launches_survive_packing_exactly(browser, kerngate):
    launches = list(scattered_launches(3000)) + [(10**12, 900, 0, "late()"), (10**12 + 100, 2000, 0, "overlaps()")]
    browser.open(draw(kerngate, nvprof(launches)))
    assert sorted(browser.run(UNPACK)) == sorted([start, length, name, 1] for start, length, _, name in launches)


@pytest.mark.parametrize("inputs", [1, 2])
def test_a_million_launches_stay_small_and_counted(browser, kerngate, inputs):
    page = draw(kerngate, *[nvprof(scattered_launches(10**6, seed)) for seed in range(inputs)])
    assert page.stat().st_size < 5_000_000
    browser.open(page)
    assert browser.run(UNPACK.rstrip(";\n") + ".reduce((sum, mark) => sum + mark[3], 0)") == inputs * 10**6
    kerngate("timeline", "0.csv", "--output", "t.svg")
    assert (kerngate.folder / "t.svg").stat().st_size < 5_000_000
