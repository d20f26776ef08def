"""Which levels of each factor differ: post-hoc tests with the fitted model's own error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nofluke.analyses.anova.outcomes import Level, LevelPair, PostHoc, mirrored
from nofluke.analyses.anova.settings import AnovaSettings
from nofluke.columns.factors import Factor, FactorStudy
from nofluke.core import limits, ties
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.inference.contrasts import Method
from nofluke.inference.post_hoc import GAMES_HOWELL, dunnett_method, tukey_method
from nofluke.stats.factorial import Factorial
from nofluke.stats.families import Means
from nofluke.stats.letters import alike_groups, compact_letters
from nofluke.stats.post_hoc import (
    PairResult,
    control_pairs,
    every_pair,
    family_results,
    games_howell,
)
from nofluke.stats.rank_post_hoc import bonferroni_dunn, dunn, nemenyi

_OWN_ERROR = "A factor's comparisons used the error term of its F test."
_METHODS = {
    "tukey": tukey_method(_OWN_ERROR),
    "dunnett": dunnett_method(_OWN_ERROR),
    "games_howell": GAMES_HOWELL,
    "dunn": Method(
        key="dunn",
        name="Dunn's test",
        detail="The p-values have Holm's correction, and the intervals Bonferroni's.",
        cites=("dunn1964",),
    ),
    "nemenyi": Method(key="nemenyi", name="Nemenyi's test", cites=("demsar2006",)),
    "bonferroni_dunn": Method(
        key="bonferroni_dunn", name="Bonferroni-Dunn test", cites=("demsar2006",)
    ),
}


def compare_levels(
    study: FactorStudy, fit: Factorial, settings: AnovaSettings
) -> tuple[tuple[PostHoc, ...], tuple[Caveat, ...]]:
    """The chosen test for the first factor, and Tukey's for the others, data sets aside."""
    if settings.test == "none":
        return (), ()
    first, *others = study.factors
    for_others = replace(settings, post_hoc="tukey", baseline=None)
    plans = [(first, settings), *((f, for_others) for f in others if not f.names_datasets)]
    found, caveats = [], []
    for factor, plan in plans:
        most = limits.ALL_PAIRS_MODELS.most
        if len(factor.levels) > most and plan.baseline is None:
            caveats.append(
                _skipped(factor, f"it has over {most}. Choose some with {option('where')}.")
            )
        elif (means := marginal_means(study, fit, factor)) is None:
            simpler = f", or pass {option('order', 1)}" if fit.order > 1 else ""
            reason = (
                "empty cells leave their means undetermined. Compare them within one level of "
                f"another factor ({option('where')}){simpler}."
            )
            caveats.append(_skipped(factor, reason))
        else:
            found.append(_post_hoc(study, factor, means, fit.scores.origin, plan))
    return tuple(found), tuple(caveats)


def _skipped(factor: Factor, reason: str) -> Caveat:
    return Caveat(
        code="no_post_hoc", message=f"The levels of {factor.name} are not compared: {reason}"
    )


def marginal_means(study: FactorStudy, fit: Factorial, factor: Factor) -> Means | None:
    if factor.within:
        return fit.within_means(study.within.index(factor))
    return fit.between_means(study.between.index(factor))


def _post_hoc(
    study: FactorStudy, factor: Factor, means: Means, origin: float, settings: AnovaSettings
) -> PostHoc:
    names = factor.levels
    control = None if settings.baseline is None else _control(factor, settings.baseline)
    results, ranks = _test(study, means, control, settings)
    heights = means.values if ranks is None else ranks
    slack = ties.tolerance(heights, origin if ranks is None else 0.0)
    order = np.argsort(-ties.snap(heights, slack), kind="stable")
    place = np.argsort(order).tolist()
    if control is None:
        results = [pair if place[pair.a] < place[pair.b] else mirrored(pair) for pair in results]
    results = sorted(results, key=lambda pair: (place[pair.a], place[pair.b]))

    differ = np.zeros((len(names), len(names)), dtype=bool)
    for pair in results:
        differ[place[pair.a], place[pair.b]] = pair.pvalue <= settings.alpha
    letters = compact_letters(alike_groups(differ)) if control is None else [None] * len(names)
    half_widths = np.array([pair.high - pair.difference for pair in results])
    # Dunn's p-values are Holm's, so no one gap decides them.
    is_shared = settings.test != "dunn" and np.allclose(
        half_widths, half_widths[0], rtol=1e-9, atol=0
    )
    return PostHoc(
        factor=factor.name,
        method=_METHODS[settings.test],
        baseline=None if control is None else names[control],
        critical_difference=float(half_widths[0])
        if is_shared and half_widths[0] < np.inf
        else None,
        levels=tuple(
            Level(
                name=names[level],
                mean=origin + float(means.values[level]),
                mean_rank=None if ranks is None else float(ranks[level]),
                letters=own_letters,
            )
            for level, own_letters in zip(order, letters, strict=True)
        ),
        pairs=tuple(
            LevelPair(
                a=names[pair.a],
                b=names[pair.b],
                difference=pair.difference,
                low=pair.low,
                high=pair.high,
                pvalue=pair.pvalue,
                significant=pair.pvalue <= settings.alpha,
            )
            for pair in results
        ),
    )


def _test(
    study: FactorStudy, means: Means, control: int | None, settings: AnovaSettings
) -> tuple[Sequence[PairResult], Floats | None]:
    """The pairs, and the mean ranks if the test is on ranks."""
    k, confidence = len(means.values), 1 - settings.alpha
    asked_by = option("post_hoc", settings.test)
    match settings.test, control:
        case "tukey", _:
            return family_results(means.tukey(*every_pair(k)), confidence), None
        case "dunnett", int(baseline):
            return family_results(means.dunnett(*control_pairs(k, baseline)), confidence), None
        case "games_howell", _:
            return games_howell(study.groups(asked_by, at_least=2), confidence=confidence), None
        case "dunn", _:
            groups = study.groups(asked_by)
            ranks = ties.midranks(np.concatenate(groups))
            ends = np.cumsum([len(group) for group in groups])
            mean_ranks = np.array([part.mean() for part in np.split(ranks, ends[:-1])])
            return dunn(groups, control=control, confidence=confidence), mean_ranks
    table = study.by_block(asked_by)
    mean_ranks = ties.midranks(table).mean(axis=0)
    if control is None:
        return nemenyi(table, confidence=confidence), mean_ranks
    return bonferroni_dunn(table, control=control, confidence=confidence), mean_ranks


def _control(factor: Factor, baseline: str) -> int:
    if baseline not in factor.levels:
        raise NoflukeError(
            f"{option('baseline', baseline)} is not a level of the first factor, {factor.name}, "
            f"which has {listing(factor.levels, most=20)}."
        )
    return factor.levels.index(baseline)
