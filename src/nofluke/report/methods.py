"""The methods paragraph: exactly what ran."""

from collections.abc import Iterator

from nofluke.analyses.comparison.outcomes import Comparison
from nofluke.core.errors import counted
from nofluke.core.version import __version__
from nofluke.inference.contrasts import Method
from nofluke.inference.verdicts import FOR_EQUALITY_ONLY
from nofluke.report import numbers, phrases
from nofluke.report.document import Cite, Paragraph

CORRECTIONS = {
    "holm": Method(key="holm", name="Holm's correction", cites=("holm1979",)),
    "bonferroni": Method(key="bonferroni", name="Bonferroni's correction", cites=("dunn1961",)),
    "hochberg": Method(key="hochberg", name="Hochberg's correction", cites=("hochberg1988",)),
    "hommel": Method(key="hommel", name="Hommel's correction", cites=("hommel1988",)),
    "finner": Method(key="finner", name="Finner's correction", cites=("finner1993",)),
    "shaffer": Method(key="shaffer", name="Shaffer's correction", cites=("shaffer1986",)),
    "bh": Method(key="bh", name="Benjamini-Hochberg correction", cites=("benjamini1995",)),
    "max_t": Method(key="max_t", name="step-down max-t correction", cites=("westfall1993",)),
    "none": Method(key="none", name="no correction"),
}
SIGNATURE = f"The analysis was run with nofluke {__version__}."


def cited(method: Method) -> list[str | Cite]:
    return [phrases.with_article(method.name), *map(Cite, method.cites)]


def details_of(method: Method, *, margin: bool = False) -> str:
    """The end of the sentence that names a method, and what more there is to say of it."""
    details = (method.detail, method.margin_detail if margin else "")
    return ". " + "".join(f"{detail} " for detail in details if detail)


def comparison_methods(comparison: Comparison) -> Paragraph:
    study, settings = comparison.study, comparison.settings
    parts: list[str | Cite] = [
        f"We evaluated {counted(len(study.models), 'model')} by {study.score} "
        f"({phrases.better_way(study)}), with "
        f"{comparison.extent}. ",
        phrases.exclusions(study),
    ]
    if comparison.method is not None:
        parts += [*_tests(comparison, comparison.method), _estimates(comparison)]
    if (omnibus := comparison.omnibus) is not None and len(study.models) > 2:
        parts += [
            "All models were also tested at once by ",
            *cited(omnibus.method),
            f": statistic {numbers.significant(omnibus.statistic)}, "
            f"{numbers.p_equals(omnibus.pvalue, settings.alpha)}. "
            "The pairwise tests were run whatever its outcome. ",
        ]
    if comparison.bayes is not None:
        bayes = comparison.bayes.method
        parts += ["Posterior probabilities came from ", *cited(bayes), details_of(bayes)]
    return Paragraph(*parts, SIGNATURE)


def _tests(comparison: Comparison, method: Method) -> Iterator[str | Cite]:
    settings, count = comparison.settings, comparison.family_size
    if settings.baseline is not None:
        yield f"Each model was compared with {settings.baseline} by "
    else:
        yield "Each pair of models was compared by " if count > 1 else "They were compared by "
    yield from cited(method)
    yield f", {phrases.sides(settings.alternative)} at α = {settings.alpha:g}"
    if settings.margin:
        yield f", and equivalence to within {settings.margin:g} was judged by two one-sided tests"
        yield Cite("schuirmann1987")
    yield details_of(method, margin=bool(settings.margin))
    if count == 1 or comparison.simultaneous:
        return
    if settings.correction == "none":
        yield f"The {count:,} p-values were not adjusted for their number. "
    else:
        yield f"The {count:,} p-values were adjusted by "
        yield from (*cited(CORRECTIONS[settings.correction]), ". ")
    if settings.margin and settings.correction in FOR_EQUALITY_ONLY:
        yield from ("Those for equivalence were adjusted by ", *cited(CORRECTIONS["holm"]), ". ")


def _estimates(comparison: Comparison) -> str:
    difference = phrases.difference_name(comparison.estimand.pairs, comparison.study.score)
    if not phrases.have_intervals(comparison.pairs):
        return f"We report the {difference}. "
    interval = f"{numbers.percent(comparison.settings.confidence)} confidence interval"
    if phrases.is_widened(comparison):
        return (
            f"We report the {difference}, with {phrases.pair_level(comparison)} confidence "
            "intervals: at that level they exclude 0 for just the pairs that stay significant "
            "after the correction. "
        )
    if len(comparison.pairs) == 1:
        return f"We report the {difference}, with its {interval}. "
    scope = "simultaneous" if comparison.simultaneous else "unadjusted"
    return f"We report the {difference}, with {scope} {interval}s. "
