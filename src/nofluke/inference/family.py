"""Which pairs of models are tested, and at what level."""

from collections.abc import Sequence

import numpy as np

from nofluke.core import limits, ties
from nofluke.core.arrays import Ints
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.core.results import Interval
from nofluke.inference.analysis import Analysis
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study


def best_first(analysis: Analysis[Study], estimates: Sequence[Interval]) -> Ints:
    """By mean rank where the design has one, then by score, then by name."""
    scores = np.array([estimate.estimate for estimate in estimates])
    keys = [ties.midranks(-analysis.study.sign * scores)]
    if (mean_ranks := analysis.mean_ranks()) is not None:
        keys.append(ties.midranks(mean_ranks))
    return np.lexsort(keys)


def family(study: Study, order: Ints, baseline: str | None) -> tuple[Ints, Ints]:
    """The pairs to test: each model against the baseline, or against each one placed below it."""
    if baseline is None:
        upper, lower = np.triu_indices(len(order), k=1)
        return order[upper], order[lower]
    others = order[order != study.models.index(baseline)]
    return others, np.full_like(others, study.models.index(baseline))


def planning_level(settings: Settings, comparisons: int) -> float:
    """The one-sided level that a pair must reach whatever the others do: Bonferroni's."""
    shares = 1 if settings.correction == "none" else comparisons + settings.others.size
    return settings.alpha / settings.sides / shares


def check_model(study: Study, name: str, keyword: str) -> None:
    if name not in study.models:
        raise NoflukeError(
            f"{option(keyword, name)} is not among the models: {listing(study.models, most=12)}."
        )


def check_family(study: Study, settings: Settings) -> None:
    if settings.baseline is None:
        limits.ALL_PAIRS_MODELS.check(len(study.models))
        return
    check_model(study, settings.baseline, "baseline")
    if settings.correction == "shaffer":
        raise NoflukeError(
            f"Shaffer's correction is for all pairs. With {option('baseline')}, use holm."
        )


def check_control(analysis: Analysis[Study]) -> None:
    if analysis.test.needs_baseline and analysis.settings.baseline is None:
        raise NoflukeError(
            f"{option('test', analysis.test.name)} compares with a control: pass "
            f"{option('baseline')}."
        )


def check_one_sided(analysis: Analysis[Study], contrasts: Contrasts) -> None:
    settings = analysis.settings
    if settings.alternative == "two-sided":
        return
    asked = option("alternative", settings.alternative)
    if settings.baseline is None:
        raise NoflukeError(
            f"{asked} is about model − baseline, and the side must be chosen before the scores are "
            f"seen. Name the {option('baseline')}."
        )
    if settings.margin is not None:
        raise NoflukeError(
            f"{asked} takes no {option('margin')}. For a one-sided test against a margin, use "
            "nofluke gate."
        )
    if contrasts.simultaneous or not analysis.test.gives_interval:
        raise NoflukeError(
            f"{option('test', analysis.test.name)} is two-sided. Leave out {option('test')} or "
            f"{option('alternative')}."
        )
    if settings.correction == "max_t":
        raise NoflukeError(f"Max-t is two-sided. With {asked}, use {option('correction', 'holm')}.")
    if settings.alpha >= 0.5:
        raise NoflukeError(f"With {asked}, {option('alpha')} must be under 0.5.")
