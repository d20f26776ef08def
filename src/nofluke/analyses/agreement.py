"""Do the raters agree, and what are the true labels?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from nofluke.columns.label_spellings import grades_of, scale_ranks
from nofluke.columns.votes import Votes
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Guess, Interval, guess_of
from nofluke.mixture.raters import Consensus, fit_consensus
from nofluke.stats.agreement import Disagreement, Level, coefficient, for_cohen

_MOST_GRADES = 20  # numbers with more distinct values are measurements, not classes
_ENOUGH_ITEMS = 20_000
_FEWEST_DISPUTES = 15
_NEAR = 0.65  # the squared gap between labels that differ, as a share of that by chance
_SURE = 0.99
_LABEL_STEPS = 10**8


@dataclass(frozen=True, kw_only=True, eq=False)
class Agreement:
    votes: Votes
    level: Level
    alpha: Interval
    kappa: Interval | None  # Cohen's for two raters, else Fleiss's; none for measurements
    observed: float  # disagreement, as alpha counts it
    expected: float
    consensus: Consensus | None
    means: Floats | None  # each item's, in place of a consensus
    majorities: list[str] | None  # likewise, where the raters are not known
    known: int  # items whose label was given
    overruled: int  # items whose label is not one with the most votes
    caveats: tuple[Caveat, ...]

    @property
    def coefficients(self) -> list[Interval]:
        return [self.alpha] if self.kappa is None else [self.alpha, self.kappa]

    @property
    def counts(self) -> Ints:
        """How many labels each rater gave."""
        return np.bincount(self.votes.raters.codes)


def find_agreement(
    votes: Votes, level: Level | None, known: Mapping[str, str], confidence: float
) -> Agreement:
    items, raters, labels = votes.items, votes.raters, votes.labels
    grades = grades_of(labels.names)
    if grades is None and (grades := scale_ranks(labels.names)) is not None:
        level = level or "ordinal"
    level, guesses = (level, ()) if level else _level(votes, grades)
    if level != "nominal" and grades is None:
        raise NoflukeError(
            f"{option('level', level)} needs numbers, and the labels are {listing(labels.names)}. "
            "Number them in their order."
        )
    values = labels.codes.astype(float) if grades is None else grades[labels.codes]
    found = Disagreement.of(items.codes, values, level)
    observed, expected = found.for_alpha()

    kappa = consensus = means = majorities = None
    overruled = 0
    if level != "nominal" and len(labels.names) > _MOST_GRADES:
        means = np.bincount(items.codes, values) / np.bincount(items.codes)
        if known:
            raise NoflukeError(f"{option('labels')} anchors classes, and these are measurements.")
    elif votes.is_anonymous:
        if known:
            raise NoflukeError(f"{option('labels')} needs to know which rater gave each label.")
        kappa = _kappa(votes, confidence)
        majorities = [labels.names[code] for code in _tally(votes).argmax(axis=1)]
    else:
        kappa = _kappa(votes, confidence)
        keys = items, raters, labels
        names, codes = tuple(k.names for k in keys), tuple(k.codes.astype(np.int64) for k in keys)
        # Few labels need the most steps, and can afford them.
        steps = int(np.clip(_LABEL_STEPS // len(labels.codes), 1000, 20_000))
        consensus, tally = fit_consensus(names, codes, known, max_iter=steps), _tally(votes)
        chosen = tally[np.arange(len(tally)), consensus.probabilities.argmax(axis=1)]
        overruled = int(np.sum(chosen < tally.max(axis=1)))
    return Agreement(
        votes=votes,
        level=level,
        alpha=coefficient("krippendorff_alpha", observed, expected, confidence),
        kappa=kappa,
        observed=float(observed[0]),
        expected=float(expected[0]),
        consensus=consensus,
        means=means,
        majorities=majorities,
        known=len(known),
        overruled=overruled,
        caveats=(*guesses, *votes.caveats, *(_caveats(votes, consensus) if consensus else ())),
    )


def _tally(votes: Votes) -> Ints:
    tally = np.zeros((len(votes.items.names), len(votes.labels.names)), dtype=np.int64)
    np.add.at(tally, (votes.items.codes, votes.labels.codes), 1)
    return tally


def _level(votes: Votes, grades: Floats | None) -> tuple[Level, tuple[Guess, ...]]:
    if grades is None or len(grades) <= 2:
        return "nominal", ()
    if np.any(grades % 1):
        return "interval", ()
    level: Level = "nominal" if len(grades) <= _MOST_GRADES else "interval"
    if level == "nominal" and _misses_are_near(votes.items.codes, grades[votes.labels.codes]):
        level = "ordinal"
    other = f"grades, where a near miss should count, pass {option('level', 'ordinal')}"
    if level != "nominal":
        other = f"classes, pass {option('level', 'nominal')}"
    guess = guess_of(
        {"level": level},
        code="level_guessed",
        message=f"The labels are {len(grades):,} whole numbers, taken as {level}. If they are "
        f"{other}.",
    )
    return level, (guess,)


def _misses_are_near(items: Ints, values: Floats) -> bool:
    """Raters who differ on grades choose neighbours, which numbered classes do not have."""
    some = items % (1 + items.max() // _ENOUGH_ITEMS) == 0
    try:
        nominal = Disagreement.of(items[some], values[some], "nominal")
    except NoflukeError:  # no two labels to compare
        return False
    if np.count_nonzero(nominal.within) < _FEWEST_DISPUTES:
        return False
    ordinal = Disagreement.of(items[some], values[some], "ordinal")
    return 1 - ordinal.alpha < _NEAR * (1 - nominal.alpha)


def _kappa(votes: Votes, confidence: float) -> Interval:
    items, raters, labels = votes.items.codes, votes.raters.codes, votes.labels.codes
    if len(votes.raters.names) > 2 or votes.is_anonymous:
        found = Disagreement.of(items, labels.astype(float), "nominal")
        return coefficient("fleiss_kappa", *found.for_fleiss(), confidence)
    sides = np.full((2, len(votes.items.names)), -1)
    sides[raters, items] = labels
    return coefficient("cohens_kappa", *for_cohen(*sides[:, sides.min(axis=0) >= 0]), confidence)


def _caveats(votes: Votes, consensus: Consensus) -> Iterator[Caveat]:
    unsettled = (  # the driver's own message names a keyword that `agree` does not have
        f"The likelihood was still rising after {consensus.iterations:,} steps, so the votes "
        "barely determine the labels."
    )
    for caveat in consensus.caveats:
        yield replace(caveat, message=unsettled) if caveat.code == "not_converged" else caveat
    if np.mean(np.bincount(votes.items.codes) >= 3) < 0.2:
        yield Caveat(
            code="few_raters",
            message="Few items have three labels, and two raters who differ cannot show who is "
            "right. Do not rely on disputed labels: add a rater, or anchor some with "
            f"{option('labels')}.",
        )
        return
    sure = int(np.sum(consensus.probabilities.max(axis=1) > _SURE))
    yield Caveat(
        code="overconfident_labels",
        message="The probabilities take the raters' mistakes to be independent. Where raters err "
        "together, as on hard items, they are overconfident"
        + f": some of the {counted(sure, 'label')} above {_SURE} may well be wrong" * (sure > 1)
        + ".",
    )


def accuracies(consensus: Consensus) -> Floats:
    """Each rater's chance of giving an item its true class."""
    return np.asarray(consensus.confusions.diagonal(axis1=1, axis2=2) @ consensus.priors)
