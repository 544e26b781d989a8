#!/usr/bin/env python3
"""Draw a million random launches, and time how long headless Chromium takes to paint the page.

Each time is the best of several, from the start of loading. Exits 1 unless both files are under 5 MB and the page
is painted within two seconds.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(TESTS / "e2e"), str(TESTS / "browser")]

from chromium import Browser, start_chromium  # noqa: E402
from visual_fixtures import nvprof, scattered_launches  # noqa: E402


def seconds_to_open(browser, page):
    browser.driver.get("about:blank")
    started = time.perf_counter()
    browser.open(page)
    browser.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kerngate", help="the program")
    program = parser.parse_args().kerngate
    met = True
    with tempfile.TemporaryDirectory() as folder, start_chromium() as driver:
        trace = Path(folder, "trace.csv")
        trace.write_text(nvprof(scattered_launches(10**6)))
        for page in Path(folder, "timeline.html"), Path(folder, "timeline.svg"):
            subprocess.run([program, "timeline", trace, "--output", page], check=True)
            megabytes = page.stat().st_size / 1e6
            seconds = min(seconds_to_open(Browser(driver), page) for _ in range(5))
            print(f"{page.name}: {megabytes:.2f} MB, painted in {seconds:.2f} s")
            met &= megabytes < 5 and seconds < 2
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
