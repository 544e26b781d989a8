import pytest
from selenium.webdriver.common.keys import Keys
from visual_fixtures import HOSTILE_NAMES, write_pair

CONTRAST = """
const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
  .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
  .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
const back = light(getComputedStyle(document.querySelector(".card")).backgroundColor);
return [back, Math.min(...[...document.querySelectorAll(".card *")].map((element) => {
  const ratio = light(getComputedStyle(element).color) / back;
  return Math.max(ratio, 1 / ratio);
}))];
"""


def check(kerngate, *args, expect):
    kerngate("check", *args, "--html", "r.html", expect=expect)
    return kerngate.folder / "r.html"


@pytest.fixture
def page(kerngate):
    before = {"gemm": 400, "norm": 100, "attention": 900} | {f"small_{n:02}x": 5 for n in range(20)}
    return check(kerngate, *write_pair(kerngate, before, before | {"gemm": 800, "norm": 50}), expect=1)


def shown(browser):
    return [name.text for name in browser.all(".rows tbody:not([hidden]) th code")]


def test_the_worst_row_is_open_with_its_charts(browser, page):
    browser.open(page)
    assert "over the limit" in browser.one("h1").text and shown(browser)[0] == "gemm"
    histogram, steps = browser.all(".detail svg")
    assert "median 400 us" in histogram.text and "median 800 us" in histogram.text
    assert "step 6" in steps.text and len(browser.all(".detail polyline")) == 2


def test_sort_search_and_filter(browser, page):
    browser.open(page)
    assert len(shown(browser)) == 15
    browser.one(".more").click()
    assert len(shown(browser)) == 24
    baseline = browser.all(".rows thead button")[2]
    browser.run("scrollTo(0, 0)")
    baseline.click()
    assert shown(browser)[:3] == ["attention", "gemm", "norm"]
    baseline.click()
    assert shown(browser)[-1] == "attention"
    browser.one(".rows option[value=improved]").click()
    assert shown(browser) == ["norm"]
    browser.one(".rows input").send_keys("GEMM")
    assert shown(browser) == [] and browser.one(".rows [role=status]").text == "no row matches"


def test_keyboard_alone_finds_and_opens_a_row(browser, page):
    browser.open(page)
    browser.press("/", "atten")
    assert shown(browser) == ["attention"]
    for _ in range(12):
        if browser.driver.switch_to.active_element.text != "attention":
            browser.press(Keys.TAB)
    browser.press(Keys.ENTER)
    assert "median 900 us" in browser.one("tbody:not([hidden]) .detail").text
    assert browser.driver.switch_to.active_element.get_attribute("aria-expanded") == "true"


def test_a_bar_leads_to_its_row_even_when_that_is_hidden(browser, page):
    browser.open(page)
    browser.one(".rows input").send_keys("gemm")
    browser.one(".hotspots a").click()
    browser.wait(lambda: browser.driver.switch_to.active_element.text == "attention")
    assert "attention" in shown(browser)


def test_both_themes_are_legible(browser, page):
    browser.open(page, "dark")
    dark, dark_contrast = browser.run(CONTRAST)
    browser.one("#theme").click()
    light, light_contrast = browser.run(CONTRAST)
    assert dark < 0.1 < 0.9 < light and min(dark_contrast, light_contrast) >= 4.5


def test_hostile_names_stay_text(browser, kerngate):
    pair = write_pair(kerngate, dict.fromkeys(HOSTILE_NAMES, 100), dict.fromkeys(HOSTILE_NAMES, 300))
    browser.open(check(kerngate, *pair, "--note", HOSTILE_NAMES[1], expect=1))
    browser.run("document.querySelectorAll('[aria-expanded=false]').forEach((button) => button.click())")
    names = browser.run("return [...document.querySelectorAll('.names code')].map((code) => code.textContent)")
    assert {name for name in HOSTILE_NAMES if name.isprintable()} <= set(names)
    browser.one(".plot").send_keys("n")
    assert HOSTILE_NAMES[0] in browser.one(".readout").text
    assert browser.run("return [window.hacked, document.images.length, document.querySelectorAll('h1').length]") == [
        None, 0, 1]
    assert browser.run("return document.documentElement.scrollWidth <= innerWidth")


def test_roofline(browser, kerngate):
    header = ("Index,KernelName,BeginNs,EndNs,FETCH_SIZE,WRITE_SIZE,"
              + ",".join(f"SQ_INSTS_VALU_{kind}_F32" for kind in ("ADD", "MUL", "FMA", "TRANS")))
    for name, kilobytes in [("a.csv", 750), ("b.csv", 1750)]:
        kerngate.write(name, f"{header}\n0,stencil(),1000,101000,{kilobytes},250,0,0,32000,0\n")
    browser.open(check(kerngate, "a.csv", "b.csv", expect=0))
    assert len(browser.all("[data-chart=roofline] circle title")) == 2 and browser.all("path.roof")
    assert [cell.text for cell in browser.all(".key td")] == ["1", "stencil()", "FP32", "4 → 2", "41.0 → 41.0"]


def test_both_listings_of_a_sampled_function(browser, kerngate):
    versions = [("a.txt", 1000, "vfmadd213ps (%rdx),%ymm1,%ymm0"), ("b.txt", 4000, "mulss  %xmm1,%xmm0")]
    for name, samples, hot in versions:
        kerngate.write(name, f" Percent |\tSource code & Disassembly of app for cpu-clock ({samples} samples, "
                             f"percent: local period)\n{'-' * 80}\n         : 5    0000000000001370 <scale>:\n"
                             f"   97.00 :   1370:   {hot}\n    3.00 :   1375:   jne    1370 <scale>\n")
    browser.open(check(kerngate, "a.txt", "b.txt", expect=1))
    assert [line.text.split()[:3] for line in browser.all(".listing .hot")] == [["97.0%", "1370", "vfmadd213ps"],
                                                                                ["97.0%", "1370", "mulss"]]
    assert all("<scale>" in line.text for line in browser.all(".listing .warm"))
    assert "1 vector, 1 FMA" in browser.one(".detail figcaption").text


def test_an_error_page(browser, kerngate):
    browser.open(check(kerngate, "gone.json", "lost.json", expect=2))
    assert "gone.json" in browser.one(".verdict.error").text
