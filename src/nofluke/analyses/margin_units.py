"""Catch a margin given in percent for scores in fractions, or the reverse."""

from dataclasses import replace

from nofluke.columns import vocabulary
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.inference.study import Study

_WIDE_FOR_FRACTIONS = 0.2
_NARROW_FOR_PERCENTAGES = 0.05


def refuse_mixed_units(study: Study) -> None:
    """In a gate this is an error, since nobody reads the caveats of one that passes."""
    for caveat in study.caveats if vocabulary.is_share(study.score) else ():
        if caveat.code == "mixed_units":
            raise NoflukeError(caveat.message)


def with_unit_checked(study: Study, amount: float | None, keyword: str) -> Study:
    """Refuse an amount that no two scores could differ by, and doubt one that looks mistyped."""
    if not amount or study.score_range is None:
        return study
    low, high = study.score_range
    size, given = abs(amount), option(keyword, amount)
    is_share = vocabulary.is_share(study.score)
    if low >= 0 and high <= 1 and size >= _WIDE_FOR_FRACTIONS:
        remedy = f"If you mean {amount:g}%, pass {option(keyword, amount / 100)}."
        if is_share and size >= 1:
            raise NoflukeError(
                f"{given} covers every possible difference in {study.score}, which runs from 0 "
                f"to 1. {remedy}"
            )
        message = f"{given} is in the units of {study.score}, which is within 0 to 1 here. {remedy}"
    elif is_share and 1 < high <= 100 and size <= _NARROW_FOR_PERCENTAGES:
        message = (
            f"{given} is in the units of {study.score}, which seems to be in percent. If you mean "
            f"{100 * amount:g}%, pass {option(keyword, 100 * amount)}."
        )
    else:
        return study
    return replace(study, caveats=(*study.caveats, Caveat(code="unit_in_doubt", message=message)))
