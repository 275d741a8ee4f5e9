"""Each kind of page of `bouton explore` on real FlyWire, as a web browser fetches it.

python -m benchmarks.explorer [WORKSPACE]

Without a workspace, one is made from flywire783_same_side_edges.parquet. An existing one is only
read. The explorer keeps its answers, so each address is fetched once: every time is that of a first
click. A page with a figure counts the figure's data too, but not its drawing.
"""

import html
import re
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import requests

import bouton
from benchmarks.measure import FLYWIRE, WORK, report, seconds
from bouton.connectome import Connectome
from bouton.explorer.pages.cells import TABS
from bouton.explorer.serving import Explorer
from bouton.explorer.showing.addresses import address, spelled

DEGREES = """
MATCH (n:Neuron) WHERE n.type IS NOT NULL
WITH n, COUNT { (n)-[:ConnectsTo]-() } AS degree WHERE degree > 0
RETURN n.name AS name, n.type AS type, degree ORDER BY degree DESC, name
"""
TYPED = ["L", "LC", "LC10", "da1", "7", "72057594062", "LC10*", "*PN", "no such cell"]
PATHS = [("LC4", "DNp01"), ("ORN_DA1", "MBON01"), ("LC10*", "DNa02"), ("R1-6", "DNp01")]


def flywire() -> Path:
    with bouton.open(WORK / "explorer") as fly:
        fly.load(*FLYWIRE)
        for analysis in ("polarity", "strengths"):
            fly.analyse(analysis)
        return fly.workspace.root


def subjects(connectome: Connectome) -> Iterator[tuple[str, str, str]]:
    """A description, the kind of page and the name. None is one that the explorer warms up on."""
    cells = connectome.query(DEGREES)
    for words, place in (("median cell", len(cells) // 2), ("largest hub", 0)):
        cell = cells.iloc[place]
        yield f"{words} ({cell['degree']:,} connections)", "cell", cell["name"]
    types = cells.groupby("type")["degree"].agg(["size", "sum"]).sort_values("sum")
    for words, name in (
        ("median type", types.index[len(types) // 2]),
        ("type with most cells", types["size"].idxmax()),
        ("type with most connections", types.index[-1]),
    ):
        size, degree = types.loc[name]
        yield f"{words} ({name}: {size:,} cells, {degree:,} connections)", "type", name


def main(workspace: Path) -> None:
    with bouton.open(workspace, read_only=True) as connectome:
        chosen, server = list(subjects(connectome)), connectome.workspace.external_server
        hub = chosen[1][2]
        partner = connectome.query("partners", names=[hub])["partner"][0]
    with Explorer(workspace, server) as explorer, requests.Session() as browser:
        browser.trust_env = False  # no proxy
        report("Warming up, during which pages are slower", seconds(explorer.warm))
        browser.get(explorer.url)

        def fetch(path: str) -> None:
            response = browser.get(f"http://127.0.0.1:{explorer.port}{path}")
            response.raise_for_status()
            for figures in re.findall(r'data-figures="(.*?)"', response.text):
                fetch(html.unescape(figures))

        def timed(path: str, **values: str) -> float:
            return seconds(lambda: fetch(address(path, **values)))

        times = [timed("/suggestions", q=text) for text in TYPED]
        report(f"Suggestions, median of {len(times)}", statistics.median(times))
        report("Suggestions, slowest", max(times), target="under 0.2 s")
        report("Overview", timed("/"))
        for case, kind, name in chosen:
            report(f"Page of the {case}", timed(f"/{kind}", name=name), target="under 1 s")
            for tab, (label, _) in list(TABS.items())[1:]:
                report(f"Its tab {label}", timed(f"/{kind}/{tab}", name=name))
        report("A hub's connection", timed("/connection", pre=partner, post=hub))
        for source, target in PATHS:
            took = timed("/paths", source=spelled([source]), target=spelled([target]))
            report(f"Paths from {source} to {target}", took, target="under 2 s")
        report("Influence of LC4", timed("/influence", source="LC4"))
        report("Cavities", timed("/cavities"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else flywire())
