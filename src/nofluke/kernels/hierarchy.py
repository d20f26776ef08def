"""A sampler for the hierarchical model of cross-validation on many data sets.

    observed meanᵢ ~ Normal(δᵢ, cᵢσᵢ²)        squaresᵢ ~ σᵢ² χ²(nᵢ − 1)
    δᵢ ~ centre + spread × Student(ν)         ν − 1 ~ Gamma(shape, rate)

Writing δᵢ as Normal(centre, spread² / λᵢ), with λᵢ ~ Gamma(ν/2, ν/2), makes most steps conjugate.
Gibbs steps alone would stall where the spread is small or the tails are heavy. So a sweep first
moves the spread, ν and the λᵢ with the δᵢ integrated out, then draws the δᵢ and σᵢ, then moves the
spread and ν again with the λᵢ integrated out.
"""

import math
from typing import NamedTuple

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.kernels.compile import kernel


class Observed(NamedTuple):
    """An entry a data set."""

    means: Floats
    variance_factors: Floats  # c
    squares: Floats
    splits: Floats  # n


class Prior(NamedTuple):
    """Each parameter is uniform within its bounds."""

    centre_bound: float
    centre_precision: float  # of a normal law at 0 that multiplies the centre's uniform
    spread_bound: float
    sigma_bound: float
    shapes: tuple[float, float]
    rates: tuple[float, float]


class State(NamedTuple):
    population: Floats  # centre, spread, ν, shape, rate
    variances: Floats  # σ²
    precisions: Floats  # λ


@kernel
def _accepts(random: np.random.Generator, log_ratio: float) -> bool:
    return bool(log_ratio > -random.standard_exponential())


@kernel
def _leap(random: np.random.Generator) -> float:
    """A symmetric step that is never short, since short ones hardly move the chain."""
    draw = random.random() - 0.5
    return 2 * draw + math.copysign(0.45, draw)


@kernel
def _jump(random: np.random.Generator, datasets: int) -> float:
    """A factor for a positive parameter. Steps of several sizes do away with tuning."""
    return math.exp(_leap(random) * 2.0 * datasets ** (-0.5 * random.random()))


@kernel(inline="always")
def _times(logged: float, product: float, factor: float) -> tuple[float, float]:
    """A long product, as a logarithm and a remainder. That saves nearly all the logarithms."""
    product *= factor
    return (logged, product) if 1e-100 < product < 1e100 else (logged + math.log(product), 1.0)


@kernel
def _marginal(observed: Observed, state: State, centre: float, spread: float) -> float:
    """The log density of log(spread), with the δᵢ integrated out."""
    misfit, logged, product = 0.0, 0.0, 1.0
    for i in range(len(observed.means)):
        variance = (
            spread**2 / state.precisions[i] + observed.variance_factors[i] * state.variances[i]
        )
        misfit += (observed.means[i] - centre) ** 2 / variance
        logged, product = _times(logged, product, variance)
    return math.log(spread) - (misfit + logged + math.log(product)) / 2


@kernel
def _student(deltas: Floats, centre: float, spread: float, nu: float) -> float:
    """The log density of log(spread) given the δᵢ, with the λᵢ integrated out."""
    logged, product, scale = 0.0, 1.0, 1 / (spread**2 * nu)
    for delta in deltas:
        logged, product = _times(logged, product, 1 + (delta - centre) ** 2 * scale)
    tails = logged + math.log(product)
    height = math.lgamma((nu + 1) / 2) - math.lgamma(nu / 2) - math.log(nu) / 2 - math.log(spread)
    return len(deltas) * height - (nu + 1) / 2 * tails + math.log(spread)


@kernel
def _gamma(nu: float, shape: float, rate: float) -> float:
    """The prior log density of log(ν − 1)."""
    return shape * math.log(rate * (nu - 1)) - rate * (nu - 1) - math.lgamma(shape)


@kernel
def _gamma_height(nu: float) -> float:
    """The log of the constant in the density of λ."""
    return nu / 2 * math.log(nu / 2) - math.lgamma(nu / 2)


@kernel
def _move_population(
    random: np.random.Generator, observed: Observed, prior: Prior, state: State
) -> None:
    centre, spread = state.population[0], state.population[1]
    proposal = spread * _jump(random, len(observed.means))
    gain = _marginal(observed, state, centre, proposal) - _marginal(observed, state, centre, spread)
    if proposal < prior.spread_bound and _accepts(random, gain):
        spread = state.population[1] = proposal

    precision, pull = prior.centre_precision, 0.0
    for i in range(len(observed.means)):
        weight = 1 / (
            spread**2 / state.precisions[i] + observed.variance_factors[i] * state.variances[i]
        )
        precision += weight
        pull += weight * observed.means[i]
    # A Metropolis step: propose from the untruncated conditional, and reject out of bounds.
    proposal = pull / precision + random.standard_normal() / math.sqrt(precision)
    if abs(proposal) < prior.centre_bound:
        state.population[0] = proposal


