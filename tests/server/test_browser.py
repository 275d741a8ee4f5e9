"""The real Neo4j Browser, as the managed server serves it."""

import base64
import html
import json
import re
import webbrowser
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from bouton import BoutonError, demo, jobs
from bouton.cypher import browser, library
from bouton.server.browser import install

GUIDE = browser.guide()
IDS = """
MATCH (known:Neuron {name: 'AVAL'})
CREATE (typed:Segment:Neuron {name: '720575940602398473', type: 'DA1_lPN', side: 'left'}),
  (typed)-[:ConnectsTo {weight: 3}]->(:Segment {name: '720575940600000123'}),
  (typed)-[:ConnectsTo {weight: 2}]->(:Segment {name: '42'}),
  (typed)-[:ConnectsTo {weight: 1}]->(known)
"""


def nodes(page):
    """The caption and colour of each node in the newest frame, once there is one."""
    drawn = page.locator("[data-testid=frame]").first.locator("g.node")
    drawn.first.wait_for()
    colours = [node.locator(".b-outline").get_attribute("fill") for node in drawn.all()]
    return dict(zip(map(str.strip, drawn.all_text_contents()), colours, strict=True))


def drop(page, file):
    page.evaluate(
        """([name, content]) => {
            const dataTransfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(content), c => c.charCodeAt(0));
            dataTransfer.items.add(new File([bytes], name));
            const event = new DragEvent('drop', {dataTransfer, bubbles: true, cancelable: true});
            document.querySelector('[data-testid=main]').dispatchEvent(event);
        }""",
        [file.name, base64.b64encode(file.read_bytes()).decode()],
    )


def sign_in(page, details):
    page.goto(details["url"])
    page.fill("[data-testid=password]", details["password"])
    page.click("[data-testid=connect]")
    page.wait_for_selector("text=Your connectome")


def form(page, query):
    entry = page.locator(f"details[data-query={query}]")
    entry.locator("summary").click()
    return entry, lambda name: entry.locator(f"[data-parameter={name}]")


def rows(connectome, query, **parameters):
    columns, found = connectome.records(query, parameters)
    return columns, [tuple(row) for row in found]


def first_query(details):
    return parse_qs(urlsplit(details["url"]).query)["arg"][0]


