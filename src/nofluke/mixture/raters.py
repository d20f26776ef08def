"""Dawid and Skene's model: each item has one true class, and each rater a confusion matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks, limits
from nofluke.core.arrays import Floats, Ints, numbered
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Caveat
from nofluke.mixture.driver import em

_LEAST = 1e-10  # added to each count, so that no label is ever impossible
_LEAST_LOG = -600  # leaves room to multiply by a class's share

Parameters = tuple[Floats, Floats]  # the classes' shares; raters × given class × true class
Posteriors = tuple[Floats, Floats]  # as two factors: items × classes, and the classes' shares


@dataclass(frozen=True, kw_only=True, eq=False)
class Consensus:
    """What `dawid_skene` returns.

    Attributes
    ----------
    items, raters, classes : tuple
        The names, sorted.
    probabilities : ndarray
        Items × classes, of which `labels` has the likeliest. They are overconfident where raters
        err together.
    priors : ndarray
        The classes' shares.
    confusions : ndarray
        Raters × true class × given class. Each row sums to 1.
    trace : ndarray
        The log-likelihood at first and after each step. `log_likelihood` is the last.
    converged : bool
        Whether EM met the tolerance, in `iterations` steps.
    caveats : tuple of Caveat
        Doubts about the answer.

    Examples
    --------
    >>> dawid_skene([1, 1, 2, 2], ["x", "y", "x", "y"], ["cat", "cat", "dog", "dog"]).classes
    ('cat', 'dog')
    """

    items: tuple[Any, ...]
    raters: tuple[Any, ...]
    classes: tuple[Any, ...]
    probabilities: Floats
    priors: Floats
    confusions: Floats
    trace: Floats
    converged: bool
    caveats: tuple[Caveat, ...]

    @property
    def labels(self) -> tuple[Any, ...]:
        return tuple(map(self.classes.__getitem__, self.probabilities.argmax(axis=1).tolist()))

    @property
    def log_likelihood(self) -> float:
        return float(self.trace[-1])

    @property
    def iterations(self) -> int:
        return len(self.trace) - 1


def dawid_skene(
    items: ArrayLike,
    raters: ArrayLike,
    labels: ArrayLike,
    *,
    known: Mapping[Any, Any] | None = None,
    max_iter: int = 1000,
    tol: float = 1e-10,
) -> Consensus:
    """Each item's true class from raters who make mistakes, by EM from the shares of the votes.

    Parameters
    ----------
    items, raters, labels : array_like
        An entry for each label that was given. Raters need not have seen every item.
    known : mapping, optional
        The true class of some items, which then anchors the fit.
    max_iter : int
        The most EM steps.
    tol : float
        EM stops when a step changes the log-likelihood by less than this for each label. With 0
        it runs exactly `max_iter` steps.

    Returns
    -------
    Consensus
        It has each item's `labels` and `probabilities`, and each rater's `confusions`.

    References
    ----------
    Dawid and Skene (1979), Applied Statistics 28.

    Examples
    --------
    >>> dawid_skene([1, 1, 1, 2, 2, 2], list("xyzxyz"), [0, 0, 1, 1, 1, 1]).labels
    (0, 1)
    """
    if not (rows := np.size(labels)):
        raise NoflukeError("labels is empty.")
    given = {"items": items, "raters": raters, "labels": labels}
    names, codes = zip(*(_coded(each, name, rows) for name, each in given.items()), strict=True)
    return fit_consensus(names, codes, known or {}, max_iter=max_iter, tol=tol)


def _coded(values: ArrayLike, name: str, rows: int) -> tuple[tuple[Any, ...], Ints]:
    array = np.asarray(values)
    if array.dtype.kind not in "iub" or array.shape != (rows,):
        checks.label_codes(values, name, rows)
    if array.dtype.kind == "f":
        checks.finite_array(array, name)
    names, codes = numbered(array)
    return tuple(names.tolist()), codes.astype(np.int64, copy=False)


def fit_consensus(
    names: tuple[tuple[Any, ...], ...],
    codes: tuple[Ints, ...],
    known: Mapping[Any, Any],
    *,
    max_iter: int = 1000,
    tol: float = 1e-10,
) -> Consensus:
    """`names` and `codes` are those of the items, the raters and the classes."""
    from scipy import sparse

    (items, raters, classes), (item, rater, label) = names, codes
    k = len(classes)
    limits.CLASS_CELLS.check(max(len(raters) * k * k, len(items) * k))
    votes = sparse.csr_array(
        (np.ones(len(item)), (item, rater * k + label)), shape=(len(items), len(raters) * k)
    )
    most_labels = np.bincount(item).max()
    anchored, truths = _anchors(items, classes, known)
    ruled_out = np.where(np.eye(k)[truths] > 0, 0, -np.inf)

    def m_step(posteriors: Posteriors) -> Parameters:
        ratios, priors = posteriors
        counts = (votes.T @ ratios).reshape(-1, k, k) * priors + _LEAST
        priors = np.ones(len(items)) @ ratios * priors + _LEAST
        return priors / priors.sum(), counts / counts.sum(axis=1, keepdims=True)

    def e_step(parameters: Parameters) -> tuple[Posteriors, float]:
        priors, confusions = parameters
        logs = votes @ np.log(confusions).reshape(-1, k)
        logs[anchored] += ruled_out
        shift = 0.0  # slow, and needed only where an item's many labels could underflow
        if most_labels * np.log(confusions.min()) < _LEAST_LOG:
            logs -= (top := logs.max(axis=1, keepdims=True))
            shift = top.sum()
        likelihoods = np.exp(logs, out=logs)
        totals = likelihoods @ priors
        likelihoods /= totals[:, None]
        return (likelihoods, priors), float(shift + np.log(totals).sum())

    def start(_: np.random.Generator) -> Parameters:
        shares = votes @ np.tile(np.eye(k), (len(raters), 1))
        shares[anchored] = np.eye(k)[truths]
        return m_step((shares / (shares @ np.ones((k, 1))), np.ones(k)))

    tol = checks.number(tol, "tol", at_least=0) * len(item)
    fit = em(start, e_step, m_step, restarts=1, max_iter=max_iter, tol=tol, rng=0)
    return Consensus(
        items=items,
        raters=raters,
        classes=classes,
        probabilities=np.multiply(*e_step(fit.parameters)[0]),
        priors=fit.parameters[0],
        confusions=fit.parameters[1].transpose(0, 2, 1),
        trace=fit.trace,
        converged=fit.converged,
        caveats=fit.caveats,
    )


def _anchors(
    items: tuple[Any, ...], classes: tuple[Any, ...], known: Mapping[Any, Any]
) -> tuple[list[int], list[int]]:
    places = {name: place for place, name in enumerate(items if known else ())}
    for name, label in known.items():
        if name not in places:
            raise NoflukeError(f"The item {name!r} has a known label, but no rater saw it.")
        if label not in classes:
            raise NoflukeError(f"No rater ever gave {label!r}, the known label of item {name!r}.")
    return [places[name] for name in known], [classes.index(label) for label in known.values()]
