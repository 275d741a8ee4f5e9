from types import SimpleNamespace

import pandas as pd

from bouton.report.paths import figures


def test_a_connection_that_skips_a_layer_passes_through_no_cell():
    steps = pd.DataFrame({"weight": [9, 5, 4], "share": 0.1, "sign": [-1, 1, 1]})
    cells = pd.DataFrame({"name": ["a", "b", "c"]})
    result = SimpleNamespace(routes=[[0, 2], [0, 1, 2]], cells=cells, steps=steps)
    lines, dots = (layer.data for layer in figures(result)["diagram"].layer[:2])
    direct = lines[(lines["pre"] == "a") & (lines["post"] == "c")]
    assert direct[["x", "x2", "synapses", "sign"]].to_numpy().tolist() == [
        [0, 1, 9, "inhibitory"],
        [1, 2, 9, "inhibitory"],
    ]
    assert dots["cell"].sort_values().tolist() == ["a", "b", "c"]
    assert direct["y2"].iloc[0] != dots.set_index("cell")["y"]["b"]
    assert lines["synapses"].tolist() == [9, 9, 5, 4]
