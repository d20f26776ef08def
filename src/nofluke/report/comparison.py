"""A comparison as a document."""

from collections.abc import Iterator, Sequence

from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.core.charts import Chart
from nofluke.report import answers, phrases
from nofluke.report import comparison_grids as grids
from nofluke.report.document import Block, Document, Paragraph, Section, sections_of
from nofluke.report.methods import CORRECTIONS, comparison_methods
from nofluke.report.picked import picked_paragraphs

# How many rows a brief document shows.
MOST_MODELS = 60
MOST_PAIRS = 10
MOST_PARTS = 12


def comparison_document(comparison: Comparison, *, full: bool) -> Document:
    return Document(
        title="Model comparison",
        facts=tuple(_facts(comparison)),
        answer=answers.answer(comparison),
        sections=tuple(_sections(comparison, full=full)),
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
    return [] if pair is None else [Paragraph(answers.power_sentence(comparison, pair))]


def _sections(comparison: Comparison, *, full: bool) -> Iterator[Section]:
    shown = _pairs_that_matter(comparison)
    if full and len(comparison.pairs) > MOST_PAIRS:
        shown = comparison.headline_pairs
    blocks = _full_blocks(comparison, shown) if full else _brief_blocks(comparison, shown)
    blocks["The picked winner"] = list(picked_paragraphs(comparison, full=full))
    blocks["Further findings"] = list(map(Paragraph, comparison.supplement.sentences))
    if comparison.parts:
        title = f"Each {phrases.wording(comparison.study.design).part}"
        blocks[title] = [grids.parts(comparison, most=None if full else MOST_PARTS)]
    yield from sections_of(blocks, full=full)
    yield from _bayesian_sections(comparison, shown, full=full)


def _brief_blocks(comparison: Comparison, shown: Sequence[Pair]) -> dict[str, list[Block]]:
    return {
        "Ranking": [grids.ranking(comparison, most=MOST_MODELS, full=False)],
        "Pairs": [grids.pairs(comparison, shown), *_power_line(comparison)] if shown else [],
    }


def _full_blocks(comparison: Comparison, shown: Sequence[Pair]) -> dict[str, list[Block]]:
    from nofluke.report.comparison_charts import forest, ranking_charts

    ranking = grids.ranking(comparison, most=None, full=True)
    blocks: dict[str, list[Block]] = {"Ranking": [ranking, *ranking_charts(comparison)]}
    if shown:
        blocks["Pairs"] = [forest(comparison)]
        if comparison.best is not None and len(comparison.models) > 2:
            blocks["Pairs"].append(grids.matrix(comparison))
        blocks["Pairs"].append(grids.pairs(comparison, comparison.pairs, full=True))
        power = grids.power(comparison, shown)
        blocks["Effect sizes and power"] = [*_power_line(comparison), power]
    return blocks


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
