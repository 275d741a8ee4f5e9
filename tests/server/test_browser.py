"""The real Neo4j Browser, as the managed server serves it."""

import base64
import json
import re
import webbrowser
import zipfile
from pathlib import Path

import pytest

from bouton import demo, jobs
from bouton.cypher import browser, library
from bouton.server.browser import install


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


def test_sign_in_and_draw_a_cavity(managed, cli, tab, monkeypatch, tmp_path):
    demo.load(managed)
    cavities = managed.cavities(min_weight=3)
    [key] = cavities.table.query("order == 2 and rank == 1")["key"]
    members = cavities.members["name"][cavities.members["key"] == key]
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    details = json.loads(cli(managed, "browse", "cavity", "-p", "order=2", "--json").out)
    assert opened == [details["url"]]
    assert details["password"] not in details["url"]
    with zipfile.ZipFile(install()) as served:
        assert details["password"].encode() not in served.read("browser/bouton.html")

    page = tab.page
    page.goto(details["url"])
    page.fill("[data-testid=password]", details["password"])
    page.click("[data-testid=connect]")
    page.wait_for_selector("text=Your connectome")
    page.click("[data-testid=editor-Run]")
    assert nodes(page) == dict.fromkeys(members, "#f2c14e")
    captions = page.locator("g.relationship text").all_text_contents()
    assert captions and all(map(str.isdigit, captions))

    page.click("[data-testid=nextSlide]")
    assert page.locator("summary b").all_text_contents() == library.names()
    entry = page.locator("details:has([value-for=neighbourhood-name])")
    entry.locator("summary").click()
    for field, text in (("name", '"AWCL"'), ("limit", "1")):
        entry.locator(f"[value-for=neighbourhood-{field}]").clear()
        entry.locator(f"[value-for=neighbourhood-{field}]").press_sequentially(text)
    entry.locator("i.fa-play-circle-o").click()
    page.wait_for_selector("g.node:has-text('AWCL')")
    assert set(nodes(page)) == {"AWCL", "AIYL"}

    (tmp_path / "queries.zip").write_bytes(browser.favourites())
    drop(page, tmp_path / "queries.zip")
    page.click("[data-testid=navigationFavorites]")
    page.click("[data-testid=expandFolder-bouton]")
    page.wait_for_selector("text=shortest-paths: The paths >> nth=1", state="attached")
    assert tab.outside == []

    assert "AVAL" in cli(managed, "browse", "--no-open").out
    assert len(opened) == 1


def test_your_own_server_gets_files_whose_queries_run(worm, cli, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", pytest.fail)
    files = json.loads(cli(worm, "browse", "--json").out)
    assert Path(files["style"]).read_bytes() == browser.STYLE.read_bytes()
    with zipfile.ZipFile(files["queries"]) as archive:
        texts = {Path(name).stem: archive.read(name).decode() for name in archive.namelist()}
    assert sorted(texts) == library.names()
    assert not [name for name, text in texts.items() if "$" in text]
    assert worm.query(texts["find-neurons"])["name"].tolist() == ["AVAL", "AVAR"]
    loaded = worm.query("MATCH (n) UNWIND labels(n) AS label RETURN DISTINCT label")["label"]
    sources = " ".join(f.read_text("utf-8") for f in Path(jobs.__file__).parent.glob("*.py"))
    for label in {*loaded, "Correction", *re.findall(r'Nodes\("(\w+)"', sources)}:
        assert f"node.{label} " in browser.STYLE.read_text()
