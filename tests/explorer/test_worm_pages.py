"""The explorer on the worm, in Chromium. Numbers are checked against the demo's own files."""

import html
import io
import re
import shlex
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

import bouton
from bouton import cli, demo
from bouton.cypher import library
from bouton.explorer.pages.cells import TABS
from tests.servers import empty

expect.set_options(timeout=60_000)

WIRING = pd.read_csv(demo.DATA / "connections.csv")
TYPES = pd.read_csv(demo.DATA / "neurons.csv").set_index("neuron")["type"]
INTO_AVAL = WIRING[WIRING["post"] == "AVAL"].set_index("pre")["synapses"]


def text_of(response):
    return html.unescape(re.sub("<[^>]*>", "", response.text))


@pytest.fixture(scope="module")
def worm(own_server, tmp_path_factory):
    with bouton.open(tmp_path_factory.mktemp("a wörm's"), server=own_server) as opened:
        empty(opened.workspace.graph)
        demo.load(opened)
        opened.polarity(method="scm")
        opened.strengths("AVA")
        opened.cavities(min_weight=10)
        opened.compare(sides=True)
        yield opened


@pytest.fixture(scope="module")
def site(worm, explore):
    return explore(worm)


def test_from_the_search_box_to_the_reason_for_a_sign_by_keyboard(site, browse):
    page = browse.visit(site, "/")
    assert "token" not in page.url
    page.keyboard.press("/")
    page.keyboard.type("awc")
    expect(page.locator(".suggestions b")).to_have_text(["AWC", "AWCL", "AWCR"])
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("Cell AWCL")
    page.locator("#outputs tr", has_text="AIYL").get_by_role("link", name="inhibitory").focus()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("AWCL → AIYL")
    expect(page.locator("#why")).to_contain_text("glc-3")


def test_an_address_brings_back_the_order_and_the_filter(site, browse):
    page = browse.visit(site, "/cell?name=AVAL")
    assert browse.column("inputs", 4) == [str(n) for n in INTO_AVAL.nlargest(25)]
    page.get_by_label("Filter Inputs").fill("av")
    expected = sorted(name for name in INTO_AVAL.index if "AV" in name)
    expect(page.locator("#inputs tbody tr")).to_have_count(len(expected))
    page.locator("#inputs").get_by_role("link", name="Cell", exact=True).click()
    expect(page.locator("#inputs td:first-child")).to_have_text(expected)
    page.goto(page.url)
    assert browse.column("inputs", 1) == expected
    with page.expect_download() as download:
        page.locator("#inputs").get_by_role("link", name="CSV").click()
    whole = pd.read_csv(download.value.path()).set_index("partner")
    assert whole["weight"].to_dict() == INTO_AVAL.to_dict()
    assert whole["share"].to_dict() == pytest.approx((INTO_AVAL / INTO_AVAL.sum()).to_dict())


def test_a_types_partners_and_balance(site, worm):
    rows = WIRING[WIRING["pre"].map(TYPES) == "AVA"]
    expected = rows.groupby(rows["post"].map(TYPES))["synapses"].sum()
    table = site.table("/type", "outputs", name="AVA")
    assert table.set_index("type")["weight"].to_dict() == expected.to_dict()
    inhibiting = "MATCH ({type: 'AVA'})-[c:ConnectsTo {sign: -1}]->() RETURN sum(c.weight) AS n"
    share = worm.query(inhibiting)["n"][0] / expected.sum()
    assert f"{share:.1%} inhibitory" in text_of(site.get("/type", name="AVA"))


def test_the_network_grows_by_a_click_and_is_saved_as_shown(site, browse):
    page = browse.visit(site, "/cell/network?name=AVAL&partners=3")
    page.locator("figure svg a", has_text="PVCL").first.click()
    page.wait_for_url(re.compile("grow=PVCL"))
    browse.drawn()
    strongest = WIRING[WIRING["post"] == "PVCL"].nlargest(1, "synapses")["pre"].item()
    assert strongest in page.locator("figure svg a").all_text_contents()
    with page.expect_download() as download:
        page.get_by_role("link", name="SVG").click()
    assert {"AVAL", "PVCL", strongest} <= set(
        ElementTree.parse(download.value.path()).getroot().itertext()
    )


@pytest.mark.parametrize("subject", ["cell/{}?name=AVAL", "type/{}?name=AVA"])
def test_every_tab_has_rows_and_fits_a_small_laptop(site, browse, tab, subject):
    tab.page.set_viewport_size({"width": 1024, "height": 640})
    for name in TABS:
        page = browse.visit(site, "/" + subject.format(name))
        assert page.locator("tbody tr").count(), name
        assert page.locator(".figures").count() <= page.locator("figure svg").count(), name
        assert page.evaluate("document.documentElement.scrollWidth") <= 1024, name


def test_a_drawn_partner_has_its_line_to_each_cell_in_the_middle(site):
    middle = ["AVAL", "AVDR", "AVJR"]
    shown = site.table("/cell/network", "network", name=middle[0], grow=middle[1:], partners=4)
    inputs = WIRING[WIRING["post"].isin(middle)].sort_values(
        ["synapses", "pre"], ascending=[False, True]
    )
    drawn = {*inputs.groupby("post").head(4)["pre"], *middle}
    expected = inputs[inputs["pre"].isin(drawn)].itertuples(index=False)
    assert {*map(tuple, expected)} <= {*map(tuple, shown[["pre", "post", "weight"]].to_numpy())}
    saved = site.get("/cell/network", name="AVAL", download="figure.network.svg").text
    assert "AVAL" in saved
    assert "href" not in saved


