import csv
import gzip

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from trend_runs import benchmarks, commit_daily, noisy, snapshot_history, write_history

NAMES = "return Array.from(document.querySelectorAll('.trend h3'), (name) => name.textContent)"
HOSTILE = '</script><img src=x onerror="alert(1)">'


def show(browser, kerngate, *words):
    kerngate("trend", *words, "--html", "trend.html")
    browser.open(kerngate.folder / "trend.html")
    browser.wait(lambda: browser.all(".plot svg"))


def focused(browser, selector):
    return browser.run("return document.activeElement.closest('.trend').querySelector(arguments[0]).textContent",
                       selector)


def test_the_keyboard_leads_from_what_moved_to_its_chart_and_its_commit(browser, kerngate):
    commits = commit_daily(kerngate, 20)
    series = {"sort": [100] * 8 + [130] * 6 + [160] * 6, "hash": noisy([900] * 20), HOSTILE: [5] * 4 + [None] * 16}
    history = snapshot_history(kerngate, benchmarks(series), commits)
    show(browser, kerngate, history, "--repository", "git@example.org:a/b")
    assert browser.run(NAMES) == ["geometric mean", "sort", "hash", HOSTILE] and not browser.all("img")
    assert browser.one(".occasion h3").text == f"{commits[14][:10]} 15 March 2027"
    while browser.run("return document.activeElement.textContent") != "sort":
        browser.press(Keys.TAB)
        assert browser.run("return !document.activeElement.closest('#charts')")
    browser.press(Keys.ENTER)
    assert focused(browser, ".readout").startswith(f"160 ns at {commits[14][:10]}, 15 March 2027. Step +23.1%, worse")
    browser.press("p", Keys.LEFT)
    assert focused(browser, ".readout") == f"100 ns at {commits[7][:10]}, 8 March 2027"
    browser.press(Keys.END, Keys.TAB)
    assert browser.run("return document.activeElement.href") == f"https://example.org/a/b/commit/{commits[19]}"
    browser.press("/", "HAS")
    assert browser.run(NAMES) == ["hash"] and browser.one("#count").text == "1 of 4 rows"


def test_steps_and_the_band_are_drawn_where_the_runs_are(browser, kerngate):
    show(browser, kerngate, write_history(kerngate, benchmarks({"sort": noisy([100] * 30 + [150] * 10, 0.02)})))
    dots, step, inside = browser.run("""
        const plot = document.querySelectorAll(".plot")[1];
        const dots = Array.from(plot.querySelector(".dots").getAttribute("d").matchAll(/M([\\d.]+),([\\d.]+)/g),
                                ([, x, y]) => new DOMPoint(x, y));
        return [dots.map(({x, y}) => [x, y]), plot.querySelector(".step").getBBox().x,
                dots.filter((dot) => plot.querySelector(".band").isPointInFill(dot)).length];""")
    assert len(dots) == 40 and dots[29][0] < step < dots[30][0] and dots[30][1] < dots[29][1] and 34 <= inside


def test_a_workload_and_a_metric_can_be_chosen(browser, kerngate):
    for at in range(10):
        kerngate.write(f"jobs/{at}/a.json", benchmarks({"sort": [100]})[0])
        kerngate.write(f"jobs/{at}/b.csv", f"benchmark,time_us,tokens_per_second\ndecode,7,{900 if at < 5 else 600}\n")
    show(browser, kerngate, "jobs", "--pair-by-name")
    assert "sort" in browser.run(NAMES)
    Select(browser.one("#workload")).select_by_visible_text("b")
    assert "decode" in browser.run(NAMES) and not browser.all(".step")
    Select(browser.one("#metric")).select_by_index(1)
    browser.wait(lambda: browser.all(".step.bad"))
    Select(browser.one("#workload")).select_by_visible_text("a")
    browser.one(".move a").click()
    assert "Step -33.3%" in focused(browser, ".readout")


def set_width(browser, width):
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                   {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})


@pytest.fixture
def phone(browser):
    set_width(browser, 360)
    yield browser
    browser.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@pytest.mark.parametrize("suite", ["aperi-gpu", "cudajl", "django"])
def test_real_histories_work_on_a_phone(phone, kerngate, shared, suite):
    commits = {}
    for line in csv.DictReader(gzip.open(shared / f"histories/{suite}.csv.gz", "rt")):
        commits.setdefault(line["commit"], {})[line["benchmark"]] = [float(line["time_ns"])]
    show(phone, kerngate, write_history(kerngate, [benchmarks(run)[0] for run in commits.values()]))
    phone.run("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    link = phone.all(".move a")[-1]
    name = link.text.rstrip("…")
    link.send_keys(Keys.ENTER)
    assert focused(phone, "h3").startswith(name)
    if phone.one("#more").is_displayed():
        phone.one("#more").send_keys(Keys.ENTER)
    rows = len({name for run in commits.values() for name in run}) + 1
    phone.wait(lambda: len(phone.all(".plot svg")) == rows)
    assert not phone.run("return document.querySelector('#cards').innerHTML.includes('NaN')")
    assert phone.run("return document.documentElement.scrollWidth") <= 360
