"""Draw the manual's figures: python -m scripts.draw_pictures WORM FLY

WORM is the workspace of `bouton demo`, and FLY that of docs/tutorial-flywire.md. Neither changes.
"""

import sys
from pathlib import Path

import altair as alt

import bouton
from bouton.report import paths, polarity, strengths
from bouton.report.drawing.images import image

PICTURES = Path(__file__).parents[1] / "docs/pictures"


def save(name: str, chart: alt.TopLevelMixin) -> None:
    (PICTURES / f"{name}.svg").write_text(str(image(chart, "svg")), encoding="utf-8")


def main(worm_folder: str, fly_folder: str) -> None:
    with bouton.open(worm_folder, read_only=True) as worm:
        save("signs", polarity.network(worm.polarity(method="scm", write=False), around="AWCL"))
    with bouton.open(fly_folder, read_only=True) as fly:
        routes = fly.paths(source=["LC4", "LPLC2"], target="DNp01", by="type", top=6)
        save("routes", *paths.figures(routes).values())
        partners = fly.strengths("LC10a", side="right", lateral="LC*", write=False)
        save("strengths", strengths.figures(partners)["ccdf"])


if __name__ == "__main__":
    main(*sys.argv[1:])
