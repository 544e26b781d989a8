"""Headless Chromium on local files. Needs chromium, chromium-driver and python3-selenium."""

import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--window-size=1300,900",
         "--remote-debugging-pipe", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, theme="light"):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": theme}]})
        self.driver.get(path.as_uri())
        self.wait(lambda: not self.all(".timeline:not([data-painted])"))

    def reload(self):
        self.driver.refresh()
        self.wait(lambda: not self.all(".timeline:not([data-painted])"))

    def touch(self, kind, *points):
        self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [
            {"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]})

    def box(self, element):
        """Where it is in the window, once scrolled to."""
        return self.run("arguments[0].scrollIntoView({block: 'center'}); return arguments[0].getBoundingClientRect()",
                        element)

    def wait(self, condition):
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def run(self, script, *args):
        return self.driver.execute_script(script, *args)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()


def start_chromium():
    options = webdriver.ChromeOptions()
    for flag in FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
