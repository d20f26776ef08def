"""A comparison as a document."""

from collections.abc import Iterator

from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.analyses.comparison.robustness import Robustness
from nofluke.core.charts import Chart
from nofluke.report import answers, phrases
from nofluke.report import comparison_grids as grids
from nofluke.report.document import Block, Document, Section, paragraph
from nofluke.report.methods import CORRECTIONS, comparison_methods
from nofluke.report.picked import picked_sections

# How many rows a brief document shows.
MOST_MODELS = 60
MOST_PAIRS = 10
MOST_PARTS = 12


def comparison_document(
    comparison: Comparison, *, full: bool, checked: Robustness | None = None
) -> Document:
    sections = _full_sections(comparison, checked) if full else _brief_sections(comparison)
    return Document(
        title="Model comparison",
        facts=tuple(_facts(comparison)),
        answer=answers.answer(comparison),
        sections=tuple(sections),
        caveats=comparison.caveats,
        methods=comparison_methods(comparison) if full else None,
    )


def _facts(comparison: Comparison) -> Iterator[tuple[str, str]]:
    settings = comparison.settings
    yield phrases.design_fact(comparison.study, comparison.extent)
    yield "Score", phrases.direction(comparison.study)
    yield from phrases.column_facts(comparison.study)
    if comparison.method is not None:
        terms = [comparison.method.name]
        if comparison.family_size > 1 and not comparison.simultaneous:
            terms.append(
                f"{CORRECTIONS[settings.correction].name} for {comparison.family_size:,} pairs"
            )
        if settings.alternative != "two-sided":
            terms.append(phrases.sides(settings.alternative))
        terms.append(f"α = {settings.alpha:g}")
        if settings.margin:
            terms.append(f"margin {settings.margin:g}")
        yield "Test", ", ".join(terms)


def _pairs_that_matter(comparison: Comparison) -> tuple[Pair, ...]:
    """All where they are few; else those with the baseline, or the leader's nearest rivals."""
    if len(comparison.pairs) <= MOST_PAIRS:
        return comparison.pairs
    return comparison.headline_pairs[: MOST_PAIRS if comparison.best is not None else MOST_MODELS]


def _power_line(comparison: Comparison) -> list[Block]:
    still_open = (pair for pair in comparison.pairs if pair.verdict == "inconclusive")
    pair = next((pair for pair in still_open if pair in _pairs_that_matter(comparison)), None)
    return [] if pair is None else [paragraph(answers.power_sentence(comparison, pair))]


def _supplement(comparison: Comparison, *, title: str) -> Iterator[Section]:
    if sentences := comparison.supplement.sentences:
        yield Section(title=title, blocks=tuple(map(paragraph, sentences)))


def _brief_sections(comparison: Comparison) -> Iterator[Section]:
    yield Section(title="", blocks=(grids.ranking(comparison, most=MOST_MODELS, full=False),))
    shown = _pairs_that_matter(comparison)
    if shown:
        yield Section(title="", blocks=(grids.pairs(comparison, shown), *_power_line(comparison)))
    yield from picked_sections(comparison, full=False)
    yield from _supplement(comparison, title="")
    if comparison.parts:
        yield Section(title="", blocks=(grids.parts(comparison, most=MOST_PARTS),))
    yield from _bayesian_sections(comparison, shown, full=False)


def _full_sections(comparison: Comparison, checked: Robustness | None) -> Iterator[Section]:
    from nofluke.report.comparison_charts import forest, ranking_charts

    ranking = grids.ranking(comparison, most=None, full=True)
    yield Section(title="Ranking", blocks=(ranking, *ranking_charts(comparison)))
    few = len(comparison.pairs) <= MOST_PAIRS
    shown = comparison.pairs if few else comparison.headline_pairs
    if shown:
        overview: list[Block] = [forest(comparison)]
        if comparison.best is not None and len(comparison.models) > 2:
            overview.append(grids.matrix(comparison))
        overview.append(grids.pairs(comparison, comparison.pairs, full=True))
        yield Section(title="Pairs", blocks=tuple(overview))
        yield Section(
            title="Effect sizes and power",
            blocks=(*_power_line(comparison), grids.power(comparison, shown)),
        )
    yield from picked_sections(comparison, full=True)
    yield from _supplement(comparison, title="Further findings")
    if comparison.parts:
        title = f"Each {phrases.wording(comparison.study.design).part}"
        yield Section(title=title, blocks=(grids.parts(comparison, most=None),))
    yield from _bayesian_sections(comparison, shown, full=True)
    if checked is not None:
        blocks: list[Block] = [paragraph(answers.robustness_sentence(comparison, checked))]
        if checked.other_method or checked.omissions:
            blocks.append(grids.robustness(comparison, checked))
        yield Section(title="Robustness", blocks=tuple(blocks))


def comparison_charts(comparison: Comparison) -> list[Chart]:
    """The full document's charts, without the cost of its robustness checks."""
    from nofluke.report.comparison_charts import forest, ranking_charts

    charts = ranking_charts(comparison)
    if comparison.pairs:
        charts.append(forest(comparison))
    for section in _bayesian_sections(comparison, _pairs_that_matter(comparison), full=True):
        charts += [block for block in section.blocks if isinstance(block, Chart)]
    return charts


def _bayesian_sections(
    comparison: Comparison, shown: tuple[Pair, ...], *, full: bool
) -> Iterator[Section]:
    if comparison.bayes is not None:
        from nofluke.report.posteriors import bayesian_section

        yield bayesian_section(comparison, shown, full=full)
