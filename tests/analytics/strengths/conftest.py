import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def real(data):
    """The four real networks of expected_cutoffs.csv, as (cells, connections) with named ends."""
    fly = data / "fly"

    def network(edges, typed):
        edges = edges.set_axis(["pre", "post", "weight"], axis=1)
        names = np.union1d(np.union1d(edges.pre, edges.post), typed.index)
        cells = typed.reindex(names).rename_axis("name").reset_index()
        return cells.assign(neuron=cells.name.isin(typed.index)), edges

    def types_of(table, name, kind):
        return table.groupby(name)[kind].first().to_frame("type")

    lc = pd.read_parquet(fly / "hemibrain_lc_outputs.parquet")
    lobula = pd.read_parquet(fly / "hemibrain_lc_lobula_synapses.parquet").query("prepost == 0")
    larva = pd.read_parquet(fly / "larva_neurons.parquet").set_index("id")
    flywire = pd.read_parquet(fly / "flywire783_neurons.parquet").set_index("root_id")
    lobe = pd.read_parquet(fly / "flywire783_antennal_lobe_edges.parquet")
    return {
        "hb_lc": network(lc.iloc[:, :3], types_of(lc, "bodyId_pre", "type_pre")),
        "hb_lobula": network(
            lobula[["bodyid", "partner"]].assign(weight=1), types_of(lobula, "bodyid", "type")
        ),
        "larva": network(
            pd.read_parquet(fly / "larva_edges.parquet"),
            larva[["celltype", "side"]].rename(columns={"celltype": "type"}),
        ),
        "fw_al": network(
            lobe.drop(columns="neuropil"),
            flywire[["primary_type", "side"]].rename(columns={"primary_type": "type"}),
        ),
    }


@pytest.fixture(scope="session")
def synthetic():
    """Types on two sides and fragments, with 18-digit ids and weights from a power law."""
    random, size = np.random.default_rng(0), 3000
    types = ["KC", "LHN", "MBON", "PN", "LN"]
    cells = pd.DataFrame(
        {
            "name": 720575940600000000 + np.arange(size),
            "type": random.choice([*types, None], size, p=[0.02] * 5 + [0.9]),
            "side": random.choice(["left", "right"], size),
        }
    )
    cells["neuron"] = cells.type.notna() | (random.random(size) < 0.7)
    pre, post = (
        random.choice(cells.name[cells.type.notna()], 20_000),
        random.choice(cells.name, 20_000),
    )
    edges = pd.DataFrame({"pre": pre, "post": post, "weight": random.zipf(2, 20_000)})
    return cells, edges.drop_duplicates(["pre", "post"])


@pytest.fixture(scope="session")
def analyse():
    """Run the analysis on connections whose ends are names."""
    from bouton.analytics.strengths import Settings, partner_strengths

    def run(cells, edges, **options):
        rows = pd.Index(cells.name).get_indexer
        return partner_strengths(
            cells, rows(edges.pre), rows(edges.post), edges.weight, Settings(**options)
        )

    return run
