"""The wording of an analysis of variance."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from nofluke.analyses.anova.outcomes import Anova, AnovaTerm, PostHoc
from nofluke.core.errors import counted, listing
from nofluke.inference.study import counted_range
from nofluke.report import anova_charts as charts
from nofluke.report import anova_grids as grids
from nofluke.report.ablation import ablation_answer, ablation_blocks
from nofluke.report.document import Block, Cite, Document, Paragraph, Section
from nofluke.report.methods import SIGNATURE, cited, details_of
from nofluke.report.numbers import p_equals, significant
from nofluke.report.phrases import capitalised

BRIEF_LEVELS = 12
BRIEF_PAIRS = 11
FULL_PAIRS = 2000
_TYPES = {1: "I", 2: "II", 3: "III"}


def anova_document(anova: Anova, *, full: bool) -> Document:
    return Document(
        title=f"Analysis of variance of {listing(anova.scores)}",
        facts=tuple(_facts(anova)),
        answer=_answer(anova),
        sections=tuple(_sections(anova, full)),
        caveats=anova.caveats,
        methods=_methods(anova) if full else None,
    )


def _answer(anova: Anova) -> str:
    if not anova.effects:
        return " ".join(_findings(anova))
    answer = ablation_answer(anova, _score(anova), _proviso(anova))
    if mixed := [term.term for term in anova.terms if len(term.factors) > 1 and term.significant]:
        answer += f" Some effects depend on each other: {listing(mixed, most=3)}."
    return answer


def _proviso(anova: Anova) -> str:
    return f", if {anova.direction_guess.taken} is better" if anova.direction_guess else ""


def _score(anova: Anova) -> str:
    return anova.scores[0] if len(anova.scores) == 1 else "score"


def _facts(anova: Anova) -> Iterator[tuple[str, str]]:
    mixed = len({factor.within for factor in anova.factors}) > 1
    factors = (
        f"{factor.name} ({counted(len(factor.levels), 'level')}"
        + (f", {'within' if factor.within else 'between'} blocks)" if mixed else ")")
        for factor in anova.factors
    )
    yield "Factors", ", ".join(factors)
    balance = "" if anova.balanced else "; unbalanced"
    if _type_matters(anova):
        balance += f", type {_TYPES[anova.ss_type]} SS"
    if anova.block is None:
        yield "Scores", f"{anova.n:,}, taken as independent{balance}"
    else:
        yield "Blocks", f"{anova.block} ({anova.n:,}, taken as random){_averaging(anova)}{balance}"


def _type_matters(anova: Anova) -> bool:
    return not anova.balanced and len(anova.factors) > 1


def _averaging(anova: Anova) -> str:
    fewest, most = anova.averaged
    count = counted_range(fewest, most, "replicate")
    return f"; {count} a cell, averaged first" if most > 1 else ""


def _findings(anova: Anova) -> Iterator[str]:
    first, *others = anova.terms
    subject = f"mean {_score(anova)}"
    if first.pvalue is None:
        yield f"These data cannot separate the effect of {first.term} from the other factors'."
    elif not any(error.share for error in anova.errors if error.term == first.error):
        yield f"There is no variation against which to test {first.term}."
    elif first.significant:
        yield (
            f"{capitalised(subject)} depends on {first.term} "
            f"({_evidence(first, anova)}), which accounts for {grids.share(first.share)} of the "
            "variation."
        )
    else:
        yield (
            f"These data do not show that {subject} depends on {first.term} "
            f"({_evidence(first, anova)}), nor that it does not."
        )
    if shown := sorted((t for t in others if t.significant), key=lambda term: -term.share):
        effects = [
            f"{term.term} ({grids.share(term.share)} of the variation)" for term in shown[:1]
        ]
        effects += [f"{term.term} ({grids.share(term.share)})" for term in shown[1:]]
        also = "It also depends" if first.significant else "It does depend"
        yield f"{also} on {listing(effects, most=4)}."
    if anova.post_hoc and anova.post_hoc[0].factor == first.term:
        yield from _standing(anova.best_first(anova.post_hoc[0]), anova)


def _evidence(term: AnovaTerm, anova: Anova) -> str:
    p = p_equals(term.deciding_pvalue or 0.0, anova.alpha)
    df = f"{term.df}, {grids.degrees(term.error_df)}"
    return f"F({df}) = {significant(term.statistic)}, {'corrected ' * bool(term.sphericity)}{p}"


def _standing(found: PostHoc, anova: Anova) -> Iterator[str]:
    way, proviso = anova.higher_is_better, _proviso(anova)
    differing = [pair for pair in found.pairs if pair.significant]
    if found.baseline is not None:
        up = -1 if way is False else 1
        sides = ("Higher", "Lower") if way is None else ("Better", "Worse")
        for side, sign in zip(sides, (up, -up), strict=True):
            if names := [pair.a for pair in differing if sign * pair.difference > 0]:
                yield f"{side} than {found.baseline}{proviso}: {listing(names)}."
        if not differing:
            yield f"No level is shown to differ from {found.baseline}."
    elif differing:
        top = found.levels[0].name
        close = [pair.b for pair in found.pairs if pair.a == top and not pair.significant]
        title, beat = ("highest", "be above") if way is None else ("best", "beat")
        rest = f"and is shown to {beat} all others"
        if close:
            rest = f"but is not shown to {beat} {listing(close, last='or')}"
        yield f"{top} is {title}{proviso}, {rest}."
    elif len(found.levels) > 2:
        yield f"No two levels of {found.factor} are shown to differ."


def _sections(anova: Anova, full: bool) -> Iterator[Section]:
    score = _score(anova)
    table: list[Block] = [
        grids.terms_grid(anova, score if full else None),
        grids.effect_sizes_grid(anova),
    ]
    if any(term.sphericity for term in anova.terms):
        table.append(grids.sphericity_grid(anova))
    if full:
        table += charts.interaction_charts(anova, score)
    if anova.effects:
        yield Section(title="Components", blocks=tuple(ablation_blocks(anova, score, full=full)))
    yield Section(title="Sources of variation", blocks=tuple(table))
    for found in anova.post_hoc if full or not anova.effects else ():
        yield Section(title=f"Levels of {found.factor}", blocks=tuple(_levels(found, anova, full)))
    if anova.omissions:
        reduced = grids.omissions_grid(anova) if full else Paragraph(*_without_each(anova))
        yield Section(title="What the design buys", blocks=(reduced,))
    if full:
        yield Section(title="Residuals", blocks=tuple(charts.residual_charts(anova, score)))


def _levels(found: PostHoc, anova: Anova, full: bool) -> Iterator[Block]:
    chart = [charts.pairs_chart(found, anova, _score(anova))] if full else []
    found = anova.best_first(found)
    yield grids.levels_grid(found, anova, None if full else BRIEF_LEVELS)
    most = FULL_PAIRS if full else BRIEF_PAIRS
    shown, note = found.pairs[:most], ""
    if len(found.pairs) > most:
        shown = shown if full else shown[: len(found.levels) - 1]
        note = f"The first {len(shown):,} are shown; --format csv --table pairs gives all."
    if full or found.factor == anova.factors[0].name:
        yield grids.pairs_grid(found, anova, shown, note)
    yield from chart


def _without_each(anova: Anova) -> Iterator[str]:
    fitted, *smaller = anova.omissions
    yield (
        f"{anova.factors[0].name} is tested against an error mean square of "
        f"{significant(fitted.error_ms)} (F = {significant(fitted.statistic)})."
    )
    for row in smaller:
        without = "pairing by row" if row.without == "row" == anova.block else row.without
        yield (
            f" Without {without} it would be {significant(row.error_ms)} "
            f"(F = {significant(row.statistic)})."
        )


def _methods(anova: Anova) -> Paragraph:
    sized = [f"{f.name} ({counted(len(f.levels), 'level')})" for f in anova.factors]
    factors = listing(sized, most=len(sized))
    parts: list[str | Cite] = [f"We analysed {listing(anova.scores)} by "]
    if anova.welch:
        parts += ["Welch's analysis of variance", Cite("welch1951")]
    else:
        parts.append("analysis of variance")
    order = max(len(term.factors) for term in anova.terms)
    limit = f" of up to {order} factors" * (order < len(anova.factors))
    interactions = f", and their interaction{'s' * (len(anova.factors) > 2)}{limit}" * (order > 1)
    parts.append(f", with fixed effects of {factors}{interactions}.")
    if anova.block is None:
        parts.append(f" The {anova.n:,} scores were treated as independent.")
    else:
        parts.append(
            f" The {anova.n:,} levels of {anova.block} were random blocks{_averaging(anova)}."
        )
    if any(factor.within for factor in anova.factors):
        parts.append(" Each term within blocks was tested against its interaction with them.")
    if _type_matters(anova):
        parts.append(
            f" The design was unbalanced, with type {_TYPES[anova.ss_type]} sums of squares."
        )
    if any(term.sphericity for term in anova.terms):
        parts.append(" Degrees of freedom had the Greenhouse-Geisser correction")
        parts += [Cite("greenhouse1959"), ", whatever the outcome of Mauchly's test."]
    for (method, baseline), alike in groupby(anova.post_hoc, attrgetter("method", "baseline")):
        names = listing((found.factor for found in alike), most=len(anova.factors))
        against = "" if baseline is None else f" with {baseline}"
        parts += [f" Levels of {names} were compared{against} by ", *cited(method)]
        parts.append(details_of(method).rstrip())
    if len(anova.effects) > 1:
        parts += [" The components' effects had Holm's correction", Cite("holm1979"), "."]
    parts.append(f" The significance level was {anova.alpha:g}.")
    if len(anova.terms) > 1:
        parts.append(" The terms' p-values were not corrected for the number of terms.")
    return Paragraph(*parts, " ", SIGNATURE)
