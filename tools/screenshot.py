"""Saves the first screen of an HTML report as a PNG, for the manual: screenshot.py REPORT PICTURE."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

if __name__ == "__main__":
    report, picture = map(Path, sys.argv[1:])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 730})
        page.goto(report.resolve().as_uri())
        page.screenshot(path=picture)
