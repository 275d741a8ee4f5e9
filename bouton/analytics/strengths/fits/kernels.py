"""The compiled parts of the fits. Import this only to fit: numba takes a while to load.

A histogram comes as `values`, distinct and rising, and `tails`, the partners at or above each
value followed by a 0. Both hold floats, so that each kernel is compiled once.
"""

import math

import numpy as np

from bouton.analytics.compiled import kernel

LEAST_TAIL = 50
"""The fewest partners to which a power law is fitted."""

# B(2j) / (2j)!, for the Euler–Maclaurin formula.
BERNOULLI = (1 / 12, -1 / 720, 1 / 30240, -1 / 1209600, 1 / 47900160, -691 / 1307674368000)


@kernel
def zeta(exponent: float, start: float) -> tuple[float, float, float]:
    """Σ (s/start)^−exponent over s = start, start + 1, …, and the mean and variance of ln(s/start).

    The sum is the Hurwitz zeta function times start^exponent, which cannot underflow.
    """
    total = first = second = log = 0.0
    value, term = start, 1.0
    while value < exponent + 8 and term > 1e-30:
        total += term
        first += term * log
        second += term * log * log
        value += 1
        log = math.log(value / start)
        term = math.exp(-exponent * log)
    if term > 1e-30:
        rest, slope, curve = _remainder(exponent, value)
        total += term * rest
        first += term * (log * rest - slope)
        second += term * (log * log * rest - 2 * log * slope + curve)
    mean = first / total
    return total, mean, second / total - mean * mean


@kernel
def _remainder(exponent: float, start: float) -> tuple[float, float, float]:
    """Σ (s/start)^−exponent by Euler–Maclaurin, and its two derivatives in the exponent."""
    inverse, step = 1 / (exponent - 1), 1 / start
    rest, slope, curve = start * inverse + 0.5, -start * inverse**2, 2 * start * inverse**3
    # The rising factorial of the exponent over a power of the start, and its derivatives.
    rising, rising_slope, rising_curve = exponent * step, step, 0.0
    factor = exponent
    for coefficient in BERNOULLI:
        rest += coefficient * rising
        slope += coefficient * rising_slope
        curve += coefficient * rising_curve
        for _ in range(2):
            factor += 1
            rising_curve = (rising_curve * factor + 2 * rising_slope) * step
            rising_slope = (rising_slope * factor + rising) * step
            rising *= factor * step
    return rest, slope, curve


@kernel
def _likeliest_exponent(start: float, mean_log: float) -> float:
    """The exponent at which ln(s/start) has this mean, by Newton's method on its logarithm."""
    exponent = 1 + 1 / (mean_log + math.log(start / (start - 0.5)))
    for _ in range(100):
        _, mean, variance = zeta(exponent, start)
        step = math.log(mean / mean_log) * mean / variance
        exponent = max(exponent + step, (1 + exponent) / 2)
        if abs(step) < 1e-6 * (exponent - 1):  # The next step would be this one squared.
            break
    return exponent


@kernel
def _distance(
    values: np.ndarray, tails: np.ndarray, first: int, exponent: float, bound: float
) -> float:
    """The Kolmogorov–Smirnov distance from `values[first]` on, or any number past `bound`.

    The observed CCDF is flat from one value + 1 to the next value while the model's falls, so
    the greatest gap lies at one of those two.
    """
    start = values[first]
    total = zeta(exponent, start)[0]
    distance, model = 0.0, 1.0
    for index in range(first, len(values)):
        mass = math.exp(-exponent * math.log(values[index] / start)) / total
        if index > first and values[index] > values[index - 1] + 1:
            model = mass * zeta(exponent, values[index])[0]
        distance = max(distance, abs(model - tails[index] / tails[first]))
        model -= mass
        distance = max(distance, abs(model - tails[index + 1] / tails[first]))
        if distance > bound:
            break
    return distance


@kernel
def closest_power_law(
    values: np.ndarray, tails: np.ndarray, least: float, most: float, good_enough: float
) -> tuple[int, float, float]:
    """The index of the best start from `least` to `most`, its exponent and its distance.

    With a finite `good_enough`, any start that comes closer than it will do. The index is −1 if
    there is none. The largest value is no start: its exponent would be infinite.
    """
    logs = np.zeros(len(values) + 1)
    for index in range(len(values) - 1, -1, -1):
        logs[index] = logs[index + 1] + (tails[index] - tails[index + 1]) * math.log(values[index])
    best, best_exponent, best_distance = -1, math.nan, good_enough
    for index in range(len(values) - 1):
        start = values[index]
        if tails[index] < LEAST_TAIL or start > most:
            break
        if start >= least:
            exponent = _likeliest_exponent(start, logs[index] / tails[index] - math.log(start))
            distance = _distance(values, tails, index, exponent, best_distance)
            if distance < best_distance:
                best, best_exponent, best_distance = index, exponent, distance
                if good_enough < math.inf:
                    break
    return best, best_exponent, best_distance


