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
    assert driver.get_log("browser") == []
