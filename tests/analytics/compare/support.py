"""Connectomes for comparisons, made from tables."""

import numpy as np
import pandas as pd

from bouton.analytics.compare import Reconstruction
from bouton.subgraph import Subgraph

AGES = (50, 0, 5, 8, 16, 23, 27, 50)
WORMS = (8, 1, 2, 3, 4, 5, 6, 7)


def made(label, edges, cells=None, species=None):
    """The first three columns of `edges` are pre, post and weight."""
    edges = edges.iloc[:, :3].set_axis(["pre", "post", "weight"], axis=1)
    edges = edges[edges["weight"] > 0]
    ends, used = pd.factorize(pd.concat([edges["pre"], edges["post"]]))
    used = used.astype(str)
    names = used.union(pd.Index(cells["name"])) if cells is not None else used.sort_values()
    table = pd.DataFrame({"name": names})
    if cells is not None:
        table = table.merge(cells, how="left").assign(neuron=names.isin(cells["name"]))
    pre, post = names.get_indexer(used)[ends].astype(np.int32).reshape(2, -1)
    order = np.lexsort((post, pre))
    weight = edges["weight"].to_numpy()[order]
    return Reconstruction(label, Subgraph(table, pre[order], post[order], weight), None, species)


def witvliet_edges(data, number):
    rows = pd.read_excel(data / f"worm/witvliet/witvliet_{number}.xlsx", engine="calamine")
    chemical = rows[rows["type"] == "chemical"]
    return chemical.groupby(["pre", "post"], as_index=False)["synapses"].sum()


def witvliet_labels(data):
    """The authors' classes, but for the connections of cells that join the brain late."""
    labels = pd.read_csv(data / "worm/witvliet/connection_classifications.csv")
    words = labels["classification"].str.extract("(stable|variable|strengthened|weakened)")[0]
    return labels.assign(published=words).dropna()


def flywire(data):
    cells = pd.read_parquet(data / "fly/flywire783_neurons.parquet")
    cells = cells.assign(name=cells["root_id"].astype(str), type=cells["primary_type"])
    edges = pd.read_parquet(data / "fly/flywire783_same_side_edges.parquet")
    return made("flywire", edges, cells[["name", "type", "side", "additional_type(s)"]], "fly")


def hemibrain(data):
    cells = pd.read_parquet(data / "fly/hemibrain_neurons.parquet")
    cells = cells.assign(name=cells["bodyId"].astype(str))[["name", "type", "side", "post"]]
    edges = pd.read_csv(data / "fly/hemibrain_partial_edges.csv.gz")
    return made("hemibrain", edges, cells, "fly")
