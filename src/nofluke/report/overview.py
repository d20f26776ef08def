"""Several scores or slices as one document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nofluke.analyses.comparison.overview import Overview
from nofluke.core.errors import counted, listing
from nofluke.inference import variation
from nofluke.inference.variation import Variation
from nofluke.inference.verdicts import FOR_EQUALITY_ONLY
from nofluke.report import comparison_grids, numbers, phrases
from nofluke.report.document import Block, Cite, Document, Paragraph, sections_of
from nofluke.report.grid import Column, Grid, numeric
from nofluke.report.methods import CORRECTIONS, SIGNATURE, cited, details_of
from nofluke.report.overview_blocks import overview_chart, overview_grid, picked_grids, sole_pairs


def overview_document(overview: Overview, *, full: bool) -> Document:
    alpha = overview.settings.alpha
    first: list[Block] = [overview_grid(overview, full=full)]
    first += variation_blocks(overview.variations, alpha, is_one_score=overview.is_one_score)
    first += picked_grids(overview)
    blocks = {"Overview": first, "Further findings": list(_findings(overview, full=full))}
    if full:
        first.append(overview_chart(overview))
        blocks |= _details(overview)
    proviso = phrases.proviso(each.study for each in overview.comparisons)
    return Document(
        title="Model comparison",
        facts=tuple(_facts(overview)),
        answer=f"{_answer(overview)}{proviso}.",
        sections=sections_of(blocks, full=full),
        caveats=overview.caveats,
        methods=_methods(overview) if full else None,
    )


def variation_blocks(
    variations: Sequence[Variation], alpha: float, *, is_one_score: bool
) -> Iterator[Block]:
    """A sentence for one pair, or a table for several."""

    def worst(each: Variation) -> str:
        sign = "+" * (each.worst_difference > 0)
        return f"{each.worst_slice} ({sign}{numbers.significant(each.worst_difference, 2)})"

    if len(variations) == 1:
        (each,) = variations
        p, varies = numbers.p_equals(each.pvalue, alpha), each.pvalue <= alpha
        hedge = "" if varies else ", which may be chance"
        yield Paragraph(
            f"The difference {'varies' if varies else 'is not shown to vary'} between slices "
            f"({p}). {each.a} does worst in {worst(each)}{hedge}."
        )
    elif variations:
        columns = {} if is_one_score else {Column("Score"): [each.score for each in variations]}
        columns |= {
            Column("Model"): [each.a for each in variations],
            Column("vs"): [each.b for each in variations],
            numeric("Adj. p"): [numbers.pvalue(each.adjusted_pvalue, alpha) for each in variations],
            Column("Does worst in"): list(map(worst, variations)),
        }
        note = "A small p shows that the pair's difference varies between slices."
        yield Grid.by_column("variation", columns, note)


def _noun(overview: Overview) -> str:
    return "score" if overview.by is None else "slice" if overview.is_one_score else "part"


def _facts(overview: Overview) -> Iterator[tuple[str, str]]:
    first, studies = overview.comparisons[0], [each.study for each in overview.comparisons]
    is_shared = overview.whole or len({each.extent for each in overview.comparisons}) == 1
    where = "" if is_shared else f" (in {next(iter(overview.parts))})"
    yield phrases.design_fact(first.study, first.extent + where)
    yield "Score", phrases.directions(studies)
    if overview.by is not None:
        yield "Slices", f"by {overview.by}"
    yield from phrases.column_facts(first.study)
    if tests := listing(dict.fromkeys(e.method.name for e in overview.comparisons if e.method)):
        margins = dict.fromkeys(f"{m:g}" for e in overview.comparisons if (m := e.settings.margin))
        margin = f", margin {listing(margins)}" if margins else ""
        family = f"{_correction(overview)[0]} for {counted(overview.size, 'comparison')}"
        if first.settings.alternative != "two-sided":
            family += f", {phrases.sides(first.settings.alternative)}"
        yield "Test", f"{tests}, {family}, α = {first.settings.alpha:g}{margin}"


def _correction(overview: Overview) -> tuple[str, tuple[str, ...]]:
    """Its name and citations."""
    first, between = overview.comparisons[0], CORRECTIONS["bonferroni"]
    within = CORRECTIONS[first.settings.correction]
    if first.simultaneous and within.key != "none":
        return between.name, between.cites
    if within.key in FOR_EQUALITY_ONLY:
        return f"{within.name} and then {between.name}", within.cites + between.cites
    return within.name, within.cites


def _answer(overview: Overview) -> str:
    parts, noun = overview.parts, _noun(overview)
    every = "both" if len(parts) == 2 else f"all {len(parts)}"
    every = f"{every} {noun}s" if len(parts) > 1 else next(iter(parts))
    if not overview.size:
        return f"{overview.comparisons[0].models[0].name} is the only model here"
    if pairs := sole_pairs(overview):
        return _of_one_pair(
            overview, [pair.verdict for pair in pairs], pairs[0].a, pairs[0].b, every
        )
    if (baseline := overview.settings.baseline) is not None:
        found = [pair for part in parts.values() for pair in part.pairs]
        better, worse = ({p.a for p in found if p.verdict == way} for way in ("better", "worse"))
        groups = {
            f"better in some {noun} and not shown worse in any": better - worse,
            "better in some and worse in others": better & worse,
            f"worse in some {noun} and not shown better in any": worse - better,
        }
        clauses = [
            f"{listing(sorted(names), most=4)} {'is' if len(names) == 1 else 'are'} {words}"
            for words, names in groups.items()
            if names
        ]
        return f"Against {baseline}: {'; '.join(clauses) or 'no model is shown better or worse'}"
    by_part = _of_leaders(overview, every)
    if overview.whole and {pair.verdict for pair in overview.whole.headline_pairs} == {"better"}:
        return (
            f"Overall, {overview.whole.models[0].name} is better than every other model. {by_part}"
        )
    return by_part


def _of_leaders(overview: Overview, every: str) -> str:
    parts, noun = overview.parts, _noun(overview)
    names = list(overview.comparisons[0].scores)
    unbeaten = [name for name in names if all(name in (p.best or ()) for p in parts.values())]
    if not unbeaten:
        return f"No model is best in {every}: each is worse than another in some {noun}"
    if len(unbeaten) == 1:
        return f"Only {unbeaten[0]} could be the best in {every}"
    if all(len(part.best or ()) == len(part.models) for part in parts.values()):
        return f"These data cannot separate the {len(names)} models in any {noun}"
    if len(unbeaten) == 2:
        return f"Either {unbeaten[0]} or {unbeaten[1]} could be the best in {every}"
    return f"Any of {listing(unbeaten, most=4)} could be the best in {every}"


def _of_one_pair(overview: Overview, verdicts: list[str], a: str, b: str, every: str) -> str:
    overall = verdicts.pop(0) if overview.whole else None

    def where(verdict: str) -> str:
        names = [name for name, own in zip(overview.parts, verdicts, strict=True) if own == verdict]
        places = every if len(names) == len(verdicts) else listing(names, most=4)
        return " and ".join(["overall"] * (overall == verdict) + [f"in {places}"] * bool(names))

    clauses = [
        f"{words} {b} {where(verdict)}"
        for verdict, words in (
            ("better", "better than"),
            ("worse", "worse than"),
            ("equivalent", "equivalent to"),
        )
        if where(verdict)
    ]
    if not clauses:
        place = f"in any {_noun(overview)}"
        return f"These data cannot separate {a} from {b} {'overall or ' * bool(overall)}{place}"
    rest = "; elsewhere these data cannot separate them" * bool(where("inconclusive"))
    return f"{a} is {', and '.join(clauses)}{rest}"


def _headings(overview: Overview) -> list[str]:
    return ["Overall"] * bool(overview.whole) + [f"In {name}" for name in overview.parts]


def _findings(overview: Overview, *, full: bool) -> Iterator[Block]:
    """What the one table has no place for."""
    has_chances = bool(sole_pairs(overview))
    parts = zip(_headings(overview), overview.comparisons, strict=True)
    for number, (heading, part) in enumerate(parts, 1):
        if part.supplement.sentences and (full or part.supplement.is_asked):
            yield Paragraph(f"{heading}: {' '.join(part.supplement.sentences)}")
        if part.bayes is not None and not has_chances:
            from nofluke.report.posteriors import posterior_grid

            grid = posterior_grid(part, part.headline_pairs)
            yield replace(grid, name=f"{grid.name}_{number}", caption=f"{heading}. {grid.caption}")


def _details(overview: Overview) -> dict[str, list[Block]]:
    """Each part's own tables, where the overview does not hold all that they say."""
    if sole_pairs(overview):
        return {}
    titles = _headings(overview)
    details: dict[str, list[Block]] = {}
    for number, (title, part) in enumerate(zip(titles, overview.comparisons, strict=True), 1):
        grids = [comparison_grids.ranking(part, most=None, full=True)]
        grids += [comparison_grids.pairs(part, part.pairs, full=True)] if part.pairs else []
        details[title] = [replace(grid, name=f"{grid.name}_{number}") for grid in grids]
    return details


def _methods(overview: Overview) -> Paragraph:
    first, studies = overview.comparisons[0], [each.study for each in overview.comparisons]
    slices = "" if overview.by is None else f", in each slice by {overview.by}"
    parts: list[str | Cite] = [
        f"We evaluated {counted(len(first.study.models), 'model')} by "
        f"{listing(dict.fromkeys(study.score for study in studies), most=50)}{slices}"
        f"{' and overall' * bool(overview.whole)}. ",
        *dict.fromkeys(map(phrases.exclusions, studies)),
    ]
    methods = {each.method.key: each.method for each in overview.comparisons if each.method}
    for method in methods.values():
        parts += ["Models were compared by ", *cited(method)]
        sides = phrases.sides(first.settings.alternative)
        parts += [f", {sides} at α = {first.settings.alpha:g}", details_of(method)]
    if methods:
        name, cites = _correction(overview)
        parts += [f"All {overview.size:,} p-values were one family, with {name}", *map(Cite, cites)]
        parts += [". ", *(f"{note} " for note in phrases.widening_note(first))]
    if overview.variations:
        parts += ["Variation between slices was tested by ", *cited(variation.METHOD)]
        parts += [details_of(variation.METHOD)]
    return Paragraph(*parts, SIGNATURE)
