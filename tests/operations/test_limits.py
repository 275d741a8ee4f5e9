"""A disk that fills up, and a small server behind a routing address."""

import numpy as np
import pandas as pd
import pytest

import bouton
from bouton.server.process import Server
from tests.operations.child import THOROUGH, Child
from tests.support import contents, value


def test_bouton_finds_its_disk_full(releases):
    """A limit on the size of files fails a write as a full disk does, at ever later steps."""
    connectome, codes = releases.connectome, []
    config = connectome.workspace.config.read_text()
    for largest in range(400, 9000, 300) if THOROUGH else (400, 1200, 2600):
        releases.next()
        for file in connectome.workspace.state.glob("readings/*"):
            file.unlink()
        with Child(connectome, "refresh", largest=largest) as child:
            codes.append(child.wait())
            assert codes[-1] == 0 or "too large" in child.output, child.output
            assert "Traceback" not in child.output, child.output
        assert connectome.workspace.config.read_text() == config
        releases.check_mended()
    assert codes[0] == 1

    before, file = contents(connectome), connectome.backup()
    for command in (["backup"], ["restore", file, "--force"]):
        with Child(connectome, "db", *command, largest=2000) as child:
            assert child.wait() == 1 and "too large" in child.output, child.output
            assert "Traceback" not in child.output, child.output
    assert list(file.parent.iterdir()) == [file]
    assert contents(connectome) == before


def test_a_small_server_at_a_routing_address(tmp_path, monkeypatch):
    server = Server(tmp_path / "neo4j")
    (server.home / "conf").mkdir(parents=True)
    (server.home / "conf/local.conf").write_text("dbms.memory.transaction.total.max=32m\n")
    size, cells = (600_000, 6000) if THOROUGH else (120_000, 1200)
    pre, post = np.divmod(np.random.default_rng(0).choice(cells**2, size, replace=False), cells)
    edges = pd.DataFrame({"pre": pre, "post": post, "weight": 1 + pre % 7})
    neurons = pd.DataFrame({"name": np.arange(cells)})
    neurons["predictedNt"] = np.where(neurons.name % 3, "acetylcholine", "gaba")
    try:
        server.start()
        monkeypatch.setenv("NEO4J_URI", server.access.uri.replace("bolt", "neo4j"))
        monkeypatch.setenv("NEO4J_PASSWORD", server.access.password)
        with bouton.open(tmp_path / "workspace") as connectome:
            edges.to_csv(file := tmp_path / "edges.csv", index=False)
            connectome.load(file, neurons, species="fly")
            with pytest.raises(bouton.ServerError, match="memory"):
                connectome.workspace.graph.ask("MATCH ()-[c]->() DELETE c", {}, write=True)
            connectome.polarity(method="transmitter")
            edges = edges[edges.pre != 5].assign(weight=lambda e: e.weight + (e.post % 10 == 0))
            edges.to_csv(file, index=False)
            connectome.refresh()
            totals = "MATCH ()-[c:ConnectsTo]->() RETURN [sum(c.weight), sum(c.sign)]"
            signs = np.where(edges.pre % 3, 1, -1)
            assert value(connectome, totals) == [edges.weight.sum(), signs.sum()]
            connectome.restore(connectome.backup(), force=True) if THOROUGH else connectome.backup()
            assert value(connectome, totals) == [edges.weight.sum(), signs.sum()]
    finally:
        server.discard()
