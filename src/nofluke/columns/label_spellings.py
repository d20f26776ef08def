"""What raters' labels mean, however they are written."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from nofluke.core.arrays import Floats, Ints
from nofluke.stats.agreement import Disagreement
from nofluke.table import Labels
from nofluke.table.labels import labels_of

_ANSWERS = dict.fromkeys(("yes", "true", "1", "1.0", "pass", "correct"), "yes")
_ANSWERS |= dict.fromkeys(("no", "false", "0", "0.0", "fail", "incorrect"), "no")
_SCALES = (
    "strongly disagree,disagree,somewhat disagree,slightly disagree,neutral,"
    "neither agree nor disagree,slightly agree,somewhat agree,agree,strongly agree",
    "terrible,very bad,very poor,bad,poor,fair,average,good,very good,excellent",
    "none,very low,low,mild,medium,moderate,high,severe,very high",
    "never,rarely,sometimes,often,usually,always",
)
_FAR_CODES = (-9999, -999, -99, 99, 999, 9999)  # that surveys write for no answer
_LARGEST_GRADE = 20
_FEWEST_ABSTENTIONS = 10


def are_answers(names: Collection[str]) -> bool:
    """Yes and no, in any coding."""
    return all(name.casefold() in _ANSWERS for name in names)


def in_one_spelling(labels: Labels) -> Labels:
    """Yes and no for a mix of their codings, and else the commonest of a word's letter cases."""
    meanings = [name.casefold() for name in labels.names]
    abstains = "pass" in meanings and "fail" not in meanings  # yes, no or pass
    if len(set(meanings)) > 2 and are_answers(meanings) and not abstains:
        usual = _ANSWERS
    elif len(set(meanings)) < len(meanings):
        rarest_first = np.argsort(np.bincount(labels.codes + 1)[1:], kind="stable")
        usual = {meanings[code]: labels.names[code] for code in rarest_first}
    else:
        return labels
    return labels_of(Labels(labels.codes, tuple(usual[each] for each in meanings)).as_series())


def grades_of(names: Sequence[str]) -> Floats | None:
    """None unless all are numbers."""
    grades = pl.Series(names, dtype=pl.String).cast(pl.Float64, strict=False).to_numpy()
    return grades if np.isfinite(grades).all() else None


def scale_ranks(names: Sequence[str]) -> Floats | None:
    """The order of words such as poor, fair and good."""
    words = [name.casefold().replace("_", " ") for name in names]
    for scale in (each.split(",") for each in _SCALES):
        if len(words) > 2 and set(words) <= set(scale):
            return np.argsort(np.argsort(list(map(scale.index, words)))).astype(float)
    return None


def placeholders(items: Ints, labels: Labels) -> list[str]:
    """Numbers that stand for no label: 99 beside grades, or a −1 on which no two raters agree."""
    if (grades := grades_of(labels.names)) is None:
        return []
    is_far = np.isin(grades, _FAR_CODES)
    rest = grades[~is_far]
    if len(rest) < 2 or np.any(rest % 1) or np.abs(rest).max() > _LARGEST_GRADE:
        return []
    is_given = (labels.codes >= 0) & (items >= 0)
    if rest.min() == -1 and _are_abstentions(items[is_given], grades[labels.codes[is_given]]):
        is_far |= grades == -1
    return [labels.names[code] for code in np.flatnonzero(is_far)]


def _are_abstentions(items: Ints, values: Floats) -> bool:
    is_marked = values == -1
    is_paired = np.bincount(items, ~is_marked)[items] > 1
    others = ~is_marked & is_paired
    if min(is_marked.sum(), others.sum()) < _FEWEST_ABSTENTIONS or np.ptp(values[others]) == 0:
        return False
    on_marks = Disagreement.of(items, is_marked * 1.0, "nominal").alpha
    on_others = Disagreement.of(items[others], values[others], "nominal").alpha
    return on_marks < min(0.1, on_others - 0.25)
