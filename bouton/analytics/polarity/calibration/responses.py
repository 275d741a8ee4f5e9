"""The signs scored on measured responses, from which they were not inferred."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

COLUMNS = ["basis", "pairs", "agree", "accuracy", "commonerSign", "baseline", "balancedAccuracy"]


def score(inferred: pd.DataFrame, responses: pd.DataFrame, bases: Sequence[str]) -> pd.DataFrame:
    """A row for each basis, one for all the signed connections, and one for the unsigned.

    Both tables have `pre`, `post` and `sign`, and `inferred` has `signBasis`. `baseline` is the
    accuracy of always guessing the commoner response of that row. `balancedAccuracy` is the mean
    of the accuracies on positive and on negative responses, so any fixed guess gets 0.5.
    """
    pairs = inferred.astype({"pre": object, "post": object}).merge(
        responses.rename(columns={"sign": "response"}), on=["pre", "post"]
    )
    signed = pairs["sign"].notna()
    groups = {basis: pairs["signBasis"] == basis for basis in bases}
    rows = []
    for name, chosen in (groups | {"all signed": signed, "unsigned": ~signed}).items():
        response = pairs["response"][chosen].to_numpy(int)
        if not len(response):
            continue
        right = pairs["sign"][chosen].fillna(0).to_numpy(int) == response
        commoner = 1 if response.sum() >= 0 else -1
        row = {"basis": name, "pairs": len(response), "commonerSign": commoner}
        row["baseline"] = np.mean(response == commoner)
        if name != "unsigned":
            row |= {"agree": right.sum(), "accuracy": right.mean()}
            if len(set(response)) == 2:
                row["balancedAccuracy"] = (
                    right[response > 0].mean() + right[response < 0].mean()
                ) / 2
        rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"agree": "Int64"})
