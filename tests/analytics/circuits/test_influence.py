import numpy as np
import pytest

from bouton.analytics.circuits.influence import influence_by_step
from bouton.analytics.circuits.steady_state import stable_scale, steady_influence
from tests.analytics.circuits import plain


def seen_from(walks, seed, upstream):
    """(part, cell) from a matrix of sums over walks, as `plain.one_step` arranges them."""
    by_part = walks[:, : len(seed)].reshape(3, len(seed), len(seed))
    return seed @ by_part if upstream else by_part @ seed


@pytest.mark.parametrize("upstream", [False, True])
@pytest.mark.parametrize("silence", [[], [0, 5, 6]])
def test_steps_are_powers_of_the_dense_matrix(upstream, silence):
    for seed in range(10):
        weights, signs, total = plain.random_wiring(seed, 40, 0.06)
        step = plain.one_step(weights / np.maximum(total, 1), signs, silence)
        start = (np.arange(40) < 3) * 1.0
        circuit = plain.circuit_of(weights, signs, total)
        found = influence_by_step(circuit, start, 6, silence=silence, upstream=upstream)
        for length in range(1, 7):
            expected = seen_from(np.linalg.matrix_power(step, length), start, upstream)
            assert found[length - 1] == pytest.approx(expected, rel=1e-12, abs=0)


def check_steady_state(weights, signs, scale, silence=(), upstream=False):
    size = len(weights)
    circuit = plain.circuit_of(weights, signs, np.zeros(size))
    assert stable_scale(circuit) == pytest.approx(scale, rel=1e-8)
    start, identity = (np.arange(size) < 3) * 1.0, np.eye(3 * size)
    walks = np.linalg.inv(identity - plain.one_step(weights * scale, signs, silence)) - identity
    found = steady_influence(circuit, start, scale, silence=silence, upstream=upstream)
    assert found == pytest.approx(seen_from(walks, start, upstream), rel=1e-6, abs=1e-8)
    return found


@pytest.mark.parametrize("upstream", [False, True])
@pytest.mark.parametrize("silence", [[], [0, 5, 6]])
@pytest.mark.parametrize(("size", "density"), [(12, 0.3), (40, 0.05), (150, 0.03)])
def test_the_steady_state_is_the_dense_inverse(size, density, silence, upstream):
    for seed in range(4):
        weights, signs, _ = plain.random_wiring(seed, size, density)
        scale = 0.99 / abs(np.linalg.eigvals(weights)).max()
        check_steady_state(weights, signs, scale, silence, upstream)


def test_with_no_cycle_the_largest_input_scales():
    weights, signs, _ = plain.random_wiring(1, 130, 0.2)
    order = np.random.default_rng(0).permutation(130)
    weights = np.triu(weights, 1)[order][:, order]
    check_steady_state(weights, signs, 1 / weights.sum(0).max())
    chain = np.eye(130, k=-1) * 7
    check_steady_state(np.roll(chain, 1, (0, 1)), signs, 1 / 7)


@pytest.mark.parametrize("size", [2, 7, 200])
def test_a_ring_has_the_radius_of_its_mean_weight(size):
    ring = np.random.default_rng(size).integers(8, 12, size)
    weights = np.roll(np.diag(ring), 1, axis=1)
    check_steady_state(weights, -np.sign(weights), 0.99 / np.exp(np.log(ring).mean()))


def test_small_values_stay_right_beside_huge_ones():
    weights = np.eye(12, k=1) * 100
    weights[3, 3] = 1
    circuit = plain.circuit_of(weights, np.sign(weights), np.zeros(12))
    found = steady_influence(circuit, np.eye(12)[0], stable_scale(circuit))[0]
    expected = [0, *(99.0**step * (100 if step >= 3 else 1) for step in range(1, 12))]
    assert found == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("sign", "absent"), [(1, [1, 2]), (0, [0, 1]), (-1, [2])])
def test_a_part_that_no_walk_carries_is_exactly_zero(sign, absent):
    weights = plain.random_wiring(3, 150, 0.03)[0]
    scale = 0.99 / abs(np.linalg.eigvals(weights)).max()
    assert not check_steady_state(weights, np.full_like(weights, sign), scale)[absent].any()
