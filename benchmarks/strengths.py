"""Partner strengths on arrays, beside a direct loop and the powerlaw package.

With --accuracy, it prints the rates of the tests instead, as docs/strengths.md gives them.
"""

import contextlib
import io
import pickle
import resource
import subprocess
import sys
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import zeta

from benchmarks.measure import DATA, WORK, report, seconds
from bouton.analytics.strengths import Settings, fit_bend, fit_power_law, partner_strengths

PARTNERS = 2634
"""The size of a simulated sample: the partners of FlyWire's right LC10a."""


def real_vectors() -> list[np.ndarray]:
    """s_max and s_sum of each type and side of the larva, where both fits have enough data."""
    cells = pd.read_parquet(DATA / "fly/larva_neurons.parquet").set_index("id")
    edges = pd.read_parquet(DATA / "fly/larva_edges.parquet").join(cells, on="pre")
    strengths = edges.groupby(["celltype", "side", "post"])["weight"].agg(["max", "sum"])
    vectors = [
        rows[name].to_numpy() for _, rows in strengths.groupby(level=[0, 1]) for name in rows
    ]
    return [each for each in vectors if fit_bend(each).knot]


def direct_knot(strengths: np.ndarray, grid: np.ndarray) -> float:
    x = np.log10(grid)
    y = np.log10(np.maximum((strengths >= grid[:, None]).mean(axis=1), 1e-9))
    errors = [
        np.linalg.lstsq(np.column_stack([np.ones_like(x), x, np.maximum(x - knot, 0)]), y)[1][0]
        for knot in x[3:-3]
    ]
    return grid[3 + np.argmin(errors)]


def direct_fits(strengths: np.ndarray) -> tuple:
    """A loop over 200 resamples, and one over the starts with the exponent on a 0.01 grid."""
    random = np.random.default_rng(0)
    points = 3 * 10 ** (np.arange(60) / 10)
    grid = np.unique(np.round(points[points <= np.sort(strengths)[-20]]))
    knots = [direct_knot(random.choice(strengths, len(strengths)), grid) for _ in range(200)]
    exponents, fits = np.arange(1.01, 6.005, 0.01), []
    for start in np.unique(strengths[strengths >= 2]):
        tail = np.sort(strengths[strengths >= start])
        if len(tail) >= 50:
            losses = exponents * np.log(tail).mean() + np.log(zeta(exponents, start))
            exponent, values = exponents[losses.argmin()], np.unique(tail)
            model = zeta(exponent, values) / zeta(exponent, start)
            distance = abs(1 - tail.searchsorted(values) / len(tail) - model).max()
            fits.append((distance, start, exponent))
    return direct_knot(strengths, grid), np.percentile(knots, [5, 95]), min(fits)


def fits() -> None:
    import powerlaw

    vectors = real_vectors()
    assert all(direct_fits(each)[0] == fit_bend(each).knot for each in vectors[::10])

    def each(work, repeats=5):
        return seconds(lambda: [work(vector) for vector in vectors], repeats) / len(vectors)

    def package(vector):
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            return powerlaw.Fit(vector, discrete=True, verbose=0).power_law.alpha

    of = f"mean of {len(vectors)} real vectors"
    report(
        f"Bend with 200 draws and its test, and power law, {of}",
        each(lambda vector: (fit_bend(vector, draws=200), fit_power_law(vector, test=False))),
        "direct loop, with no test",
        each(direct_fits, 1),
        "50×",
    )
    report(
        f"Power law, {of}",
        each(lambda vector: fit_power_law(vector, test=False)),
        "powerlaw",
        each(package, 1),
        "20×",
    )
    report(f"Bend with the default 2,000 draws, {of}", each(fit_bend))
    report(f"Power law with its test of fit and the lognormal, {of}", each(fit_power_law, 1))


def whole_brain() -> None:
    """In a process of its own, whose peak memory is that of the arrays and the analysis."""
    from benchmarks.synthetic import connectome

    neurons, *connections = connectome(15_000_000)
    names = {"root_id": "name", "primary_type": "type", "side": "side"}
    WORK.mkdir(exist_ok=True)
    file = WORK / "strengths.pickle"
    file.write_bytes(pickle.dumps((neurons[list(names)].rename(columns=names), *connections)))
    try:
        subprocess.run([sys.executable, "-m", "benchmarks.strengths", str(file)], check=True)
    finally:
        file.unlink()


def analyse(file: str) -> None:
    cells, *connections = pd.read_pickle(file)
    took = seconds(lambda: partner_strengths(cells, *connections))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    case = f"All {cells['type'].nunique():,} types on 15 million synthetic connections, arrays"
    report(f"{case} (peak {peak:.1f} GB)", took, target="15 s, 4 GB")
    cells["selected"] = cells["type"] == "LC10a"
    tested = Settings(test_power_laws=True)
    took = seconds(lambda: partner_strengths(cells, *connections, tested))
    report("LC10a among the same connections, with every test", took)


def accuracy() -> None:
    random = np.random.default_rng(2027)
    synapses = pd.read_parquet(DATA / "fly/hemibrain_lc_lobula_synapses.parquet")
    lc9 = synapses.query("prepost == 0 and type == 'LC9'")["partner"].value_counts().to_numpy()

    def lognormal(mu, sigma, size=PARTNERS):
        return np.ceil(random.lognormal(mu, sigma, size))

    def thresholded(size):
        strengths = random.zipf(2, size)
        return strengths[strengths >= 5]

    def mixture(strong):
        return np.r_[random.zipf(2.4, PARTNERS - strong), lognormal(np.log(40), 0.8, strong)]

    samples = {
        "Power law, α 2": lambda: random.zipf(2, PARTNERS),
        "Power law, α 1.6, 300 partners": lambda: random.zipf(1.6, 300),
        "Power law, α 2.8, 30,000 partners": lambda: random.zipf(2.8, 30_000),
        "Power law, α 2, 20,000 partners thresholded at 5": lambda: thresholded(20_000),
        "Lognormal, μ 0, σ 1.5": lambda: lognormal(0, 1.5),
        "Lognormal, μ −2, σ 2.2": lambda: lognormal(-2, 2.2),
        **{f"Mixture, {n} strong partners": lambda n=n: mixture(n) for n in (30, 60, 120, 240)},
        f"LC9's s_sum in the lobula, {len(lc9):,} partners resampled": lambda: random.choice(
            lc9, len(lc9)
        ),
        "The same, a third of its partners": lambda: random.choice(lc9, len(lc9) // 3),
    }
    print("| Sample | Any bend | Flattens | Only steepens | BIC gain > 0 | Power law fails |")
    for name, sample in samples.items():
        vectors = [sample() for _ in range(2000)]
        bends = [fit for fit in map(fit_bend, vectors) if fit.bend]
        kinds = Counter(fit.bend.split()[0] for fit in bends)
        laws = [fit_power_law(vector, seed=seed) for seed, vector in enumerate(vectors[:300])]
        rates = [
            1 - kinds["none"] / len(bends),
            kinds["flattening"] / len(bends),
            kinds["steepening"] / len(bends),
            np.mean([fit.bic_gain > 0 for fit in bends]),
            np.mean([law.verdict != "plausible" for law in laws if law.verdict]),
        ]
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    if "--accuracy" in sys.argv:
        accuracy()
    elif sys.argv[1:]:
        analyse(sys.argv[1])
    else:
        fits()
        whole_brain()
