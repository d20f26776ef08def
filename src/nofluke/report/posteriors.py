"""The Bayesian part of a comparison's report."""

from collections.abc import Sequence

from nofluke.analyses.comparison.bayesian import BayesianView, chances, conclusion
from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.core.results import Posterior
from nofluke.report import numbers, phrases
from nofluke.report.comparison_grids import pair_names
from nofluke.report.document import Block, Paragraph, Section
from nofluke.report.grid import Cell, Grid, numeric
from nofluke.report.posterior_charts import posterior_charts
from nofluke.report.verdicts import TONES

_OUTCOMES = {"better": "P(better)", "equivalent": "P(equivalent)", "worse": "P(worse)"}


def bayesian_section(comparison: Comparison, shown: Sequence[Pair], *, full: bool) -> Section:
    view, rows = comparison.bayes, _rows(shown)
    assert view is not None
    blocks: list[Block] = [posterior_grid(comparison, shown)]
    if sentence := _disagreement(comparison, rows):
        blocks.append(Paragraph(sentence))
    if full:
        blocks += posterior_charts(comparison, view, rows)
    return Section(title="Posterior probabilities", blocks=blocks)


def _rows(shown: Sequence[Pair]) -> list[tuple[Pair, Posterior]]:
    return [(pair, pair.posterior) for pair in shown if pair.posterior is not None]


def posterior_grid(comparison: Comparison, shown: Sequence[Pair]) -> Grid:
    settings, view, rows = comparison.settings, comparison.bayes, _rows(shown)
    assert view is not None
    columns = pair_names([pair for pair, _ in rows])
    for place, (outcome, title) in enumerate(_OUTCOMES.items()):
        if outcome != "equivalent" or settings.margin:
            columns[numeric(title)] = [
                Cell(
                    numbers.chance(chance := chances(posterior)[place]),
                    chance,
                    tone=TONES[outcome] if chance >= settings.confidence else "plain",
                )
                for _, posterior in rows
            ]
    notes = [
        f"{phrases.capitalised(view.method.name)}: {_meaning(comparison, view, rows[0][1])}.",
        f"The prior is {view.prior}.",
    ]
    if not settings.margin:
        notes.append("Without --margin, any lead counts as better, however small.")
    return Grid.by_column("posteriors", columns, *notes)


def _meaning(comparison: Comparison, view: BayesianView, posterior: Posterior) -> str:
    outcomes = "better or worse"
    if posterior.margin:
        outcomes = f"better by over {posterior.margin:g}, within that, or worse by more"
    if posterior.question == "mean_difference":
        score = phrases.score_name(view.estimand, comparison.study.score)
        return f"the probability that the first model's true {score} is {outcomes}"
    where = "on the next data set" if posterior.question == "next_dataset" else "across data sets"
    return (
        f"the probability that each outcome for the first model ({outcomes}) is the most probable "
        f"one {where}, which is not how often it happens"
    )


def _disagreement(comparison: Comparison, rows: Sequence[tuple[Pair, Posterior]]) -> str:
    """Why the posterior and the verdict disagree, for the first pair where they do."""
    level = comparison.settings.confidence
    differing = [row for row in rows if conclusion(row[1], level) != row[0].verdict]
    if not differing:
        return ""
    pair, posterior = differing[0]
    chance, title = max(zip(chances(posterior), _OUTCOMES.values(), strict=True))
    if conclusion(posterior, level) == "inconclusive":
        place = list(_OUTCOMES).index(pair.verdict)
        title, figure = _OUTCOMES[pair.verdict], f"only {numbers.chance(chances(posterior)[place])}"
    else:
        figure = numbers.chance(chance)
    return (
        f"For {pair.a} vs {pair.b} the verdict is {pair.verdict} while {title} is {figure}, "
        f"because {_reason(comparison, pair, posterior)}."
    )


def _reason(comparison: Comparison, pair: Pair, posterior: Posterior) -> str:
    settings, many = comparison.settings, len(comparison.pairs) > 1
    concluded = conclusion(posterior, settings.confidence)
    if any(caveat.code == "no_variation" for caveat in posterior.caveats):
        return "the differences do not vary, and the posterior takes that at face value"
    if pair.verdict in ("better", "worse") and posterior.equivalent > settings.alpha / 2:
        return (
            "the test asks whether the difference is other than 0, and the posterior whether it "
            f"passes the margin of {posterior.margin:g}"
        )
    if pair.verdict == "inconclusive" and concluded != "equivalent":
        if pair.pvalue <= settings.alpha:
            return (
                f"the verdict allows for {len(comparison.pairs):,} comparisons, and the posterior "
                "looks at one pair alone"
            )
        if pair.pvalue <= settings.sides * settings.alpha and not comparison.simultaneous:
            return "the test is two-sided, and the probability counts one side only"
    if posterior.question != "mean_difference":
        return "the posterior asks only which outcome is the most probable, not how far it leads"
    if pair.verdict == "inconclusive":
        family = " and for every comparison" if many else ""
        return (
            f"the test must hold its error rate in the worst case{family}, and the posterior "
            "averages over what its prior allows"
        )
    if pair.verdict == "equivalent" and min(posterior.a_better, posterior.b_better) > 0.001:
        return "the tests allow α beyond each edge of the margin, and the posterior counts both"
    return "the posterior rests on a prior and a model of the scores that the test does not share"
