"""Who gets in, that nothing is written, and that names, ids and time limits hold."""

import json
import signal
import subprocess
import sys
from urllib.parse import urlencode

import pandas as pd
import psutil
import pytest
import requests

import bouton
from tests.servers import empty, files_of, until
from tests.support import contents, value

ID, NEXT_ID = "720575940613583001", "720575940613583002"
ODD = ["<img src=x onerror=alert(1)>", 'a "b", c\'d\\', "=1+1", "../?#&%20", "{{ 7*7 }}"]
ODD_TYPE = "</script><b>α/β"
SLOW = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b) AS slow"


@pytest.fixture(scope="module")
def odd(own_server, tmp_path_factory):
    """A synthetic connectome. The type `twin` has a cell of that name, and another."""
    with bouton.open(tmp_path_factory.mktemp("odd"), server=own_server) as opened:
        empty(opened.workspace.graph)
        names = [*ODD, NEXT_ID, "twin", "other twin"]
        types = [*[ODD_TYPE] * len(ODD), "APL", "twin", "twin", "APL"]
        opened.load(
            pd.DataFrame({"pre": names, "post": ID, "weight": range(1, len(names) + 1)}),
            pd.DataFrame({"name": [*names, ID], "type": types, "side": "left"}),
        )
        yield opened


@pytest.fixture(scope="module")
def site(odd, explore):
    return explore(odd)


