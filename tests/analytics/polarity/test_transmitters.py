"""Each cell's transmitter from the best evidence: on FlyWire, and on small made-up cases."""

import numpy as np
import pandas as pd
import pytest

from bouton.analytics.polarity import Annotations, Evidence, Wiring, infer
from bouton.jobs import _evidence

FLY_SIGNS = {"acetylcholine": 1, "gaba": -1, "glutamate": -1, "histamine": -1}


@pytest.fixture(scope="module")
def flywire(data):
    """FlyWire's two hemispheres, signed from the neuron table alone: its cells and the result."""
    cells = pd.read_parquet(data / "fly/flywire783_neurons.parquet").sort_values("root_id")
    cells = cells.reset_index(drop=True)
    edges = pd.read_parquet(data / "fly/flywire783_same_side_edges.parquet")
    pre, post = (cells["root_id"].searchsorted(edges[f"{end}_root_id"]) for end in ("pre", "post"))
    order = np.lexsort((post, pre))
    wiring = Wiring(len(cells), pre[order], post[order], edges["syn_count"].to_numpy()[order])
    predicted = cells.rename(
        columns={"nt_type": "predictedNt", "nt_type_score": "predictedNtConfidence"}
    )
    chances = np.sort(cells.filter(like="_avg").to_numpy(), axis=1)
    predicted["predictedNtMargin"] = chances[:, -1] - chances[:, -2]
    evidence = Evidence(
        wiring,
        cells["root_id"].astype(str).tolist(),
        predictions=_evidence.predictions(predicted),
        species="fly",
        annotations=Annotations(types=cells["primary_type"].to_numpy(object)),
    )
    return cells, infer(evidence)


def literature_signs(data):
    """The sign of each type whose fast transmitters, at confidence 3 or more, all have one."""
    rows = pd.read_csv(data / "fly/literature_transmitters.csv", keep_default_na=False)
    rows = rows[rows["neurotransmitter_verified_confidence"] >= 3]
    found = (rows.groupby("cell_type")[list(FLY_SIGNS)].max() > 0) * pd.Series(FLY_SIGNS)
    signs = (found > 0).any(axis=1).astype(int) - (found < 0).any(axis=1)
    return signs[signs != 0]
