"""The balance of excitation and inhibition."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bouton.subgraph import Wiring

KINDS = ("inhibitory", "unsigned", "excitatory")  # in the order of their signs


def balance(wiring: Wiring, signs: np.ndarray) -> dict[str, dict[str, float | None]]:
    """Connections and synapses of each sign, and the excitatory share of the signed ones."""
    result = {}
    for unit, weights in ("connections", None), ("synapses", wiring.weight):
        totals = [_whole(total) for total in np.bincount(signs + 1, weights, 3)]
        signed = totals[0] + totals[2]
        share = totals[2] / signed if signed else None
        result[unit] = {**dict(zip(KINDS, totals, strict=True)), "excitatory_share": share}
    return result


def ratio(excitatory_share: float | None) -> str:
    """E:I in whole percent, such as 80:20. Signed connections that weigh nothing have none."""
    if excitatory_share is None:
        return "undefined"
    percent = round(100 * excitatory_share)
    return f"{percent}:{100 - percent}"


def cell_balance(wiring: Wiring, signs: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """The same for the inputs and for the outputs of each cell that has any."""
    tables = []
    for direction, cells in ("inputs", wiring.post), ("outputs", wiring.pre):
        table = pd.DataFrame({"name": names, "direction": direction})
        places = cells * np.int64(3) + signs + 1
        for unit, weights in ("Connections", None), ("Synapses", wiring.weight):
            totals = np.bincount(places, weights, 3 * wiring.size).reshape(-1, 3)
            for column in 2, 0, 1:
                table[KINDS[column] + unit] = totals[:, column]
            excitatory = table["excitatory" + unit]
            table[f"excitatoryShareOf{unit}"] = excitatory / (excitatory + totals[:, 0])
        tables.append(table[np.bincount(cells, minlength=wiring.size) > 0])
    return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)


def _whole(number: float) -> float:
    return int(number) if number == int(number) else float(number)