def stranger(url, **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(url, **options)


@pytest.mark.parametrize("path", ["/", f"/cell?name={ID}", "/suggestions?q=7", "/static/page.js"])
def test_nothing_is_served_without_the_token(site, path):
    assert site.get(path).status_code == 200
    for token in (None, "", "é", site.token[:-1]):
        response = stranger(site.origin + path, params={"token": token})
        assert (response.status_code, ID in response.text) == (403, False)


def test_the_host_header_is_checked(site):
    port = site.origin.rpartition(":")[2]
    for host, status in (("localhost", 200), ("example.org", 403), ("127.0.0.1.example.org", 403)):
        assert stranger(site.url, headers={"Host": f"{host}:{port}"}).status_code == status


def test_the_cookie_does_not_serve_another_sites_page(site):
    cookies = stranger(site.url).cookies
    for origin, status in (("same-origin", 200), ("same-site", 403), ("cross-site", 403)):
        response = stranger(site.origin, cookies=cookies, headers={"Sec-Fetch-Site": origin})
        assert response.status_code == status


def test_nothing_is_written(site, odd, tmp_path):
    before = contents(odd, bookkeeping=True), files_of(odd.workspace.root)
    for cypher in (
        "MATCH (n) DETACH DELETE n",
        "MATCH (n) CALL (n) { SET n.x = 1 } IN TRANSACTIONS",
        "CREATE INDEX mine FOR (n:Segment) ON (n.x)",
        "CREATE USER someone SET PASSWORD 'a long password'",
    ):
        assert "This query writes" in site.get("/cypher", q=cypher).text, cypher
    out = tmp_path / "paths.csv"
    assert len(site.table("/paths", "paths", source="twin", target=ID, save="kept", out=out)) == 1
    assert (contents(odd, bookkeeping=True), files_of(odd.workspace.root)) == before
    assert not out.exists()


def test_names_stay_text(site, browse):
    page = browse.visit(site, f"/cell/network?name={ID}")
    assert set(ODD) <= set(browse.column("network", 1))
    assert page.locator("figure svg a").count() == len(ODD) + 4
    for name in ODD:
        page = browse.visit(site, f"/cell?name={ID}")
        page.get_by_role("link", name=name, exact=True).click()
        assert page.locator("h1").text_content() == f"Cell {name}"
        page.get_by_role("link", name="Paths from").click()
        page.wait_for_url("**/paths?*")
        assert page.locator("#field-source").input_value().strip('"').replace('""', '"') == name
    page = browse.visit(site, "/type?" + urlencode({"name": ODD_TYPE}))
    page.locator("#search").fill("<")
    page.wait_for_selector(".suggestions b")
    assert page.locator(".suggestions b").all_inner_texts() == [ODD_TYPE, ODD[0]]
    assert page.locator("main img, main b").count() == 0
    assert "'=1+1" in site.table("/cell", "inputs", name=ID)["partner"].tolist()


def test_ids_keep_every_digit(site, browse):
    assert [each["name"] for each in site.get("/suggestions", q=ID[:9]).json()] == [ID, NEXT_ID]
    cypher = f"UNWIND [{ID}, null, {NEXT_ID}] AS n RETURN n, [n] AS list"
    browse.visit(site, "/cypher?" + urlencode({"q": cypher, "rows.sort": "-n"}))
    assert browse.column("rows", 1) == [f"{NEXT_ID} APL, left", f"{ID} APL, left", ""]
    assert (
        site.get("/cypher", q=cypher, download="rows.csv").text.split()[1]
        == f'{ID},[""{ID}""]'.replace(",[", ',"[') + '"'
    )


def test_the_columns_of_ones_own_query_are_taken_as_they_are(site, browse):
    columns = {"cells": "[]", "weights": "[]", "signs": "[]", "share": "45", "sign": "1"}
    columns |= {"excitatory": "2", "inhibitory": "3", "unsigned": "4"}
    cypher = "RETURN " + ", ".join(f"{value} AS {name}" for name, value in columns.items())
    page = browse.visit(site, "/cypher?" + urlencode({"q": cypher}))
    assert page.locator("td").all_text_contents()[3:] == ["45", "+excitatory", "2", "3", "4"]


def test_a_type_with_the_name_of_a_cell_stands_for_all_its_cells(site):
    assert site.table("/type", "outputs", name="twin")["weight"].tolist() == [7 + 8]
    assert "source=%22other+twin%22+twin" in site.get("/type", name="twin").text


def test_a_slow_query_is_ended_in_neo4j(odd, explore):
    assert "ran past its time limit" in explore(odd, timeout=1).get("/cypher", q=SLOW).text
    running = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery = $slow RETURN count(*)"
    until(lambda: value(odd, running, slow=SLOW) == 0, 10)


def test_a_slow_analysis_is_ended_with_its_process(odd, explore):
    before = set(psutil.Process().children())
    page = explore(odd, timeout=0.01).get("/stimulate", source="twin", seconds=1000)
    assert "was cancelled" in page.text
    started = set(psutil.Process().children()) - before
    assert not [each for each in started if "spawn_main" in " ".join(each.cmdline())]


def test_the_command_carries_on_through_a_refresh_and_a_restart(managed, tmp_path):
    (edges := tmp_path / "edges.csv").write_text("pre,post,weight\na,b,3\n")
    managed.load(edges)
    command = [sys.executable, "-m", "bouton", "-C", managed.workspace.root, "explore"]
    with subprocess.Popen([*command, "--no-open", "--json"], stdout=subprocess.PIPE) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            sockets = psutil.Process(process.pid).net_connections()
            assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]

            def seen():
                inputs = stranger(url.replace("/?", "/cell?name=b&download=inputs.csv&")).text
                names = stranger(url.replace("/?", "/suggestions?q=*&")).json()
                return inputs.split()[1].split(",")[5], len(names)

            assert seen() == ("3", 2)
            edges.write_text("pre,post,weight\na,b,4\na,c,1\n")
            assert "the file changed" in stranger(url).text
            managed.refresh()
            assert seen() == ("4", 3)
            managed.stop()
            managed.query("MATCH ({name: 'a'})-[c]->({name: 'b'}) SET c.weight = 5", write=True)
            assert seen() == ("5", 3)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 128 + signal.SIGINT


def test_after_an_edit_a_quick_status_vouches_for_nothing(odd, site):
    odd.strengths()
    assert [each["state"] for each in odd.status(check=False).analyses] == ["current"]
    odd.workspace.graph.ask(
        "MATCH ({name: 'twin'})-[c:ConnectsTo]->() SET c.weight = 70", {}, write=True
    )
    assert [each["state"] for each in odd.status(check=False).analyses] == ["unchecked"]
    assert "its inputs changed" in site.get("/").text
    assert site.get("/type/strengths", name="twin").text.count("The graph was edited") == 1
    odd.query("MATCH ({name: 'twin'})-[c:ConnectsTo]->() SET c.weight = 7", write=True)
