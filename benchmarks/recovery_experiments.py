"""The paper's experiments on simulated circuits, as Markdown tables of medians over seeds.

python -m benchmarks.recovery_experiments [EXPERIMENT...] [--seeds N] [--first-seed S]
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import DATA
from bouton.analytics.recovery import (
    Method,
    Protocol,
    Recording,
    error,
    oracle,
    recover,
    simulate,
)
from bouton.subgraph import Subgraph

Case = dict[str, Any]

EXPERIMENTS: dict[str, list[Case]] = {
    "size": [{"neurons": size} for size in (12, 30, 100, 300)] + [{"signed": True}],
    "length": [{"steps": steps} for steps in (100, 300, 3000)]
    + [{"recordings": count} for count in (5, 10, 20)],
    "measured": [{"measured": share} for share in (0.2, 0.33, 0.5, 1.0)],
    "stimulation": [
        {"stimulation": strength, "measured": share}
        for share in (0.33, 0.66, 1.0)
        for strength in (0, 0.1, 1, 10, 100)
    ],
    "nonlinearity": [{"activation": name} for name in ("identity", "relu", "sigmoid")],
    "noise": [{"noise": noise} for noise in (0.1, 0.3, 0.5, 1.0)]
    + [{"noise": 0.1, "process_noise": 0.5}]
    + [
        {"blur": blur, "noise": noise}
        for blur, noise in ((0.8, 0), (0.8, 0.1), (0.8, 0.3), (0.6, 0.2), (0.9, 0.05))
    ],
    "oracle": [
        {"neurons": size, "stimulation": strength}
        for size in (12, 30)
        for strength in (0, 0.1, 0.3, 1)
    ],
    "variants": [{}, {"recordings": 10}, {"noise": 0.5}],
}

VARIANTS = {
    "Paper, raw": Method(method="paper", granger=False, signed=True),
    "Granger only": Method(method="paper", signed=True),
    "Ridge 0.1": Method(method="paper", ridge=0.1),
    "Generators × 0.5": Method(method="paper", generator_weight=0.5),
    "Soft prior": Method(prior="soft"),
    "Mask": Method(prior="mask"),
}


def run(experiment: str, case: Case, seed: int) -> dict[str, float]:
    options = dict(case)
    size, signed = options.pop("neurons", 30), options.pop("signed", False)
    simulation = simulate(size, Protocol(**options), signed=signed, seed=seed)
    truth = simulation.weights
    anatomy = Subgraph.from_matrix(truth.T, simulation.names)

    def fit(method: Method) -> tuple[np.ndarray, bool]:
        result = recover(simulation.recordings, method, anatomy)
        weights, seen = np.zeros_like(truth), np.isin(simulation.names, result.names)
        weights[np.ix_(seen, seen)] = np.nan_to_num(result.weights)
        return weights, result.withheld

    paper, _ = fit(Method(method="paper", signed=signed))
    ours, withheld = fit(Method(signed=signed))
    row = {"All-zero": error(0 * truth, truth), "Paper": error(paper, truth)}
    row["bouton"] = error(ours, truth)
    if experiment == "oracle":
        weights, condition = oracle(simulation)
        return row | {"Oracle": error(weights, truth), "Its condition number": condition}
    if experiment == "variants":
        return row | {name: error(fit(each)[0], truth) for name, each in VARIANTS.items()}
    for name, weights in (("paper", paper), ("bouton", ours)):
        hits = np.count_nonzero(weights * truth)
        row[f"Precision, {name}"] = hits / max(1, np.count_nonzero(weights))
        row[f"Recall, {name}"] = hits / np.count_nonzero(truth)
    return row | {"Withheld": withheld}


def table(experiment: str, seeds: range) -> Iterator[dict[str, str]]:
    for case in EXPERIMENTS[experiment]:
        runs = pd.DataFrame([run(experiment, case, seed) for seed in seeds])
        name = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in case.items())
        row = {key: _figure(key, runs[key]) for key in runs}
        yield {"Case": name or "default", **row}


def _figure(key: str, values: pd.Series) -> str:
    if key == "Withheld":
        return f"{values.sum()} of {len(values)}"
    digits = 2 if key.startswith(("Precision", "Recall")) else 0 if "condition" in key else 4
    return f"{values.median():,.{digits}f}"


def reference() -> Iterator[dict[str, str]]:
    """The stored simulations, whose errors were computed independently."""
    folder = DATA / "recordings"
    for case in pd.read_csv(folder / "expected_errors.csv").itertuples():
        with np.load(folder / f"{case.case}.npz") as stored:
            truth, pairs = stored["W"], zip(stored["observed"], stored["Y"], strict=True)
        recordings = [
            Recording(str(index), [f"{neuron:03}" for neuron in seen], traces)
            for index, (seen, traces) in enumerate(pairs)
        ]
        signed = bool((truth < 0).any())
        figures = {
            "All-zero": error(0 * truth, truth),
            "Paper, expected": case.paper,
            "Paper": error(
                recover(recordings, Method(method="paper", signed=signed)).weights, truth
            ),
            "To reach": case.reached,
            "bouton": error(recover(recordings, Method(signed=signed)).weights, truth),
        }
        yield {"Case": case.case} | {key: f"{value:.4f}" for key, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", help=", ".join([*EXPERIMENTS, "reference"]))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=2000)
    arguments = parser.parse_args()
    if unknown := set(arguments.experiments) - {*EXPERIMENTS, "reference"}:
        parser.error(f"there is no experiment named {min(unknown)}")
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    for experiment in arguments.experiments or EXPERIMENTS:
        print(f"\n### {experiment.capitalize()}\n")
        rows = reference() if experiment == "reference" else table(experiment, seeds)
        for index, row in enumerate(rows):
            if not index:
                print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
            print(f"| {' | '.join(row.values())} |", flush=True)


if __name__ == "__main__":
    main()
