"""Timing and reporting, shared by every benchmark."""

import os
import time
from collections.abc import Callable
from pathlib import Path

DATA = Path(os.environ.get("BOUTON_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
FLYWIRE = [DATA / f"fly/flywire783_{part}.parquet" for part in ("same_side_edges", "neurons")]
WORK = Path(__file__).parent / "work"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least wall-clock time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(case: str, ours: float, peer: str = "", theirs: float = 0, target: str = "") -> None:
    """Print one row of docs/performance.md: the case, our time, the peer's, and their ratio."""
    beside = f"{peer}: {theirs:.3g} s | {theirs / ours:.3g}×" if peer else " | "
    print(f"| {case} | {ours:.3g} s | {beside} | {target} |", flush=True)
