"""Words that the reports of compare, gate and plan share."""

import math
from collections.abc import Iterable

from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.columns.layout import role_in_words
from nofluke.core.errors import counted, listing
from nofluke.designs import design_named
from nofluke.designs.design import Wording
from nofluke.inference.study import Study, unit_noun
from nofluke.report import numbers

FAR = 1000  # a pilot cannot estimate a need of over this many times its own size

_ESTIMANDS = {
    "mean": "mean",
    "median": "median",
    "iqm": "interquartile mean",
    "expected_best": "expected best",
    "hodges_lehmann": "Hodges-Lehmann shift",
}
_SCORERS = ("gold", "human", "expert", "judge")  # columns named after who gave the score
_EFFECTS = {
    "cohens_d": "Cohen's d, with the pooled sd",
    "cohens_h": "Cohen's h",
    "d_z": "d_z, the mean difference over the sd of the differences",
    "rank_biserial": "rank-biserial correlation",
}


def wording(design: str) -> Wording:
    return design_named(design).wording


def units(count: int, unit: str, design: str) -> str:
    """'128 data sets', '5 runs a model'."""
    if unit == "run":
        return f"{counted(count, 'run')} {wording(design).runs_of}"
    if unit == "sample":
        return f"{counted(count, 'sample')} an item"
    return counted(count, unit_noun(unit))


def plural(unit: str) -> str:
    return f"{unit_noun(unit)}s"


def at_hand(count: int, unit: str, design: str) -> str:
    """The data of the study. Run counts can differ from model to model, so none is named."""
    return "these runs" if unit == "run" else units(count, unit, design)


def rounded_up(count: int) -> int:
    """To two digits: an amount of data that rests on a pilot's variance deserves no more."""
    step: int = 10 ** max(len(str(count)) - 2, 0)
    return -(-count // step) * step


def direction(study: Study) -> str:
    if study.measures:
        return f"{study.score}: {better_way(study)}"
    guessed = "" if study.direction_guess is None else " (a guess: --direction settles it)"
    return f"{study.score}, {_way(study)} is better{guessed}"


def better_way(study: Study) -> str:
    """'higher is better', or 'auc, higher is better; rmse, lower is better'."""
    if not study.measures:
        return f"{_way(study)} is better"
    ways = {each.name: each.higher_is_better for each in study.measures.values()}
    return "; ".join(
        f"{listing(names, most=6)}, {word} is better"
        for way, word in ((True, "higher"), (False, "lower"))
        if (names := [name for name in ways if ways[name] == way])
    )


def directions(studies: Iterable[Study]) -> str:
    """Scores that point the same way are listed together."""
    groups: dict[str, dict[str, None]] = {}
    for study in studies:
        groups.setdefault(direction(study).removeprefix(study.score), {})[study.score] = None
    return "; ".join(listing(scores, most=20) + way for way, scores in groups.items())


def proviso(studies: Iterable[Study]) -> str:
    """The end of a headline whose direction is a guess."""
    ways = dict.fromkeys(_way(study) for study in studies if study.direction_guess)
    return f", if {listing(ways, last='or')} is better" if ways else ""


def _way(study: Study) -> str:
    return "higher" if study.higher_is_better else "lower"


def exclusions(study: Study) -> str:
    """For a methods paragraph."""
    gone = [*(f"{each}, by choice of rows" for each in study.unselected), *study.left_out]
    assumed = "" if study.direction_guess is None else f"That {_way(study)} is better was assumed. "
    read = f"Each run was scored {study.curves.read}. " if study.curves else ""
    if study.direction is None:
        read += "Scores for which lower is better were negated. "
    read += "".join(f"{c.message} " for c in study.caveats if c.code == "failures_filled")
    return read + assumed + (f"We left out {'; and '.join(gone)}. " if gone else "")


def design_fact(study: Study, extent: str) -> tuple[str, str]:
    read = f"; each run scored {study.curves.read}" if study.curves else ""
    return "Design", f"{study.design}: {counted(len(study.models), 'model')}, {extent}{read}"


def column_facts(study: Study) -> list[tuple[str, str]]:
    roles = [role_in_words(role, column) for role, column in study.roles.items() if role != "score"]
    facts = [("Columns", ", ".join(roles)), ("Left out", "; ".join(study.unselected))]
    return [fact for fact in facts if fact[1]]


def score_name(estimand: str, score: str) -> str:
    """'mean accuracy'; a metric such as macro_f1 is its own name."""
    score += " score" * (score.lower() in _SCORERS)
    return f"{_ESTIMANDS[estimand]} {score}" if estimand in _ESTIMANDS else score


def score_heading(estimand: str, score: str) -> str:
    """For the start of a sentence. The user's own name for a score keeps its case."""
    name = score_name(estimand, score)
    return capitalised(name) if estimand in _ESTIMANDS else name


def score_title(estimand: str) -> str:
    """A column's title."""
    return {"mean": "Mean", "median": "Median", "iqm": "IQM", "elo": "Elo"}.get(estimand, "Score")


def difference_name(estimand: str, score: str) -> str:
    """'Hodges-Lehmann shift in accuracy', 'difference in mean accuracy'."""
    if estimand == "hodges_lehmann":
        return f"{_ESTIMANDS[estimand]} in {score}"
    if estimand == "median_difference":
        return f"median difference in {score}"
    return f"difference in {score_name(estimand, score)}"


def have_intervals(pairs: Iterable[Pair]) -> bool:
    """Tests of mean ranks give none."""
    return not all(math.isnan(pair.low) for pair in pairs)


def hides_means(comparison: Comparison) -> bool:
    """Mean ranks stand in for them where the data sets share no scale."""
    return comparison.models[0].mean_rank is not None and not comparison.study.has_one_scale


def is_widened(comparison: Comparison) -> bool:
    """Whether the intervals that agree with the verdicts differ from those for one pair alone."""
    differs = comparison.adjusted_confidence not in (None, comparison.settings.confidence)
    return differs and have_intervals(comparison.pairs)


def pair_level(comparison: Comparison) -> str:
    """The level of the pairs' intervals as they are shown."""
    if is_widened(comparison) and comparison.adjusted_confidence:
        return numbers.level(comparison.adjusted_confidence)
    return numbers.percent(comparison.settings.confidence)


def widening_note(comparison: Comparison) -> list[str]:
    usual = numbers.percent(comparison.settings.confidence)
    note = f"Intervals are widened from {usual} to agree with the corrected verdicts."
    return [note] * is_widened(comparison)


def effect_name(key: str) -> str:
    return _EFFECTS.get(key, key.replace("_", " "))


def with_article(name: str) -> str:
    """'the paired t test', but "Welch's t test"."""
    return name if name.split()[0].endswith("'s") else f"the {name}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sides(alternative: str) -> str:
    return alternative if alternative == "two-sided" else f"one-sided ({alternative})"
