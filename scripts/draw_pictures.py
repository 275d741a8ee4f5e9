"""Draw the manual's figures: python -m scripts.draw_pictures WORM FLY

WORM is the workspace of `bouton demo`, and FLY that of docs/tutorial-flywire.md. Neither changes.
"""

import shutil
import sys
from pathlib import Path

import altair as alt
from playwright.sync_api import sync_playwright

import bouton
from bouton.explorer.serving import Explorer
from bouton.report import paths, polarity, strengths
from bouton.report.drawing.images import image
from tests.chromium import QUIET

PICTURES = Path(__file__).parents[1] / "docs/pictures"


def save(name: str, chart: alt.TopLevelMixin) -> None:
    (PICTURES / f"{name}.svg").write_text(str(image(chart, "svg")), encoding="utf-8")


def photograph_explorer(worm: Path) -> None:
    with Explorer(worm, None) as explorer, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 760})
        page.goto(explorer.url.replace("/?", "/cell/network?name=AVAL&grow=PVCL&"))
        page.wait_for_selector("figure svg a")
        page.screenshot(path=PICTURES / "explorer.png")


def main(worm_folder: str, fly_folder: str) -> None:
    photograph_explorer(Path(worm_folder))
    with bouton.open(worm_folder, read_only=True) as worm:
        save("signs", polarity.network(worm.polarity(method="scm", write=False), around="AWCL"))
    with bouton.open(fly_folder, read_only=True) as fly:
        routes = fly.paths(source=["LC4", "LPLC2"], target="DNp01", by="type", top=6)
        save("routes", *paths.figures(routes).values())
        partners = fly.strengths("LC10a", side="right", lateral="LC*", write=False)
        save("strengths", strengths.figures(partners)["ccdf"])


if __name__ == "__main__":
    main(*sys.argv[1:])
