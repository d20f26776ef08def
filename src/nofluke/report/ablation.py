"""The wording of an ablation."""

from collections.abc import Iterator

from nofluke.analyses.anova.outcomes import Anova, Effect
from nofluke.core.charts import IntervalChart, IntervalRow, Tone
from nofluke.core.errors import listing
from nofluke.report import numbers
from nofluke.report.document import Block, Cell, Column, Grid

_TONES: dict[str, Tone] = {"helps": "good", "hurts": "bad", "inconclusive": "muted"}


def _verdict(effect: Effect, anova: Anova) -> str:
    if effect.adjusted_pvalue > anova.alpha:
        return "inconclusive"
    return "helps" if (effect.estimate > 0) == anova.higher_is_better else "hurts"


def _places(anova: Anova) -> int:
    return numbers.places_for((e.high - e.low for e in anova.effects), anova.effects[0].estimate)


def ablation_answer(anova: Anova, score: str, proviso: str) -> str:
    places, found = _places(anova), {verdict: list[str]() for verdict in _TONES}
    for effect in sorted(anova.effects, key=lambda effect: -abs(effect.estimate)):
        size = numbers.fixed(effect.estimate, places, signed=True)
        found[_verdict(effect, anova)].append(f"{effect.factor} ({size})")
    verbs = {"helps": ("helps", "help"), "hurts": ("hurts", "hurt")}
    verbs["inconclusive"] = ("is inconclusive", "are inconclusive")
    clauses = [
        f"{listing(names, most=4)} {verbs[verdict][len(names) > 1]}"
        for verdict, names in found.items()
        if names
    ]
    return f"For mean {score}{proviso}: {'; '.join(clauses)}."


def ablation_blocks(anova: Anova, score: str, *, full: bool) -> Iterator[Block]:
    effects, places, level = anova.effects, _places(anova), numbers.percent(1 - anova.alpha)
    verdicts = [_verdict(effect, anova) for effect in effects]
    notes = [f"Mean {score} with the component on, less off."]
    if len(effects) > 1:
        additive = all(len(term.factors) == 1 for term in anova.terms)
        notes += [
            "Effects are taken to add up." if additive else "Each is averaged over the others.",
            "The p-values have Holm's correction; each interval is for one effect alone.",
        ]
    yield Grid.by_column(
        "effects",
        {
            Column("Component"): [e.factor for e in effects],
            Column("Effect", numeric=True): [
                Cell(numbers.fixed(e.estimate, places, signed=True), e.estimate) for e in effects
            ],
            Column(f"{level} interval", numeric=True): [
                Cell(numbers.span(e.low, e.high, places, signed=True), e.low) for e in effects
            ],
            Column("p", numeric=True): [
                Cell(numbers.pvalue(e.adjusted_pvalue, anova.alpha), e.adjusted_pvalue)
                for e in effects
            ],
            Column("Verdict"): [Cell(verdict, tone=_TONES[verdict]) for verdict in verdicts],
        },
        notes,
    )
    if full:
        yield IntervalChart(
            name="effects",
            main=True,
            caption=f"Each component's effect on mean {score}, with its {level} interval.",
            rows=tuple(
                IntervalRow(
                    label=e.factor,
                    estimate=e.estimate,
                    low=e.low,
                    high=e.high,
                    tone=_TONES[verdict],
                    note=verdict,
                )
                for e, verdict in zip(effects, verdicts, strict=True)
            ),
            axis=f"mean {score}, on − off",
            reference=0.0,
        )
