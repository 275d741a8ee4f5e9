"""A real Chromium for the tests of pages, kept from every outside host."""

import os
import shutil
from types import SimpleNamespace

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    """A `page`, its `errors`, and what it asked of `outside` hosts, which is never sent."""
    context = chromium.new_context(viewport={"width": 1480, "height": 1000})
    context.set_default_timeout(60_000)
    opened = SimpleNamespace(page=context.new_page(), errors=[], outside=[])

    def refuse(route):
        opened.outside.append(route.request.url)
        route.abort()

    local = ("http://127.0.0.1:", "file:", "data:", "blob:")
    context.route(lambda url: not url.startswith(local), refuse)
    opened.page.on("pageerror", lambda error: opened.errors.append(str(error)))
    opened.page.on(
        "console", lambda line: opened.errors.append(line.text) if line.type == "error" else None
    )
    yield opened
    context.close()