@kernel
def fit_worse(
    listed: np.ndarray, counts: np.ndarray, beyond: np.ndarray, least: float, distance: float
) -> bool:
    """Whether no power law comes closer than `distance` to a sample.

    The sample has `counts` of the `listed` values, and then the sorted values of `beyond`.
    """
    values = np.empty(len(listed) + len(beyond))
    tails = np.zeros(len(values) + 1)
    at = len(values)
    for index in range(len(values) - 1, -1, -1):
        if index < len(listed):
            value, count = listed[index], counts[index]
        else:
            value, count = beyond[index - len(listed)], 1
        if count and (at == len(values) or values[at] > value):
            at -= 1
            values[at], tails[at] = value, tails[at + 1]
        tails[at] += count
    return closest_power_law(values[at:], tails[at:], least, math.inf, distance)[0] < 0


@kernel
def survival(edges: np.ndarray, tails: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share that goes on from each edge to the next under the likeliest power law.

    Also gives how fast each share's logarithm falls with the exponent. Given the partners at
    one edge, those at the next are binomial; their likelihood is maximised by Fisher scoring.
    """
    shares, rates = np.empty(len(edges) - 1), np.empty(len(edges) - 1)
    exponent = 2.0
    for _ in range(30):
        score = information = 0.0
        total, mean, _ = zeta(exponent, edges[0])
        for index in range(len(shares)):
            next_total, next_mean, _ = zeta(exponent, edges[index + 1])
            width = math.log(edges[index + 1] / edges[index])
            share = math.exp(-exponent * width) * next_total / total
            rate = width + next_mean - mean
            score += rate / (1 - share) * (tails[index] * share - tails[index + 1])
            information += tails[index] * rate * rate * share / (1 - share)
            shares[index], rates[index] = share, rate
            total, mean = next_total, next_mean
        step = score / information
        if abs(step) < 1e-6:
            break
        exponent = min(max(exponent + step, (1 + exponent) / 2), 2 * exponent)
    return shares, rates


@kernel
def poisson_tails(expected: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Random tails, a column a draw, whose bins are Poisson around those of the `expected` tails.

    Each bin takes its evenly spaced quantiles in the order of its row of `ranks`. That is a
    Latin hypercube, and needs no random number here.
    """
    bins, draws = ranks.shape
    tails = np.zeros((bins + 1, draws))
    quantiles = np.empty(draws)
    for row in range(bins - 1, -1, -1):
        mean = max(expected[row] - (expected[row + 1] if row + 1 < bins else 0.0), 1e-300)
        count = max(0, int(mean - 7 * math.sqrt(mean)))
        mass = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1.0))
        covered = mass * draws
        for draw in range(draws):
            while covered < draw + 0.5:
                count += 1
                mass *= mean / count
                covered += mass * draws
            quantiles[draw] = count
        for draw in range(draws):
            tails[row, draw] = tails[row + 1, draw] + quantiles[ranks[row, draw]]
    return tails[:bins]


@kernel
def largest_rows(table: np.ndarray) -> np.ndarray:
    """The first row of the largest magnitude in each column."""
    rows = np.zeros(table.shape[1], np.int64)
    largest = np.zeros(table.shape[1])
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            size = abs(table[row, column])
            rows[column] = row if size > largest[column] else rows[column]
            largest[column] = max(largest[column], size)
    return rows


@kernel
def bend_scores(
    tails: np.ndarray, knots: np.ndarray, shares: np.ndarray, rates: np.ndarray
) -> np.ndarray:
    """For each column of `tails`, the standard score for a smaller exponent above its knot.

    Points of a CCDF are cumulative, but the steps between them are uncorrelated, so their
    scores and their information add up. The exponent that both sides share is projected out.
    """
    draws = tails.shape[1]
    score, score_above = np.zeros(draws), np.zeros(draws)
    information, information_above = np.zeros(draws), np.zeros(draws)
    for step in range(len(shares)):
        share = shares[step]
        weight = rates[step] / (1 - share)
        worth = weight * rates[step] * share
        for draw in range(draws):
            excess = weight * (tails[step + 1, draw] - share * tails[step, draw])
            above = step >= knots[draw]
            score[draw] += excess
            score_above[draw] += above * excess
            information[draw] += worth * tails[step, draw]
            information_above[draw] += above * worth * tails[step, draw]
    for draw in range(draws):
        part = information_above[draw] / information[draw]
        variance = information_above[draw] * (1 - part)
        difference = score_above[draw] - part * score[draw]
        score[draw] = difference / math.sqrt(variance) if variance > 0 else 0.0
    return score
