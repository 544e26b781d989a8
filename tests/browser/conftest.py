import sys
from pathlib import Path

import pytest
from chromium import Browser, start_chromium

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "e2e"))


@pytest.fixture(scope="session")
def driver():
    with start_chromium() as started:
        yield started


@pytest.fixture
def browser(driver):
    """A script error, or a request that the page's own policy blocked, fails the test."""
    yield Browser(driver)
    driver.execute_script("localStorage.clear()")
    driver.get("about:blank")
    assert driver.get_log("browser") == []


@pytest.fixture
def phone(browser):
    send = browser.driver.execute_cdp_cmd
    send("Emulation.setDeviceMetricsOverride", {"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True})
    send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})
    yield browser
    send("Emulation.setTouchEmulationEnabled", {"enabled": False})
    send("Emulation.clearDeviceMetricsOverride", {})
