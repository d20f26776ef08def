"""The small frozen records that procedures return."""

import dataclasses
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nofluke.core.errors import listing
from nofluke.core.lazy import deferred
from nofluke.core.remedies import as_flags, options, remedies_in
from nofluke.core.working import Derivation, Hypothesis, Recipe, Step, Working, decision

Alternative = Literal["two-sided", "less", "greater"]
Question = Literal["mean_difference", "most_probable_outcome", "next_dataset"]


@dataclass(frozen=True, kw_only=True)
class Caveat:
    """A doubt about an answer.

    Attributes
    ----------
    code : str
        A permanent name, for programs to look for.
    message : str
        The doubt and its remedy, in words.

    Examples
    --------
    >>> from nofluke import interval
    >>> interval(errors=[3, 9], n=50).caveats[0].code
    'pairing_unknown'
    """

    code: str
    message: str

    def __post_init__(self) -> None:
        # A caveat is part of the JSON, which is the same from Python as from the command.
        object.__setattr__(self, "message", as_flags(self.message))


@dataclass(frozen=True, kw_only=True)
class Guess(Caveat):
    """A part of the reading that neither the table nor the user has settled."""

    about: str  # a role, or direction, design, ...
    taken: str
    remedy: str  # what would make it certain: options, where any can

    def is_settled_by(self, keywords: Collection[str]) -> bool:
        needed = {remedy.option for remedy in remedies_in(self.remedy)}
        return bool(needed) and needed.issubset(keywords)

    def as_json(self) -> dict[str, str]:
        return {"about": self.about, "taken": self.taken, "remedy": as_flags(self.remedy)}


def guess_of(taken: Mapping[str, str], *, code: str, message: str) -> Guess:
    """A guess at the values of options, which passing those values would make certain."""
    about, values = listing(taken), listing(taken.values())
    return Guess(code=code, message=message, about=about, taken=values, remedy=options(taken))


@dataclass(frozen=True, kw_only=True)
class Interval:
    """An estimate and its bounds.

    Attributes
    ----------
    estimate, low, high : float
        An end that the data cannot bound is infinite.
    confidence : float
        The level, such as 0.95.
    method : str
        How the bounds were found.
    caveats : tuple of Caveat
        Doubts about the answer.

    Examples
    --------
    >>> from nofluke import stats
    >>> round(stats.proportion_interval(12, 40).low, 3)
    0.181
    """

    estimate: float
    low: float
    high: float
    confidence: float
    method: str
    caveats: tuple[Caveat, ...] = ()


@dataclass(frozen=True, kw_only=True)
class TestResult:
    """A test's outcome.

    Attributes
    ----------
    statistic, pvalue : float
        The test statistic, and its p-value under `alternative`.
    alternative : {'two-sided', 'less', 'greater'}
        The tail that was tested.
    n : int
        How many observations counted.
    method : str
        How the p-value was really found: exact, normal, t, f, chi2 or monte_carlo.
    monte_carlo_error : float or None
        The standard error of a simulated p-value.
    caveats : tuple of Caveat
        Doubts about the answer.

    Examples
    --------
    >>> from nofluke import stats
    >>> stats.sign_test([1, 2, 3, 4, 5]).pvalue
    0.0625
    """

    __test__ = False  # pytest would collect it by its name

    statistic: float
    pvalue: float
    alternative: Alternative
    n: int
    method: str
    monte_carlo_error: float | None = None
    caveats: tuple[Caveat, ...] = ()

    def explain(self) -> Working:
        """The working, step by step: text, whose `steps` hold the values unrounded.

        Examples
        --------
        >>> from nofluke import stats
        >>> steps = stats.rank_sum([1, 2, 3, 7], [4, 5, 6, 8, 9]).explain().steps
        >>> [step["value"] for step in steps if step["name"] in ("Ws", "Critical value")]
        [13.0, 11]
        """
        recipe = recipe_of(self)
        hypothesis = recipe.hypothesis
        steps = [
            *hypothesis.stated(),
            *recipe.steps(self, hypothesis),
            Step("p", f"by the {self.method.replace('_', ' ')} distribution", self.pvalue),
            decision(self.pvalue, hypothesis.alpha),
        ]
        working: Working = _as_working([Derivation(recipe.title, steps, recipe.cites)])
        return working


_as_working = deferred("nofluke.render.working", "as_working")


def recipe_of(test: TestResult) -> Recipe:
    """A test that kept no recipe shows only its n and its statistic."""
    bare = Hypothesis(a="the effect", b="", alternative=test.alternative)
    recipe: Recipe = vars(test).get("_recipe") or Recipe("the test", _bare_steps, bare)
    return recipe


def _bare_steps(test: TestResult, _: Hypothesis) -> list[Step]:
    return [Step("n", "observations", test.n), Step("Statistic", "observed", test.statistic)]


@dataclass(frozen=True, kw_only=True)
class Posterior:
    """Probabilities of three outcomes.

    Attributes
    ----------
    question : {'mean_difference', 'most_probable_outcome', 'next_dataset'}
        What the probabilities are about.
    a_better, equivalent, b_better : float
        They sum to 1.
    margin : float
        Differences within it count as equivalent.
    caveats : tuple of Caveat
        Doubts about the answer.

    Examples
    --------
    >>> from nofluke import bayes
    >>> bayes.correlated_t([3, 4, 5, 4], [1, 1, 2, 2], test_fraction=0.25).a_better > 0.99
    True
    """

    question: Question
    a_better: float
    equivalent: float
    b_better: float
    margin: float
    caveats: tuple[Caveat, ...] = ()


def bounds_of(interval: Interval) -> dict[str, Any]:
    return {"estimate": interval.estimate, "low": interval.low, "high": interval.high}


def plain(value: Any) -> Any:
    """Records and arrays as strict JSON values: what is infinite or undefined becomes None."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else None  # adding 0 clears a negative zero
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Caveat):
        return {"code": value.code, "message": value.message}
    if dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(entry) for key, entry in value.items()}
    return [plain(entry) for entry in value]
