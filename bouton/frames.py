"""What pandas 2 and pandas 3 do differently."""

from typing import Any

import numpy as np
import pandas as pd


def as_text(values: Any) -> pd.Series:
    """Values as text, in which a missing one stays missing. pandas 2 would make it "nan".

    Examples
    --------
    >>> as_text(["AVA", None, 7]).tolist()
    ['AVA', nan, '7']
    """
    values = pd.Series(values)
    text = values.astype("str")
    text[values.isna().to_numpy()] = np.nan
    return text
