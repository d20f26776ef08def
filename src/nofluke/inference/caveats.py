"""Caveats that several designs raise."""

from collections.abc import Iterator

import numpy as np

from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import listing
from nofluke.core.results import Caveat
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study
from nofluke.stats.corrections import adjust


def named_pairs(study: Study, a: Ints, b: Ints, chosen: Bools) -> str:
    pairs = zip(a[chosen], b[chosen], strict=True)
    return listing((f"{study.models[i]} vs {study.models[j]}" for i, j in pairs), most=3)


def no_variation(study: Study, a: Ints, b: Ints, errors: Floats, unit: str) -> Iterator[Caveat]:
    if np.any(constant := errors == 0):
        yield Caveat(
            code="no_variation",
            message=f"For {named_pairs(study, a, b, constant)}, the difference is the same in "
            f"every {unit}. A t test then has no measure of the noise, so it claims nothing. If "
            "the scores are rounded, give more digits; if the models are deterministic, compare "
            "their scores on each test item.",
        )


def out_of_reach(least: Floats, settings: Settings, amount: str) -> Iterator[Caveat]:
    """`least` holds the smallest tail that each pair's exact test could have given."""
    # Max-t never takes a p below its own value.
    correction = "none" if settings.correction == "max_t" else settings.correction
    family = np.concatenate([np.minimum(settings.sides * least, 1.0), *settings.others.pvalues])
    adjusted = adjust(family, method=correction)[: len(least)]
    if adjusted.min() > settings.alpha:
        kind = "adjusted p" if len(family) > 1 else "p"
        what = "win" if settings.margin and not settings.gating else "outcome"
        yield Caveat(
            code="cannot_be_significant",
            message=f"With {amount}, no {what} could have been significant: the smallest "
            f"possible {kind} is {adjusted.min():.3g}. Gather more"
            + (", or compare fewer models." if len(least) > 1 else "."),
        )


def depends_on_other_models(*_: object) -> Iterator[Caveat]:
    yield Caveat(
        code="depends_on_other_models",
        message="This test ranks all the models together, so a pair's verdict can change when "
        "another model joins or leaves the table. The default test uses the two models' scores "
        "alone.",
    )
