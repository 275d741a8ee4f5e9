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
def analyse():
    """Run the analysis on connections whose ends are names."""
    from bouton.analytics.strengths import Settings, partner_strengths

    def run(cells, edges, **options):
        rows = pd.Index(cells.name).get_indexer
        return partner_strengths(
            cells, rows(edges.pre), rows(edges.post), edges.weight, Settings(**options)
        )

    return run