@kernel
def _move_precisions(random: np.random.Generator, observed: Observed, state: State) -> None:
    """Leaps of each log λᵢ, so that a data set can become an outlier, or cease to be one."""
    centre, spread, nu = state.population[0], state.population[1], state.population[2]
    reach = 3.2 / math.sqrt(nu) + 4.8 / nu
    for i in range(len(observed.means)):
        noise, old = observed.variance_factors[i] * state.variances[i], state.precisions[i]
        leap = _leap(random) * reach
        new = old * math.exp(leap)
        before, after = spread**2 / old + noise, spread**2 / new + noise
        misfit = math.log(after / before) + (observed.means[i] - centre) ** 2 * (
            1 / after - 1 / before
        )
        if _accepts(random, (nu * (leap - new + old) - misfit) / 2):
            state.precisions[i] = new


@kernel
def _stretch(
    random: np.random.Generator, observed: Observed, prior: Prior, state: State, trial: State
) -> None:
    """Move ν and the spread, and rescale the log λᵢ to stay typical of the new ν."""
    centre, spread, nu, shape, rate = state.population
    new_nu, datasets = 1 + (nu - 1) * _jump(random, 9), len(observed.means)
    # About the ratio of the standard deviations of log λ. Any function of this form is valid.
    stretch = math.sqrt((new_nu + 1.5) / (nu + 1.5)) * nu / new_nu
    new_spread = spread * math.exp(random.random() * (1 / nu - 1 / new_nu))
    gain = datasets * (math.log(stretch) + _gamma_height(new_nu) - _gamma_height(nu))
    for i in range(datasets):
        old = math.log(state.precisions[i])
        trial.precisions[i] = math.exp(stretch * old)
        gain += (
            new_nu * (stretch * old - trial.precisions[i]) - nu * (old - state.precisions[i])
        ) / 2
    gain += _marginal(observed, trial, centre, new_spread) - _marginal(
        observed, state, centre, spread
    )
    gain += _gamma(new_nu, shape, rate) - _gamma(nu, shape, rate)
    if new_spread < prior.spread_bound and _accepts(random, gain):
        state.population[1], state.population[2] = new_spread, new_nu
        for i in range(datasets):
            state.precisions[i] = trial.precisions[i]


@kernel
def _move_datasets(
    random: np.random.Generator, observed: Observed, prior: Prior, state: State, deltas: Floats
) -> None:
    centre, spread = state.population[0], state.population[1]
    for i in range(len(deltas)):
        mean, factor = observed.means[i], observed.variance_factors[i]
        own, shared = 1 / (factor * state.variances[i]), state.precisions[i] / spread**2
        noise = random.standard_normal() / math.sqrt(own + shared)
        deltas[i] = (own * mean + shared * centre) / (own + shared) + noise
        squares = observed.squares[i] + (mean - deltas[i]) ** 2 / factor
        variance = squares / (2 * random.standard_gamma((observed.splits[i] - 1) / 2))
        if variance < prior.sigma_bound**2:
            state.variances[i] = variance


@kernel
def _move_tails(random: np.random.Generator, prior: Prior, state: State, deltas: Floats) -> None:
    centre, spread, nu, shape, rate = state.population
    fit = _student(deltas, centre, spread, nu)
    for turn in range(3):
        new_nu = nu if turn == 1 else 1 + (nu - 1) * _jump(random, 9)
        new_spread = spread * _jump(random, len(deltas)) if turn == 1 else spread
        new_fit = _student(deltas, centre, new_spread, new_nu)
        gain = new_fit - fit + _gamma(new_nu, shape, rate) - _gamma(nu, shape, rate)
        if new_spread < prior.spread_bound and _accepts(random, gain):
            nu, spread, fit = new_nu, new_spread, new_fit
        new_shape = random.uniform(prior.shapes[0], prior.shapes[1])
        new_rate = random.uniform(prior.rates[0], prior.rates[1])
        if _accepts(random, _gamma(nu, new_shape, new_rate) - _gamma(nu, shape, rate)):
            shape, rate = new_shape, new_rate
    for i in range(len(deltas)):
        distance = ((deltas[i] - centre) / spread) ** 2
        state.precisions[i] = 2 * random.standard_gamma((nu + 1) / 2) / (nu + distance)
    for place, value in enumerate((centre, spread, nu, shape, rate)):
        state.population[place] = value


@kernel
def advance(
    random: np.random.Generator, observed: Observed, prior: Prior, state: State, draws: Floats
) -> None:
    """Move `state` one sweep for each row of `draws`, and write there centre, spread, ν, δ₁, …"""
    trial = State(state.population, state.variances, state.precisions.copy())
    for draw in draws:
        for _ in range(2):
            _move_precisions(random, observed, state)
            _stretch(random, observed, prior, state, trial)
            _move_population(random, observed, prior, state)
        _move_datasets(random, observed, prior, state, draw[3:])
        _move_tails(random, prior, state, draw[3:])
        for place in range(3):
            draw[place] = state.population[place]