def test_browser_on_the_managed_server(managed, cli, tab, monkeypatch, tmp_path):
    demo.load(managed)
    earlier = managed.cavities(min_weight=3)
    latest = managed.cavities(min_weight=10)
    [key] = earlier.table.query("order == 2 and rank == 1")["key"]
    members = earlier.members["name"][earlier.members["key"] == key]
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    details = json.loads(cli(managed, "browse", "cavity", "-p", f"key={key}", "--json").out)
    assert opened == [details["url"]]
    assert details["password"] not in details["url"]
    with zipfile.ZipFile(install()) as served:
        assert details["password"].encode() not in served.read("browser/bouton.html")

    page = tab.page
    sign_in(page, details)
    page.click("[data-testid=editor-Run]")
    assert nodes(page) == dict.fromkeys(members, "#f2c14e")
    captions = page.locator("g.relationship text").all_text_contents()
    assert captions and all(map(str.isdigit, captions))

    # With only the names changed, by pasting, a form asks what `bouton query` does.
    assert sorted(page.locator("summary b").all_text_contents()) == library.names()
    entry, field = form(page, "shortest-paths")
    field("pre").fill("AFDL")
    field("post").fill('"AVAL"')
    field("post").press("ArrowLeft")
    expected = rows(managed, "shortest-paths", pre="AFDL", post="AVAL")
    assert rows(managed, entry.locator("pre").text_content()) == expected
    field("min_weight").fill("5")
    heavy = rows(managed, "shortest-paths", pre="AFDL", post="AVAL", min_weight=5)
    assert rows(managed, entry.locator("pre").text_content()) == heavy != expected
    field("min_weight").fill("five")
    with pytest.raises(BoutonError):
        rows(managed, entry.locator("pre").text_content())
    field("min_weight").fill("")
    field("pre").fill("AFD")
    with pytest.raises(BoutonError, match=r"No cell has the name AFD\. .* bouton browse shortest"):
        rows(managed, entry.locator("pre").text_content())
    field("pre").fill("AFDL")
    assert rows(managed, entry.locator("pre").text_content()) == expected
    entry.locator("pre").click()
    page.wait_for_selector("#monaco-main-editor >> text=/AFDL|netSign/")
    page.click("[data-testid=editor-Run]")
    page.wait_for_selector(f"td:has-text('{expected[1][0][0][1]}')")

    # Numeric ids are captioned, and the guide outlasts the 15 answers that Browser keeps.
    managed.workspace.graph.write(IDS)
    entry, field = form(page, "neighbourhood")
    field("name").fill("720575940602398473")
    for _ in range(16):
        entry.locator("i.fa-play-circle-o").dispatch_event("click")
    page.wait_for_selector("g.node:has-text('DA1')")
    squeezed = {"".join(caption.split()) for caption in nodes(page)}
    assert squeezed == {"DA1_lPNleft", "…000123", "42", "AVAL"}
    assert field("name").input_value() == "720575940602398473"

    (tmp_path / "queries.zip").write_bytes(browser.favourites())
    drop(page, tmp_path / "queries.zip")
    page.click("[data-testid=navigationFavorites]")
    page.click("[data-testid=expandFolder-bouton]")
    page.wait_for_selector("text=shortest-paths: The paths", state="attached")
    assert not page.locator("details[data-query]").count(), "that text is not the guide's"
    page.click("[data-testid=navigationGuides]")
    page.wait_for_selector("text=The query library")
    assert tab.outside == []

    assert "AVAL" in cli(managed, "browse", "--no-open").out
    by_rank = cli(managed, "browse", "cavity", "-p", "order=1", "--no-open", "--json")
    assert latest.table["key"][0] in first_query(json.loads(by_rank.out))
    assert "latest of 2 runs" in by_rank.err
    by_type = cli(managed, "browse", "inputs", "-p", "name=AVA", "--no-open", "--json")
    assert rows(managed, first_query(json.loads(by_type.out))) == rows(
        managed, "inputs", name="AVA"
    )
    assert "The nearest are" in cli(managed, "browse", "inputs", "-p", "name=AVAX").err
    assert key in cli(managed, "browse", "cavity", "-p", f"key=…{key.rpartition('-')[2]}").err
    assert "too long" in cli(managed, "browse", "inputs", "-p", "name=*").err
    assert len(opened) == 1


@pytest.mark.parametrize("name", library.names())
def test_a_form_starts_with_the_defaults(name):
    query = library.find(name)
    entry = GUIDE.partition(f'data-query="{name}"')[2].partition("</details>")[0]
    written = dict(re.findall(r'data-value="(\w+)">([^<]*)<', entry))
    defaults = {p.name: p.default for p in query.parameters if p.default is not library.REQUIRED}
    assert set(written) == {parameter.name for parameter in query.parameters}
    assert {key: json.loads(html.unescape(written[key])) for key in defaults} == defaults


def test_your_own_server_gets_files_whose_queries_run(worm, cli, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", pytest.fail)
    files = json.loads(cli(worm, "browse", "--json").out)
    assert Path(files["style"]).read_text() == browser.style("{name}")
    with zipfile.ZipFile(files["queries"]) as archive:
        texts = {Path(name).stem: archive.read(name).decode() for name in archive.namelist()}
    assert sorted(texts) == library.names()
    assert not [name for name, text in texts.items() if "$" in text]
    assert worm.query(texts["find-neurons"])["name"].tolist() == ["AVAL", "AVAR"]
    loaded = worm.query("MATCH (n) UNWIND labels(n) AS label RETURN DISTINCT label")["label"]
    sources = " ".join(f.read_text("utf-8") for f in Path(jobs.__file__).parent.rglob("*.py"))
    for label in {*loaded, "Correction", *re.findall(r'Nodes\("(\w+)"', sources)}:
        assert f"node.{label} " in browser.style()
    assert "c.weight >= 0" in texts["shortest-paths"]

    worm.workspace.graph.write("MATCH (n:Neuron {name: 'AVAL'}) SET n.name = '720575940602398473'")
    cli(worm, "browse")
    assert 'caption: "{type} {side} {name}"' in Path(files["style"]).read_text()
