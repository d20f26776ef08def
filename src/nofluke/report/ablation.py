"""The wording of an ablation."""

from collections.abc import Iterator

from nofluke.analyses.anova.outcomes import Anova
from nofluke.core.charts import IntervalChart
from nofluke.core.errors import listing
from nofluke.report import numbers
from nofluke.report.document import Block
from nofluke.report.grid import Cell, Column, Columns, Grid, numeric
from nofluke.report.verdicts import verdict_cell, verdict_row

_VERBS = {
    "helps": ("helps", "help"),
    "hurts": ("hurts", "hurt"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
}


def _places(anova: Anova) -> int:
    return numbers.places_for((e.high - e.low for e in anova.effects), anova.effects[0].estimate)


def ablation_answer(anova: Anova, score: str, proviso: str) -> str:
    places, found = _places(anova), {verdict: list[str]() for verdict in _VERBS}
    for effect in sorted(anova.effects, key=lambda effect: -abs(effect.estimate)):
        size = numbers.fixed(effect.estimate, places, signed=True)
        found[anova.verdict(effect)].append(f"{effect.factor} ({size})")
    clauses = [
        f"{listing(names, most=4)} {_VERBS[verdict][len(names) > 1]}"
        for verdict, names in found.items()
        if names
    ]
    return f"For mean {score}{proviso}: {'; '.join(clauses)}."


def ablation_blocks(anova: Anova, score: str, *, full: bool) -> Iterator[Block]:
    effects, places, level = anova.effects, _places(anova), numbers.percent(1 - anova.alpha)
    notes = [f"Mean {score} with the component on, less off."]
    if len(effects) > 1:
        additive = all(len(term.factors) == 1 for term in anova.terms)
        notes += [
            "Effects are taken to add up." if additive else "Each is averaged over the others.",
            "The p-values have Holm's correction; each interval is for one effect alone.",
        ]
    columns: Columns = {
        Column("Component"): [e.factor for e in effects],
        numeric("Effect"): [Cell.fixed(e.estimate, places, signed=True) for e in effects],
        numeric(f"{level} interval"): [
            Cell.span(e.low, e.high, places, signed=True) for e in effects
        ],
        numeric("p"): [Cell.pvalue(e.adjusted_pvalue, anova.alpha) for e in effects],
        Column("Verdict"): [verdict_cell(anova.verdict(e)) for e in effects],
    }
    yield Grid.by_column("effects", columns, *notes)
    if full:
        yield IntervalChart(
            name="effects",
            main=True,
            caption=f"Each component's effect on mean {score}, with its {level} interval.",
            rows=tuple(
                verdict_row(e.factor, e.estimate, e.low, e.high, anova.verdict(e)) for e in effects
            ),
            axis=f"mean {score}, on − off",
            reference=0.0,
        )
