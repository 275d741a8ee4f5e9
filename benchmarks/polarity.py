"""Polarity on arrays: the real worm, and synthetic signs on a synthetic whole fly brain."""

import resource

import numpy as np

from benchmarks.measure import report, seconds
from benchmarks.synthetic import connectome
from bouton.analytics.polarity import (
    Evidence,
    Expression,
    Model,
    Options,
    Predictions,
    Wiring,
    connectome_model,
    infer,
    sl3,
    spa,
)
from bouton.analytics.polarity.known import KnownSigns
from bouton.analytics.polarity.products import float_matrix
from bouton.loaders.vocabulary.transmitters import canonical
from tests.analytics.polarity.support import worm_evidence

ALPHA = 31.92
SAMPLE = 200  # presynaptic cells on which a slow baseline is timed


def kronecker_scm(wiring: Wiring, expression: Expression, signs: np.ndarray) -> np.ndarray:
    design = np.kron(expression.releases, expression.expresses)
    rows = design[wiring.pre * wiring.size + wiring.post]
    known = rows[signs != 0]
    system = known.T @ known + ALPHA * np.eye(design.shape[1])
    return rows @ np.linalg.solve(system, known.T @ signs[signs != 0])


def on_the_worm() -> None:
    evidence = worm_evidence()
    known = KnownSigns.of(evidence)
    wiring, expression, known = known.wiring, known.expression, known.signs
    scm = Model("scm", expression, ALPHA)
    assert np.allclose(scm(wiring, known), kronecker_scm(wiring, expression, known))
    ours = seconds(lambda: scm(wiring, known), 50)
    theirs = seconds(lambda: kronecker_scm(wiring, expression, known), 10)
    report("Worm: SCM, fit and scores", ours, "Kronecker matrix", theirs, "10×")
    for method in "scm", "logistic", "ensemble":
        cascade = seconds(lambda method=method: infer(evidence, Options(method=method)), 2)
        report(f"Worm: whole cascade with {method}", cascade)


def on_a_fly() -> None:
    """FlyWire's transmitters, with each cell given the receptors of a random worm neuron."""
    neurons, pre, post, weight = connectome(15_000_000)
    wiring = Wiring(len(neurons), pre, post, weight)
    names = neurons["root_id"].astype(str).tolist()
    transmitter = neurons["nt_type"].map(canonical, na_action="ignore").to_numpy(object)
    chances = np.sort(neurons.filter(like="_avg").to_numpy(), axis=1)
    predictions = Predictions(transmitter, chances[:, -1], chances[:, -1] - chances[:, -2])
    source = KnownSigns.of(worm_evidence()).expression
    expression = Expression(
        (transmitter[:, None] == np.array(source.transmitters)).astype(float),
        np.random.default_rng(0).choice(source.expresses, len(neurons)),
        source.rules,
        source.transmitters,
        source.receptors,
    )
    evidence = Evidence(wiring, names, expression, None, predictions, "fly")
    known = KnownSigns.of(evidence).signs
    case = "Synthetic fly, 15 million connections"

    report(f"{case}: CM", seconds(lambda: connectome_model(wiring, expression)), target="3 s")
    scm = Model("scm", expression, ALPHA)
    report(f"{case}: SCM", seconds(lambda: scm(wiring, known)), target="3 s")
    report(f"{case}: SPA", seconds(lambda: spa(wiring, known)), target="3 s")
    only_transmitters = Evidence(wiring, names, predictions=predictions, species="fly")
    report(f"{case}: transmitter rule", seconds(lambda: infer(only_transmitters)), target="3 s")
    for method in "scm", "logistic":
        cascade = seconds(lambda method=method: infer(evidence, Options(method=method)))
        report(f"{case}: whole cascade with {method}", cascade)

    every = np.where(transmitter == "ACh", 1, -1).astype(np.int8)[pre]
    for signs in known, every:
        matrix = float_matrix(wiring, signs).copy()
        matrix.eliminate_zeros()
        transposed = matrix.T.tocsr()
        sample = np.random.default_rng(0).choice(wiring.size, SAMPLE, replace=False)
        theirs = seconds(lambda a=matrix, t=transposed, rows=sample: a[rows] @ t @ a)
        report(
            f"{case}: SL3 with {np.mean(signs != 0):.0%} of the signs known",
            seconds(lambda signs=signs: sl3(wiring, signs)),
            f"SciPy's sparse products, scaled up from {SAMPLE} rows",
            theirs * wiring.size / SAMPLE,
            "20 s",
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"Peak memory, with the data and the baselines: {peak:.1f} GB (target: 4 GB)")


if __name__ == "__main__":
    on_the_worm()
    on_a_fly()
