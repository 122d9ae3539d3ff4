"""Bounds for averages over pairs of points, and for a posterior that is penalised by one."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.checks import Array
from .arguments import checked, result, wants_printed
from .binary import xi
from .classical import seeger


def u_process(
    kl: ArrayLike,
    n: ArrayLike,
    *,
    t: ArrayLike,
    value_range: ArrayLike,
    delta: ArrayLike = 0.05,
    sides: int = 1,
    constants: str = "proved",
) -> Array | float:
    r"""How far a U-statistic can stray from its mean, under every posterior at once (Chapter 12).

    .. math::

        \hat U(\rho) - U(\rho) \le \frac{1}{t} \Bigl( \mathrm{KL}
        + \frac{t^2 C^2}{8 \lfloor n/2 \rfloor} + \ln \frac{1}{\delta} \Bigr)

    Each pair's term lies in an interval of length ``value_range``, which is :math:`C`, and ``t``
    is fixed before the ``n`` points are seen. The same bound holds in the other direction, and
    ``sides=2`` halves ``delta`` to claim both. ``constants="printed"`` gives the slides'
    :math:`t^2 C^2/(2n)`, which is valid and larger.

    Examples
    --------
    >>> round(u_process(5, 1000, t=200, value_range=1), 4)
    0.09
    """
    kl, n, t, width, delta = checked(kl=kl, n=n, t=t, value_range=value_range, delta=delta)
    if sides not in (1, 2):
        raise ValueError(f"sides must be 1 or 2, not {sides!r}.")
    divisor = 2 * n if wants_printed(constants) else 8 * (n // 2)
    return result((kl + np.log(sides) - np.log(delta)) / t + t * width**2 / divisor)


def intrinsic_kl(
    m: ArrayLike,
    n: ArrayLike,
    *,
    gamma: ArrayLike,
    eta: ArrayLike,
    value_bound: ArrayLike,
    weight_bound: ArrayLike,
    delta: ArrayLike = 0.05,
    constants: str = "proved",
) -> Array | float:
    r"""The KL allowance for a Gibbs posterior with a smoothness penalty (Chapter 13).

    .. math::

        a^2 + 2a\sqrt{\ln(1/\delta)}, \qquad
        a = \frac{\gamma}{\sqrt{2m}} + \frac{4 \eta b^2 w}{\sqrt{2 \lfloor n/2 \rfloor}}

    There are ``n`` points in all, of which ``m`` are labelled. No model's value is ever larger in
    size than ``value_bound``, which is :math:`b`, and every weight lies between 0 and
    ``weight_bound``, which is :math:`w`. ``constants="printed"`` gives the slides' expression in
    A and B, which is valid and larger, and needs :math:`\eta < \sqrt{n}`.

    Examples
    --------
    >>> round(intrinsic_kl(1000, 5000, gamma=100, eta=10, value_bound=1, weight_bound=1), 1)
    17.5
    """
    m, n, gamma, eta, b, w, delta = checked(
        m=m,
        n=n,
        gamma=gamma,
        eta=eta,
        value_bound=value_bound,
        weight_bound=weight_bound,
        delta=delta,
    )
    if (n < m).any():
        raise ValueError("n is below m. It counts the labelled and the unlabelled points together.")
    u = -np.log(delta)
    if not wants_printed(constants):
        a = gamma / np.sqrt(2 * m) + 4 * eta * b**2 * w / np.sqrt(2 * (n // 2))
        return result(a**2 + 2 * a * np.sqrt(u))
    s = eta / np.sqrt(n)
    if (s >= 1).any():
        raise ValueError(
            "The printed formula needs eta below the square root of n. The proved one has no limit."
        )
    A = gamma / (2 * np.sqrt(m) * (1 - s))
    B = gamma * np.sqrt(2 * (np.log(4 * xi(m)) + u) / m) + 2 * s * (
        32 * b**4 * w**2 + np.log(4) + u
    )
    B = B / (1 - s)
    return result(A**2 + B + A * np.sqrt(2 * B + A**2))


def intrinsic(
    empirical_risk: ArrayLike,
    m: ArrayLike,
    n: ArrayLike,
    *,
    gamma: ArrayLike,
    eta: ArrayLike,
    value_bound: ArrayLike,
    weight_bound: ArrayLike,
    delta: ArrayLike = 0.05,
    constants: str = "proved",
) -> Array | float:
    """A bound on the true risk of the exact Gibbs posterior with a smoothness penalty (Chapter 13).

    It is Seeger's formula with :func:`intrinsic_kl` as the relative entropy. ``gamma``, ``eta``
    and the rule for the weights must be fixed before any point is seen.

    Examples
    --------
    >>> round(intrinsic(0.1, 1000, 5000, gamma=100, eta=10, value_bound=1, weight_bound=1), 4)
    0.1786
    """
    limits = {"value_bound": value_bound, "weight_bound": weight_bound}
    nats = intrinsic_kl(m, n, gamma=gamma, eta=eta, delta=delta, constants=constants, **limits)
    return seeger(empirical_risk, nats, m, delta)
