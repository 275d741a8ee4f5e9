"""Files, tables, arrays and graphs into tidy tables. Knows formats, and nothing of Neo4j."""

from pathlib import Path
from typing import Any

from bouton.loaders.tidy import Options, Reading

__all__ = ["Options", "Reading", "read"]


def read(source: Any, options: Options, into: Path) -> Reading:
    """Write the tidy tables of `source` as `into/<kind>.parquet`."""
    import pandas as pd

    path = Path(source)
    frame = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    frame = frame.rename(columns={"nt": "transmitter", "synapses": "weight"})
    kind: Any
    if "pre" in frame:
        kind = "connections"
    elif "sign" in frame:
        kind = "rules"
    elif "transmitter" in frame or "receptor" in frame:
        kind = "receptors" if "receptor" in frame else "transmitters"
        frame = frame.rename(columns={"neuron": "cell"}).assign(level=1.0)
    else:
        kind = "neurons"
        if "name" not in frame:
            frame = frame.rename(columns={"neuron": "name"}).assign(neuron=True)
    into.mkdir(parents=True, exist_ok=True)
    frame.to_parquet(into / f"{kind}.parquet", index=False)
    return Reading(kind, {kind: into / f"{kind}.parquet"}, species="worm")
