"""Datasette in headless Chromium. Run with a path, it saves the manual's screenshot there."""

import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright
from sample import make_incident


@contextmanager
def serve(*paths):
    """Runs the manual's command on a free port of loopback, and gives its address."""
    command = [sys.executable, "-m", "datasette", *paths, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            log = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", log)):
                line = server.stderr.readline()
                if not line:
                    raise RuntimeError(f"Datasette did not start:\n{log}")
                log += line
            yield address[0]
        finally:
            server.terminate()


@contextmanager
def browse(address):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        raise RuntimeError("chromium is not on the PATH; install the package of that name")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        yield browser.new_page(base_url=address, viewport={"width": 1100, "height": 500})


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(make_incident(Path(folder) / "shop.db")) as address,
        browse(address) as page,
    ):
        page.goto("/shop/-/behalf/diff?session=chat-2")
        page.screenshot(path=sys.argv[1], full_page=True)