def test_a_comparison_of_sides_says_whose_side_counts(site):
    shown = site.table("/cell/comparison", "compared", name="AVAL").set_index(
        ["pre", "post", "crossing"]
    )
    assert shown.loc[("FLP", "AVA", True), "synapses from the right"] == INTO_AVAL["FLPR"]


def test_a_pasted_list_says_which_names_are_unknown(site):
    assert "No cell or type has the name AVAX." in site.get("/search", q="AVAL AVAX").text


def test_paths_from_their_form(site, browse, worm):
    page = browse.visit(site, "/paths")
    page.locator("#field-source").fill("ASH")
    page.locator("#field-target").press_sequentially("ava")
    page.locator(".suggestions li", has_text="AVAL").click()
    page.get_by_role("button", name="Find paths").click()
    expect(page.locator("#paths tbody tr")).to_have_count(10)
    browse.drawn()
    shown = page.locator("#paths tbody tr").last.locator("a.name").all_inner_texts()
    assert shown == list(worm.paths(source="ASH", target="AVAL").table["cells"][9])
    assert page.locator("figure svg a", has_text="AVAL").count()


def test_influence_and_stimulation_are_pythons(site, worm):
    shown = site.table("/influence", "influence", source="ASH", silence="AVD", steps=3)
    expected = worm.influence(source="ASH", silence="AVD", steps=3).table
    assert shown["net"].tolist() == pytest.approx(expected["net"].tolist())
    shown = site.table("/stimulate", "stimulate", source="ASH", seconds=0.2, trials=2)
    expected = worm.stimulate(source="ASH", seconds=0.2, trials=2).table
    assert shown["rate"].tolist() == pytest.approx(expected["rate"].tolist())
    page = text_of(site.get("/stimulate", source="ASH", seconds=0.2, trials=2))
    assert "that carried spikes had no sign" in page
    assert "Most of a worm's neurons do not spike" in page


def test_cavities_are_filtered_and_drawn(site, browse, worm):
    [(_, stored)] = worm.results("cavities")
    rings = stored.table[stored.table["order"] == 1]
    through = [set(cells) for cells in rings["cells"] if "AVAL" in cells]
    page = browse.visit(site, "/cavities?cells=AVAL&order=1")
    assert page.locator("#cavities .count").inner_text() == str(len(through))
    cells = set(page.locator("#cavities tbody tr").first.locator("a.name").all_inner_texts())
    assert cells in through
    page.get_by_role("link", name="Draw").first.click()
    page.wait_for_url(re.compile("key="))
    browse.drawn()
    assert set(page.locator("figure svg a").all_text_contents()) == cells
    assert "min_weight=10" in page.locator(".facts").inner_text()
    mixed = site.table("/cavities", "cavities", signs="mixed")
    assert len(mixed)
    assert (mixed[["excitatory", "inhibitory"]] > 0).all(axis=None)


def test_the_command_python_and_cypher_give_the_same_table(site, worm, capsys, monkeypatch):
    values = {"name": "AVA", "side": "left", "sign": "-1", "min_weight": "2"}
    found = re.findall(r"<pre[^>]*>(.*?)</pre>", site.get("/type", **values).text, re.DOTALL)
    command, python, cypher = map(html.unescape, found[3:6])
    shown = site.table("/type", "outputs", **values)["weight"].tolist()
    server = worm.workspace.external_server
    for key in ("uri", "username", "password"):
        monkeypatch.setenv(f"NEO4J_{key.upper()}", getattr(server, key))
    assert cli.run([*shlex.split(command)[1:], "--format", "csv"]) == 0
    assert shown
    assert shown == pd.read_csv(io.StringIO(capsys.readouterr().out))["weight"].tolist()
    with eval(python.partition(".query(")[0]) as opened:
        assert (
            shown
            == eval(f"opened.query({python.partition('.query(')[2]}", {"opened": opened})[
                "weight"
            ].tolist()
        )
    assert shown == worm.query(cypher)["weight"].tolist()


def test_each_query_has_a_form_whose_empty_fields_are_its_defaults(site, worm):
    listing = site.get("/queries").text
    for name in library.names():
        assert f'href="/queries/{name}"' in listing
    shown = site.table("/queries/shortest-paths", "rows", pre="AFDL", post="AVAL")
    assert len(shown) == len(worm.query("shortest-paths", pre="AFDL", post="AVAL")) > 0


def test_a_table_that_is_cut_short_says_so_and_downloads_whole(site):
    assert "of the first 20" in site.get("/queries/hubs").text
    assert "of 302" in site.get("/queries/hubs", **{"rows.sort": "+inputs"}).text
    assert len(site.table("/queries/hubs", "rows")) == 302
    assert len(site.table("/queries/hubs", "rows", limit=3)) == 3


def test_what_has_not_been_run_says_which_command_runs_it(site, worm):
    command = f"<code>bouton -C {shlex.quote(str(worm.workspace.root))} cliques</code>"
    assert command in html.unescape(site.get("/").text)
    assert command in html.unescape(site.get("/cell/cavities", name="AVAL").text)


@pytest.mark.parametrize(
    ("path", "values", "said"),
    [
        ("/cell", {"name": "AVALL"}, "No cell has the type or name AVALL"),
        ("/paths", {"source": "ASH", "target": "AVA", "top": "many"}, "top"),
        ("/cell", {"name": "AVAL", "min_weight": "x"}, "takes number"),
        ("/connection", {"pre": "AVAL", "post": "I1L"}, "no chemical connection"),
        ("/cavity", {"key": "none"}, "cavity"),
        ("/cypher", {"q": "MATCH ("}, "Invalid input"),
    ],
)
def test_a_mistake_is_explained(site, path, values, said):
    response = site.get(path, **values)
    assert response.status_code < 500
    assert said.lower() in " ".join(re.findall('class="note .*', response.text)).lower()
