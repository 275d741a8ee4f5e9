"""Simulate recordings of a random network, or of the loaded wiring.

The file holds the true weights too. `bouton load` marks it as simulated.

Example: bouton simulate trial.npz --neurons 30 --noise 0.3
"""

import io
from pathlib import Path
from typing import Annotated

import numpy as np
from cyclopts import Parameter

from bouton.analytics.recovery import Protocol, simulate, synaptic_weights
from bouton.cli._common import Flag, Json, connectome, show
from bouton.errors import InputError, RefusedError
from bouton.files import ORDINARY, write_atomically
from bouton.progress import log
from bouton.selector import Selector


def command(
    file: Path = Path("simulated.npz"),
    *,
    neurons: int | None = None,
    wiring: Flag = False,
    signed: Flag = False,
    seed: int = 0,
    protocol: Annotated[Protocol | None, Parameter(name="*")] = None,
    selector: Annotated[Selector | None, Parameter(name="*", consume_multiple=True)] = None,
    replace: Flag = False,
    json: Json = False,
) -> None:
    """
    Parameters
    ----------
    file
        The .npz file to write.
    neurons
        The size of the random network: 30 unless given.
    wiring
        Simulate the loaded connections, or a selection of them, instead of a random network.
    signed
        Give a random network both signs, or the loaded wiring the signs that it has.
    seed
        The same seed gives the same file.
    replace
        Write over the file if it exists.
    """
    if file.suffix != ".npz":
        raise InputError(f"The file's name must end in .npz, and {file} does not.")
    if file.exists() and not replace:
        raise RefusedError(f"{file} exists. Name another file, or add --replace.")
    if not wiring and selector is None:
        size = 30 if neurons is None else neurons
        simulation = simulate(size, protocol, signed=signed, seed=seed)
    elif neurons is None:
        with connectome() as opened:
            part = opened.subgraph(properties=("sign",), **vars(selector or Selector()))
        weights = synaptic_weights(part.matrix, part.properties["sign"] if signed else None)
        simulation = simulate(weights, protocol, names=part.names, seed=seed)
    else:
        raise InputError("--neurons is the size of a random network, not of the loaded wiring.")

    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **simulation.arrays())
    write_atomically(file, content.getvalue(), mode=ORDINARY)
    show(simulation, json)
    log.info("Wrote %s. Load it with `bouton load`, then run `bouton recover`.", file)
