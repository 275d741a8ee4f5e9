"""Time and peak memory of recovering 300 and 1,000 simulated neurons, each in a fresh process."""

import multiprocessing
import pickle
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.measure import report, seconds
from bouton.analytics.recovery import Method, Protocol, Recording, error, recover, simulate

PEER_TARGETS = 10


def prepare(size: int, file: Path) -> None:
    simulation = simulate(size, seed=3000)
    file.write_bytes(pickle.dumps((simulation.recordings, simulation.weights), protocol=5))


def measure(file: Path, method: str) -> tuple[float, float, float, float]:
    """Seconds, peak gigabytes with the traces, the error, and the all-zero matrix's."""
    recover(simulate(5, Protocol(recordings=5, steps=50)).recordings)
    with file.open("rb") as stored:
        recordings, truth = pickle.load(stored)
    results = []
    took = seconds(lambda: results.append(recover(recordings, Method(method=method))))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    return took, gigabytes, error(results[0].weights, truth), error(0 * truth, truth)


def lasso(file: Path) -> float:
    """Seconds for the usual tool, a cross-validated lasso a neuron, scaled up from a few."""
    from sklearn.linear_model import LassoCV

    recordings: list[Recording] = pickle.loads(file.read_bytes())[0]
    names = sorted({name for each in recordings for name in each.neurons})
    filled = np.zeros((len(recordings), len(recordings[0].traces), len(names)))
    for frames, each in zip(filled, recordings, strict=True):
        frames[:, np.searchsorted(names, each.neurons)] = each.traces - each.traces.mean(axis=0)

    def fit() -> None:
        for target in range(PEER_TARGETS):
            saw = filled[[names[target] in each.neurons for each in recordings]]
            before, after = np.tanh(saw[:, :-1]).reshape(-1, len(names)), saw[:, 1:, target].ravel()
            LassoCV(alphas=8, positive=True).fit(before, after)

    return seconds(fit) * len(names) / PEER_TARGETS


def main() -> None:
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as fresh,
    ):
        file = Path(folder) / "simulation.pickle"
        for size, methods in ((300, ("auto", "paper")), (1000, ("auto",))):
            fresh.submit(prepare, size, file).result()
            for method in methods:
                took, gigabytes, ours, zero = fresh.submit(measure, file, method).result()
                case = (
                    f"Recover ({method}) {size:,} simulated neurons, 50 recordings of 1,000 steps: "
                    f"{gigabytes:.2f} GB, error {ours:.4f} against all-zero's {zero:.4f}"
                )
                if (size, method) == (300, "auto"):
                    peer = f"scikit-learn LassoCV, timed on {PEER_TARGETS} neurons"
                    report(case, took, peer, fresh.submit(lasso, file).result(), "10 s and 1 GB")
                else:
                    report(case, took)


if __name__ == "__main__":
    main()
