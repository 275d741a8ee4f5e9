import io
from contextlib import ExitStack
from types import SimpleNamespace

import pandas as pd
import pytest
import requests

from bouton.explorer.serving import Explorer
from bouton.graph.address import Address


class Visitor:
    """A program that has been given the explorer's token."""

    def __init__(self, explorer):
        self.url, self.origin = explorer.url, explorer.url.partition("/?")[0]
        self.session = requests.Session()
        self.session.trust_env = False
        self.token = self.url.partition("token=")[2]

    def get(self, path, /, **values):
        return self.session.get(self.origin + path, params=values | {"token": self.token})

    def table(self, path, key, /, **values):
        response = self.get(path, **values, download=f"{key}.csv")
        assert response.status_code == 200, response.text
        texts = dict.fromkeys(["partner", "name", "pre", "post"], str)
        return pd.read_csv(io.StringIO(response.text), dtype=texts)


@pytest.fixture(scope="module")
def own_server(neo4j_address):
    """The tests' Neo4j, as a user would name a server of their own."""
    return Address(neo4j_address.uri, neo4j_address.username, neo4j_address.password)


@pytest.fixture(scope="module")
def explore():
    """Start an explorer on a connectome, until the module ends, and give a `Visitor`."""
    with ExitStack() as stack:

        def start(connectome, **options):
            workspace = connectome.workspace
            explorer = Explorer(workspace.root, workspace.external_server, **options)
            return Visitor(stack.enter_context(explorer))

        yield start


@pytest.fixture
def browse(tab):
    """Open an explorer's page in Chromium, which must ask no other host and meet no fault."""

    def drawn():
        tab.page.wait_for_load_state()
        tab.page.wait_for_selector("[aria-busy=true]", state="detached")

    def visit(visitor, path):
        tab.page.goto(f"{visitor.origin}{path}{'&' if '?' in path else '?'}token={visitor.token}")
        drawn()
        return tab.page

    def column(table, number):
        return tab.page.locator(f"#{table} td:nth-child({number})").all_inner_texts()

    yield SimpleNamespace(visit=visit, drawn=drawn, column=column)
    assert (tab.errors, tab.outside) == ([], [])
