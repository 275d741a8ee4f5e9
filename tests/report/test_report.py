import re
from pathlib import Path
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


def smallest_points(figure, millimetres):
    """The size of a figure's smallest text, were the figure printed at this width."""
    svg = figure.locator("svg.marks")
    sizes = re.findall(r'font-size="([\d.]+)px', svg.inner_html())
    return min(map(float, sizes)) * millimetres / 25.4 * 72 / float(svg.get_attribute("width"))


def test_the_worms_report(worm, cli, tab, tmp_path):
    worm.polarity(method="scm")
    worm.strengths("AVA", "AVB", side="left")
    worm.topology(min_weight=3, random=2)
    cavities = worm.cavities(min_weight=10)
    recordings = tmp_path / "simulated.npz"
    assert not cli(worm, "simulate", recordings, "--wiring", "--types", "AVA", "AVB", "PVC").code
    worm.load(recordings)
    worm.recover()
    report, page = worm.report(around="AWCL"), tab.page
    assert report.path == worm.workspace.root / "report.html"
    page.goto(report.path.as_uri())
    sections = ["Look up a neuron", "Polarity", "Strengths", "Topology", "Cavities", "Recover"]
    assert page.locator("h2").all_text_contents() == sections
    assert "3,638" in page.inner_text("header")
    assert "Signed 2,255 of 3,638" in page.inner_text("#polarity pre")
    assert "1,383 connections, with" in page.inner_text("#polarity pre")
    assert "AVA, AVB · side left" in page.inner_text("nav") and "[" not in page.inner_text("nav")

    # Printing draws whatever is still waiting, and nothing is hidden or wider than the sheet.
    page.wait_for_selector("figure.drawn")
    page.evaluate("""() => matchMedia("print").addEventListener("change", ({matches}) => {
        if (matches) window.undrawn = document.querySelectorAll("figure:not(.drawn)").length;
    })""")
    assert page.locator("figure.waiting").count()
    assert page.pdf(page_ranges="1").startswith(b"%PDF")
    assert page.evaluate("window.undrawn") == 0
    assert not page.locator("figure details[open]").count()
    for media, width in (("print", 680), ("screen", 360)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        boxes = page.locator("svg.marks").evaluate_all(
            "all => all.map(svg => svg.getBoundingClientRect().toJSON())"
        )
        assert len(boxes) == len(report.figures) >= 20
        assert all(0 <= box["left"] < box["right"] <= width for box in boxes)
        assert all(box["height"] < 1000 for box in boxes)
    page.set_viewport_size({"width": 1480, "height": 1000})

    page.click("nav a[href='#cavities-lengths']")
    assert 0 <= page.locator("#cavities-lengths").bounding_box()["y"] < 50
    page.keyboard.press("Shift")
    for key in report.figures:
        figure = page.locator(f"#{key}")
        assert figure.locator("svg .role-mark > *").count(), key
        wide = re.match("cavities-order|recover-(matrix|coupling)", key)
        assert smallest_points(figure, 183 if wide else 89) >= 4.8, key
        assert not re.search("Drag|Click|menu", figure.locator("svg.marks").text_content())
    assert "AIYL" in texts(page.locator("#polarity-around"))
    drawn = set(texts(page.locator("[id^=cavities-order-]")))
    assert "Options: min weight 10" in page.text_content("#cavities-order-1 svg.marks")
    assert set(cavities.members["name"]) <= drawn

    key = cavities.table["key"][1]
    page.locator("#cavities-order-1").get_by_text(key.rpartition("-")[2]).click()
    assert page.inner_text("#cavities-order-1 figcaption") == f"bouton browse cavity -p key={key}"
    assert (tab.errors, tab.outside) == ([], [])


def test_any_group_can_be_chosen_overlaid_and_listed(worm, cli, tab):
    found = worm.strengths()
    path = cli(worm, "report", "--types", "AVA", "DD").out.strip()
    page = tab.page
    page.goto(Path(path).as_uri())
    figure = draw(page, "strengths-overlay")
    legend = figure.locator(".role-legend-label text")
    assert legend.all_text_contents() == ["AVA (left)", "AVA (right)", "DD"]
    assert figure.locator("select").first.locator("option").count() == len(found.groups) > 200
    figure.locator("select").nth(3).select_option("RIA (left)")
    figure.locator(".role-legend-label", has_text="RIA (left)").wait_for()

    # A box over the right of the first panel lists all the partners whose s_sum lies in it.
    figure = draw(page, "strengths-partners")
    figure.locator("select").select_option("VA")
    figure.locator(".role-title-text", has_text="Outputs of VA").wait_for()
    points = figure.locator(".mark-symbol.role-mark").first.locator("path")
    places = points.evaluate_all(
        "all => all.map(p => [p.__data__.datum.s_sum, p.getBoundingClientRect().toJSON()])"
    )
    inside = [box for s_sum, box in places if s_sum >= 3]
    left, right = min(box["left"] for box in inside), max(box["right"] for box in inside)
    top, bottom = min(box["top"] for box in inside), max(box["bottom"] for box in inside)
    expected = found.partners.query("group == 'VA' and s_sum >= 3")["partner"].tolist()
    page.mouse.move(left - 1, bottom + 1)
    page.mouse.down()
    page.mouse.move(right + 1, top - 1, steps=3)
    page.mouse.up()
    figure.get_by_text(f"{len(expected)} partners in the box").wait_for()
    assert sorted(figure.locator("td:first-child").all_text_contents()) == sorted(expected)
    assert len(expected) > 31
    assert (tab.errors, tab.outside) == ([], [])
    assert "No result of strengths has the type AVX" in cli(worm, "report", "--types", "AVX").err
    assert "a figure holds 8" in cli(worm, "report", "--types", "AV*").err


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
    assert f"{HOSTILE[0]} …398473" in texts(page.locator("#polarity-network"))

    dots = draw(page, "polarity-network").locator(".mark-rect.role-mark path")
    names = dots.evaluate_all("all => all.map(dot => dot.__data__.datum.name)")
    dots.nth(names.index(HOSTILE[1])).dispatch_event("pointermove")
    assert HOSTILE[1] in page.inner_text("#vg-tooltip-element")
    for name in HOSTILE:
        page.fill("input[type=search]", name)
        page.keyboard.press("Enter")
        assert page.inner_text(".cell h3") == name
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
    assert report.save_figures(tmp_path, "pdf")[0].read_bytes().startswith(b"%PDF")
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
    monkeypatch.setattr(layout, "LIMIT", worm.report(look_up=False).path.stat().st_size - 100)
    html = worm.report(look_up=False).path.read_bytes()
    assert len(html) < layout.LIMIT
    assert re.findall(rb"([\w-]+) is too large", html) == [b"topology-participation"]
