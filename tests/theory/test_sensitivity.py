import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import gibbsbook as gb
from tests.problems import TEMPERATURES, datasets, generators, random_probability, random_weights

THREE = gb.EmpiricalRisk.from_losses([[0.2, 0.4, 0.6]])


def exactly(expected):
    return pytest.approx(expected, rel=0, abs=1e-10)


def test_sensitivity_by_hand():
    posterior = gb.gibbs(THREE, gb.Discrete([1 / 3] * 3), temperature=0.2 / np.log(2))
    result = gb.sensitivity(posterior, gb.Discrete([1, 0, 0]))
    assert (result.value, result.from_divergences) == exactly((-4 / 35, -4 / 35))
    assert result.kl_other_posterior == exactly(np.log(7 / 4))
    assert result.kl_other_prior == exactly(np.log(3))
    assert result.kl_posterior_prior == exactly(np.log(12 / 7) - 4 / 7 * np.log(2))
    assert result.lowers_training_risk
    assert "training risk" in repr(result) and "-0.114286" in repr(result)


@given(datasets, st.floats(0.05, 20))
def test_sensitivity_is_three_divergences(problem, temperature):
    risks, _, prior = problem
    posterior = gb.gibbs(risks[0], prior(), temperature=temperature)
    result = gb.sensitivity(posterior, gb.gibbs(risks[1], prior(), gamma=1))
    bracket = result.kl_posterior_prior + result.kl_other_posterior - result.kl_other_prior
    assert result.value == exactly(result.from_divergences) == temperature * bracket
    assert result.objective_gap == exactly(temperature * result.kl_other_posterior)


@given(generators, st.sampled_from(TEMPERATURES))
def test_sensitivity_at_extreme_temperatures_and_any_mass(rng, temperature):
    weights, risk = random_weights(rng, 6), gb.EmpiricalRisk.from_losses(rng.random((3, 6)))
    prior = gb.Discrete(weights)
    posterior, nearby = (gb.gibbs(risk, prior, temperature=t * temperature) for t in (1, 2))
    result = gb.sensitivity(posterior, nearby)
    assert result.value == exactly(result.from_divergences)
    far = gb.sensitivity(posterior, gb.Discrete(random_probability(rng, weights)))
    assert far.value == pytest.approx(far.from_divergences, abs=1e-10 + 1e-14 * temperature)


def test_the_two_sides_use_different_routes():
    posterior = gb.gibbs(THREE, gb.Discrete([1, 1, 1]), temperature=1)
    honest = gb.sensitivity(posterior, gb.Discrete([0, 0, 1]))
    posterior.risk = gb.EmpiricalRisk.from_losses([[0.4, 0.8, 1.2]])
    tampered = gb.sensitivity(posterior, gb.Discrete([0, 0, 1]))
    assert tampered.value == exactly(2 * honest.value)
    assert tampered.from_divergences == honest.from_divergences


@pytest.mark.parametrize("flat", [False, True])
def test_gaussian_sensitivity_by_quadrature(flat):
    risk = gb.EmpiricalRisk([1.0, 2.0], [0.5, -1.0], "squared")
    log_prior = (lambda t: 0) if flat else stats.norm(0.4, 1.5).logpdf
    log_other = stats.norm(-1, 0.6).logpdf

    def total(function):
        return integrate.quad(function, -12, 12, epsabs=1e-13, points=[-1, 0])[0]

    log_z = np.log(total(lambda t: np.exp(log_prior(t) - risk([t])[0] / 0.7)))

    def log_gibbs(t):
        return log_prior(t) - risk([t])[0] / 0.7 - log_z

    def kl(log_p, log_q):
        return total(lambda t: np.exp(log_p(t)) * (log_p(t) - log_q(t)))

    posterior = gb.gibbs(risk, gb.Lebesgue(1) if flat else gb.Gaussian(0.4, 2.25), temperature=0.7)
    result = gb.sensitivity(posterior, gb.Gaussian(-1, 0.36))
    change = total(lambda t: risk([t])[0] * (np.exp(log_other(t)) - np.exp(log_gibbs(t))))
    assert result.value == exactly(change)
    assert result.kl_posterior_prior == exactly(kl(log_gibbs, log_prior))
    assert result.kl_other_posterior == exactly(kl(log_other, log_gibbs))
    assert result.kl_other_prior == exactly(kl(log_other, log_prior))


@given(generators)
def test_the_triangle_is_right_angled(rng):
    prior, other = (gb.Discrete(rng.dirichlet(np.ones(3))) for _ in range(2))
    result = gb.sensitivity(gb.gibbs(THREE, prior, temperature=0.3), other)
    first, second, hypotenuse = result.triangle
    assert np.hypot(first, second) == exactly(hypotenuse)
    assert second**2 == exactly(0.3 * result.kl_other_posterior)


@given(generators)
def test_the_posterior_fits_no_worse_than_a_probability_prior(rng):
    prior = gb.Discrete(rng.dirichlet(np.ones(3)))
    posterior = gb.gibbs(THREE, prior, temperature=0.3)
    result = gb.sensitivity(posterior, prior)
    assert result.value == exactly(0.3 * (gb.kl(prior, posterior) + gb.kl(posterior, prior)))
    assert result.value > 0 and not result.lowers_training_risk


def test_printed_34_needs_a_probability():
    risk, counting = gb.EmpiricalRisk.from_losses([[0, 1]]), gb.Discrete([1, 1])
    posterior = gb.gibbs(risk, counting, temperature=1)
    before, after = gb.expected_risk(risk, counting), gb.expected_risk(risk, posterior)
    back, forth = gb.kl(counting, posterior), gb.kl(posterior, counting)
    assert np.round([before - after, back + forth, forth], 4).tolist() == [0.7311, 1.0443, -0.5822]
    assert before - 2 * after == exactly(back + 2 * forth)
    assert gb.sensitivity(posterior, gb.Discrete([0.5, 0.5])).triangle is None
    with pytest.raises(ValueError, match="other must be a probability, but it has mass 2"):
        gb.sensitivity(posterior, counting)


def test_broken_assumptions_are_named():
    posterior = gb.gibbs(THREE, gb.Discrete([1, 1, 0]), gamma=1)
    for other in (gb.Discrete([0, 0.5, 0.5]), gb.Gaussian(0, 1)):
        with pytest.raises(ValueError, match="not absolutely continuous"):
            gb.sensitivity(posterior, other)
    with pytest.raises(ValueError, match="different sets of models"):
        gb.sensitivity(posterior, gb.Discrete([0.5, 0.5]))
    with pytest.raises(TypeError, match="result of gibbs"):
        gb.sensitivity(gb.Discrete([1, 0, 0]), posterior)


def test_a_high_temperature_does_not_magnify_the_rounding_of_a_mass():
    risk, half = gb.EmpiricalRisk.from_losses([[0, 1]]), gb.Discrete([0.5, 0.5])
    hot = gb.gibbs(risk, gb.Discrete([1, 1]), temperature=1e12)
    for weights, change in [([0.3, 0.7 - 5e-11], 0.2), ([0.6, 0.4], -0.1)]:
        result = gb.sensitivity(hot, gb.Discrete(weights))
        assert result.from_divergences == pytest.approx(change, abs=1e-3)
        assert result.lowers_training_risk == (change < 0)
    warm = gb.gibbs(risk, gb.Discrete([1, 1]), temperature=1e8)
    assert gb.sensitivity(warm, half).objective_gap == pytest.approx(1 / 8e8, rel=1e-5)
