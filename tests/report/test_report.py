import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from bouton import InputError, RefusedError
from bouton.report.page import template as layout

HOSTILE = [
    "</script><script>window.hacked=1</script>",
    '<img src=x onerror="window.hacked=1">',
    "');window.hacked=1;//{{7*7}}",
]
LONG = [str(720575940602398473 + i) for i in range(9)]


def draw(page, key):
    """Scroll to a figure, and wait for it."""
    page.evaluate("key => document.getElementById(key).scrollIntoView()", key)
    page.wait_for_selector(f"#{key}:not(.waiting)")
    return page.locator(f"#{key}")


def texts(figure):
    return figure.locator(".mark-text.role-mark text").all_text_contents()


def test_the_worms_report(worm, cli, tab, tmp_path):
    worm.polarity(method="scm")
    partners = worm.strengths("AVA", side="left").table
    worm.topology(min_weight=3)
    cavities = worm.cavities(min_weight=3)
    recordings = tmp_path / "simulated.npz"
    assert not cli(worm, "simulate", recordings, "--wiring", "--types", "AVA", "AVB", "PVC").code
    worm.load(recordings)
    worm.recover()
    report, page = worm.report(around="AWCL"), tab.page
    assert report.path == worm.workspace.root / "report.html"
    page.goto(report.path.as_uri())
    sections = ["Polarity", "Strengths", "Topology", "Cavities", "Recover"]
    assert page.locator("h2").all_text_contents() == sections
    assert "3,638" in page.inner_text("header")
    assert "Signed 2,255 of 3,638" in page.inner_text("#polarity pre")
    assert page.locator("#recover-matrix.waiting").count() == 1, "drawn before it is in sight"

    page.click("nav a[href='#cavities-lengths']")
    for key in ("topology-participation", "cavities-lengths"):
        page.wait_for_selector(f"#{key}.drawn")
    assert 0 <= page.locator("#cavities-lengths").bounding_box()["y"] < 50
    page.keyboard.press("Shift")

    assert len(report.figures) >= 20
    for key in report.figures:
        assert draw(page, key).locator("svg .role-mark > *").count(), key
    assert "AIYL" in texts(page.locator("#polarity-around"))
    drawn = {text for order in (1, 2) for text in texts(page.locator(f"#cavities-order-{order}"))}
    assert set(cavities.members["name"]) <= drawn

    # A box over the right of the first panel lists the partners whose s_sum lies in it.
    figure = draw(page, "strengths-partners")
    points = figure.locator(".mark-symbol.role-mark").first.locator("path")
    places = points.evaluate_all(
        "all => all.map(p => [p.__data__.datum.s_sum, p.getBoundingClientRect().toJSON()])"
    )
    inside = [box for s_sum, box in places if s_sum >= 13]
    left, right = min(box["left"] for box in inside), max(box["right"] for box in inside)
    top, bottom = min(box["top"] for box in inside), max(box["bottom"] for box in inside)
    expected = set(partners.query("s_sum >= 13")["partner"])
    assert expected < set(texts(figure)) & set(partners["partner"])
    page.mouse.move(left - 1, bottom + 20)
    page.mouse.down()
    page.mouse.move(right + 1, top - 1, steps=3)
    page.mouse.up()
    page.evaluate("document.getElementById('strengths-partners').view.runAsync().then(() => 0)")
    assert set(texts(figure)) & set(partners["partner"]) == expected != set()
    assert (tab.errors, tab.outside) == ([], [])


@pytest.fixture
def hostile(connectome):
    names = HOSTILE + LONG
    random = np.random.default_rng(1)
    pairs = [(a, b, random.integers(1, 40)) for a in names for b in names if random.random() < 0.25]
    neurons = {"name": names, "type": HOSTILE * 4, "kind": HOSTILE[1], "predictedNt": "gaba"}
    connectome.load(
        pd.DataFrame(pairs, columns=["pre", "post", "weight"]),
        pd.DataFrame(neurons).assign(neuron=True, predictedNtConfidence=0.9),
        species="fly",
    )
    connectome.polarity()
    connectome.strengths(*HOSTILE)
    connectome.topology()
    connectome.topology(names=names[:8])
    connectome.cliques()
    connectome.cavities()
    return connectome


def test_names_stay_text_and_ids_keep_their_digits(hostile, tab, tmp_path):
    report, page = hostile.report(tmp_path / "a <b>.html", around=HOSTILE[0]), tab.page
    page.goto(report.path.as_uri())
    for key in report.figures:
        assert draw(page, key).locator("svg").count(), key
    assert set(HOSTILE) < set(texts(page.locator("#polarity-network")))
    assert HOSTILE[0] in page.inner_text("#strengths pre")
    assert page.locator("#topology2 figure").count()
    shown = " ".join(page.locator("svg text").all_text_contents())
    assert set(re.findall(r"\d{18}", shown)) == set(LONG)

    dots = draw(page, "polarity-network").locator(".mark-rect.role-mark path")
    names = dots.evaluate_all("all => all.map(dot => dot.__data__.datum.name)")
    dots.nth(names.index(HOSTILE[1])).dispatch_event("pointermove")
    assert HOSTILE[1] in page.inner_text("#vg-tooltip-element")
    assert page.locator("img").count() == 0
    assert page.evaluate("window.hacked") is None

    page.set_content(report._repr_html_())  # as a notebook shows it
    assert page.frame_locator("iframe").locator("figure.drawn svg").first.text_content()
    assert (tab.errors, tab.outside) == ([], [])


def test_figures_as_files(worm, cli, tmp_path):
    worm.topology(min_weight=10)
    done = cli(worm, "report", "-o", tmp_path / "r.html", "--figures", tmp_path / "figures")
    assert str(tmp_path / "figures/topology-betti.svg") in done.out.split()
    assert (
        "Betti numbers"
        in ElementTree.parse(tmp_path / "figures/topology-betti.svg").getroot().itertext()
    )
    report = worm.report()
    for file in report.save_figures(tmp_path, "png"):
        assert file.read_bytes().startswith(b"\x89PNG")
    assert "text/html" in report.figures["topology-counts"]._repr_mimebundle_()


def test_a_report_replaces_only_a_report(connectome, tmp_path):
    connectome.load(pd.DataFrame({"pre": ["a"], "post": ["b"], "weight": [1]}))
    file = tmp_path / "notes.html"
    file.write_text("mine")
    with pytest.raises(RefusedError, match="not a report"):
        connectome.report(file)
    assert file.read_text() == "mine"
    connectome.report(file, force=True)
    assert "No analysis has run" in connectome.report(file).path.read_text()
    with pytest.raises(InputError, match="bouton polarity"):
        connectome.report(file, around="a")


def test_the_largest_figure_gives_way_to_the_size_limit(worm, monkeypatch):
    worm.topology(min_weight=10)
    monkeypatch.setattr(layout, "LIMIT", worm.report().path.stat().st_size - 100)
    html = worm.report().path.read_bytes()
    assert len(html) < layout.LIMIT
    assert re.findall(rb"([\w-]+) is too large", html) == [b"topology-participation"]
