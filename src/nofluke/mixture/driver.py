"""Expectation-maximisation for any model with hidden variables."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from nofluke.core import checks, limits
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.results import Caveat
from nofluke.core.streams import Seed, generator

Parameters = TypeVar("Parameters")
Expectations = TypeVar("Expectations")

TRIES_A_RESTART = 3
_ROUNDING = 1e-9  # a fall smaller than this share of the log-likelihood is no fault of the steps


@dataclass(frozen=True, kw_only=True, eq=False)
class EMFit(Generic[Parameters]):
    """What `em` returns.

    Attributes
    ----------
    parameters
        Those of the best start.
    trace
        Its log-likelihood at first and after each step.
    converged, collapsed
        Whether it met the tolerance, and whether it is degenerate.
    caveats
        Doubts about the answer, each with its remedy.

    Examples
    --------
    >>> found = em(lambda rng: 0.0, lambda p: (p, -((p - 1) ** 2)), lambda p: (p + 1) / 2)
    >>> round(found.parameters, 2), found.converged
    (1.0, True)
    """

    parameters: Parameters
    trace: Floats
    converged: bool
    collapsed: bool
    caveats: tuple[Caveat, ...]
    _start: Parameters | None = field(default=None, repr=False)

    @property
    def log_likelihood(self) -> float:
        return float(self.trace[-1])

    @property
    def iterations(self) -> int:
        return len(self.trace) - 1


@dataclass(frozen=True, kw_only=True, eq=False)
class _Climb(Generic[Parameters]):
    start: Parameters
    parameters: Parameters
    trace: list[float]
    collapsed: bool


def em(
    start: Callable[[np.random.Generator], Parameters],
    e_step: Callable[[Parameters], tuple[Expectations, float]],
    m_step: Callable[[Expectations], Parameters],
    *,
    collapsed: Callable[[Parameters], bool] | None = None,
    restarts: int = 10,
    max_iter: int = 1000,
    tol: float = 1e-8,
    rough_tol: float = 0.0,
    rng: Seed = None,
) -> EMFit[Parameters]:
    """Climb the likelihood from `restarts` starts, and keep the highest.

    Parameters
    ----------
    start
        `start(rng)` draws parameters.
    e_step
        `e_step(parameters)` returns the expectations that the M step needs, and the log-likelihood.
    m_step
        `m_step(expectations)` returns new parameters.
    collapsed
        `collapsed(parameters)` says whether a fit is degenerate. A start that ends so is replaced,
        and is returned only if all of them do.
    restarts
        How many starts to try.
    max_iter
        The most EM steps from one start.
    tol
        A start stops when a step changes the log-likelihood by less than this.
    rough_tol
        If larger than `tol`, each start stops at this, and only the best goes on.
    rng
        A seed or a NumPy generator. None draws afresh.

    References
    ----------
    Dempster, Laird and Rubin (1977), JRSS B 39.

    Examples
    --------
    The mean of three lifetimes, of which the last is only known to exceed 4:

    >>> def e_step(mean):
    ...     return 1 + 2 + (4 + mean), -2 * np.log(mean) - (1 + 2 + 4) / mean
    >>> found = em(lambda rng: rng.uniform(1, 9), e_step, lambda total: total / 3, rng=0)
    >>> round(found.parameters, 2), found.converged
    (3.5, True)
    """
    restarts = checks.whole_number(restarts, "restarts", at_least=1)
    limits.RESTARTS.check(restarts)
    max_iter = checks.whole_number(max_iter, "max_iter")
    tol = checks.number(tol, "tol", at_least=0)
    rough_tol = max(checks.number(rough_tol, "rough_tol", at_least=0), tol)
    stream = generator(rng)

    def climb(
        first: Parameters, parameters: Parameters, before: Sequence[float], until: float
    ) -> _Climb[Parameters]:
        trace = list(before)
        while True:
            expectations, log_likelihood = e_step(parameters)
            if not log_likelihood < math.inf:
                raise NoflukeError(
                    f"The log-likelihood is {log_likelihood} after {counted(len(trace), 'step')} "
                    "of EM. Keep the parameters off the edge of their range in the M step."
                )
            trace.append(float(log_likelihood))
            if len(trace) > max_iter or _has_settled(trace, until):
                is_collapsed = collapsed is not None and bool(collapsed(parameters))
                return _Climb(
                    start=first, parameters=parameters, trace=trace, collapsed=is_collapsed
                )
            parameters = m_step(expectations)

    def is_unfinished(run: _Climb[Parameters]) -> bool:
        return len(run.trace) <= max_iter and not _has_settled(run.trace, tol)

    def ranking(run: _Climb[Parameters]) -> tuple[bool, float]:
        return not run.collapsed, run.trace[-1]

    runs: list[_Climb[Parameters]] = []
    for _ in range(TRIES_A_RESTART * restarts):
        first = start(stream)
        runs.append(climb(first, first, (), rough_tol))
        if sum(not run.collapsed for run in runs) == restarts:
            break
    # The best start may collapse when run to convergence; then the next best is run.
    while is_unfinished(best := max(runs, key=ranking)):
        runs[runs.index(best)] = climb(best.start, best.parameters, best.trace[:-1], tol)

    converged = _has_settled(best.trace, tol)
    caveats = list(_falls(runs))
    if tol and not converged and not best.collapsed:
        caveats.append(
            Caveat(
                code="not_converged",
                message=f"The likelihood was still changing after {counted(max_iter, 'step')} of "
                "EM. Raise max_iter; if that does not help, the data barely determine the model.",
            )
        )
    return EMFit(
        parameters=best.parameters,
        trace=np.array(best.trace),
        converged=converged,
        collapsed=best.collapsed,
        caveats=tuple(caveats),
        _start=best.start,
    )


def _has_settled(trace: Sequence[float], tol: float) -> bool:
    return len(trace) > 1 and abs(trace[-1] - trace[-2]) < tol


def _falls(runs: Sequence[_Climb[Parameters]]) -> Iterator[Caveat]:
    for trace in (np.array(run.trace) for run in runs if not run.collapsed):
        fell = trace[1:] < trace[:-1] - _ROUNDING * (1 + np.abs(trace[:-1]))
        if fell.any():
            step = int(fell.argmax())
            yield Caveat(
                code="likelihood_fell",
                message=f"The log-likelihood fell by {trace[step] - trace[step + 1]:.3g} at step "
                f"{step + 1:,} of a start. A true EM step cannot lower it: check that the E step, "
                "the M step and the likelihood belong to one model.",
            )
            return
