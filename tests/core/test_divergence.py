import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import gibbsbook as gb
from tests.problems import exact_kl, generators, random_probability, random_weights


def test_kl_by_hand_in_both_orders():
    p, q = gb.Discrete([0.5, 0.5]), gb.Discrete([0.1, 0.9])
    assert gb.kl(p, q) == pytest.approx(np.log(5 / 3))
    assert gb.kl(q, p) == pytest.approx(0.1 * np.log(0.2) + 0.9 * np.log(1.8))
    assert gb.kl(gb.Discrete([1, 1]), p) == pytest.approx(2 * np.log(2))


@given(generators)
def test_kl_matches_mpmath(rng):
    q = random_weights(rng, 6)
    for p in (
        random_weights(rng, 6) * (q > 0) + 0.01 * (q == q.max()),
        q * rng.uniform(1, 1.15, 6),
    ):
        assert gb.kl(gb.Discrete(p), gb.Discrete(q)) == pytest.approx(float(exact_kl(p, q)), 1e-10)


@given(generators)
def test_gibbs_inequality(rng):
    weights = random_weights(rng, 5)
    reference, floor = gb.Discrete(weights), -np.log(weights.sum())
    assert gb.kl(gb.Discrete(random_probability(rng, weights)), reference) >= floor - 1e-13
    assert gb.kl(gb.Discrete(weights / weights.sum()), reference) == pytest.approx(floor)


def test_without_absolute_continuity_kl_is_infinite():
    point, normal, flat = gb.Discrete([1], [0.0]), gb.Gaussian(0, 1), gb.Lebesgue(1)
    assert gb.kl(gb.Discrete([1, 1e-300]), gb.Discrete([1, 0])) == np.inf
    for p, q in [(point, normal), (normal, point), (point, flat), (flat, point), (flat, normal)]:
        assert gb.kl(p, q) == np.inf
    assert gb.kl(flat, flat) == 0


def test_atoms_are_matched_by_value():
    q = gb.Discrete([0.2, 0.3, 0.5], [[0, 1], [0, 2], [1, 1]])
    shuffled = gb.Discrete([0.5, 0.2, 0.3], [[1, 1], [0, 1], [0, 2]])
    assert gb.kl(shuffled, q) == pytest.approx(0, abs=1e-15)
    assert gb.kl(gb.Discrete([1], [[0, 2]]), q) == pytest.approx(-np.log(0.3))
    assert gb.kl(gb.Discrete([1], [[2, 0]]), q) == np.inf


def test_a_model_listed_twice_is_one_model():
    atoms = [1.0, 1.0, 2.0]
    p, q = gb.Discrete([0.5, 0, 0.5], atoms), gb.Discrete([0, 0.5, 0.5], atoms)
    assert gb.kl(p, q) == pytest.approx(0, abs=1e-15)


@pytest.mark.parametrize(
    "other", [([0, 1], [[1, -0.4], [-0.4, 3]]), ([1, 0], [[1.05, 0.5], [0.5, 2]])]
)
def test_gaussian_kl_by_quadrature(other):
    ours = [1, 0], [[1, 0.5], [0.5, 2]]
    axis, step = np.linspace(-14, 14, 401, retstep=True)
    grid = np.dstack(np.meshgrid(axis, axis))
    log_p, log_q = (stats.multivariate_normal(*law).logpdf(grid) for law in (ours, other))
    cells = np.exp(log_p) * step**2
    p = gb.Gaussian(*ours)
    assert gb.kl(p, gb.Gaussian(*other)) == pytest.approx(np.sum(cells * (log_p - log_q)), 1e-9)
    assert gb.kl(p, gb.Lebesgue(2)) == pytest.approx(np.sum(cells * log_p), 1e-9)


def test_measures_on_different_models_are_refused():
    with pytest.raises(ValueError, match="different sets of models"):
        gb.kl(gb.Discrete([1, 1]), gb.Discrete([1, 1, 1]))
    with pytest.raises(ValueError, match="the other does not"):
        gb.kl(gb.Discrete([1, 1]), gb.Discrete([1, 1], [0.2, 0.4]))
    with pytest.raises(ValueError, match="dimensions 1 and 2"):
        gb.kl(gb.Gaussian(0, 1), gb.Lebesgue(2))
    with pytest.raises(TypeError, match=r"Discrete\(weights\)"):
        gb.kl([0.5, 0.5], gb.Discrete([1, 1]))


@pytest.mark.parametrize("sd", [0.3, 3.0])
def test_a_narrow_and_a_wide_gaussian_by_hand(sd):
    expected = (1 + sd**2 - 1) / 2 - np.log(sd)
    assert gb.kl(gb.Gaussian(1, sd**2), gb.Gaussian(0, 1)) == pytest.approx(expected)
