"""Caveats about an analysis of variance. None of them changes which test is run."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from nofluke.analyses.anova.ablation import is_ablation
from nofluke.analyses.anova.outcomes import AnovaTerm, PostHoc
from nofluke.analyses.anova.settings import AnovaSettings
from nofluke.columns.factors import FactorStudy
from nofluke.core import limits
from nofluke.core.errors import counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.stats.factorial import Factorial
from nofluke.stats.one_way import NO_VARIATION, one_way_anova

# A diagnostic speaks only when the departure is both clear and large enough to matter.
_CLEAR = 0.01
_SPREAD_RATIO = 2.0
_SKEWNESS = 1.0
_EXCESS_KURTOSIS = 3.0
_LOW_EPSILON = 0.75
_FEW_RUNS = 5


def caveats_of(
    study: FactorStudy,
    fit: Factorial,
    terms: Sequence[AnovaTerm],
    post_hoc: Sequence[PostHoc],
    settings: AnovaSettings,
) -> Iterator[Caveat]:
    if any(stratum.effects and stratum.error.ss == 0 for stratum in fit.strata.values()):
        yield NO_VARIATION
    yield from _layout(study, fit, terms, settings)
    yield from _sphericity(terms, post_hoc, len(study.values))
    yield from _comparisons(terms, post_hoc)
    counts = fit.layout.counts
    if (settings.welch or settings.test == "games_howell") and counts.min() < _FEW_RUNS:
        yield Caveat(
            code="few_runs",
            message=f"With under {_FEW_RUNS} scores at a level, Welch's degrees of freedom give "
            "p-values that are somewhat too small. Add runs, or use nofluke compare.",
        )
    if fit.scores.squares(fit.residuals) > 0:
        pools = not (settings.welch or study.within)
        unequal = list(_unequal_spreads(study, fit)) if pools else []
        # Unequal spreads give the residuals heavy tails, so only the cause is reported.
        yield from unequal or _residual_shape(study, fit)


def _layout(
    study: FactorStudy, fit: Factorial, terms: Sequence[AnovaTerm], settings: AnovaSettings
) -> Iterator[Caveat]:
    factors = len(study.between)
    if fit.order < min(settings.order or factors, factors):
        lost = "Interactions" + (f" of over {fit.order} factors" if fit.order > 1 else "")
        yield Caveat(
            code="no_replicates",
            message=f"{lost} cannot be tested without replicates, and each cell has one score. "
            "They are left out of the model and serve as its error. Add repeated runs.",
        )
    # An additive ablation needs no more cells, and its table already says that it is additive.
    if (empty := study.empty_cells()) and not (is_ablation(study) and fit.order == 1):
        yield Caveat(
            code="empty_cells",
            message=f"There are no scores for {empty}. Degrees of freedom count only what the "
            "other cells can tell apart.",
        )
    if untested := [term.term for term in terms if term.df == 0]:
        yield Caveat(
            code="confounded",
            message=f"These data cannot tell {listing(untested)} apart from the other terms, so "
            "there is no test. Leave out a factor that another one determines, or fill the cells.",
        )
    if settings.ss_type == 1 and factors > 1 and not fit.layout.balanced:
        yield Caveat(
            code="order_matters",
            message="The cells differ in size, so type I sums of squares depend on the order of "
            f"the factors. {option('ss_type')} 2 does not.",
        )


def _sphericity(
    terms: Sequence[AnovaTerm], post_hoc: Sequence[PostHoc], blocks: int
) -> Iterator[Caveat]:
    checks = {term.term: term.sphericity for term in terms if term.sphericity is not None}
    if singular := [term for term, check in checks.items() if check.mauchly_w is None]:
        yield Caveat(
            code="mauchly_unavailable",
            message=f"Mauchly's test is unavailable for {listing(singular)}: over "
            f"{counted(blocks, 'block')}, the covariance of the differences is singular. The "
            "corrected F tests do not need it.",
        )
    for found in post_hoc:
        check = checks.get(found.factor)
        if check is None or found.on_ranks or check.gg_epsilon >= _LOW_EPSILON:
            continue
        if check.mauchly_pvalue is None or check.mauchly_pvalue <= _CLEAR:
            yield Caveat(
                code="sphericity",
                message=f"Some differences between levels of {found.factor} vary more than others "
                f"(epsilon {check.gg_epsilon:.2f}). The corrected F test allows for that, but "
                f"{found.method.name} gives all pairs one error. nofluke compare tests each pair "
                "on its own scores.",
            )


def _comparisons(terms: Sequence[AnovaTerm], post_hoc: Sequence[PostHoc]) -> Iterator[Caveat]:
    compared = {found.factor for found in post_hoc}
    interacting = [
        term.term
        for term in terms
        if term.significant and len(term.factors) > 1 and compared.intersection(term.factors)
    ]
    if interacting:
        yield Caveat(
            code="interaction",
            message=f"Factors interact ({listing(interacting)}), so differences between levels "
            "are averages that need not hold at each level of another factor. See "
            f"{option('plot')}, or fix one factor with {option('where')}.",
        )
    if post_hoc and post_hoc[0].on_ranks:
        yield Caveat(
            code="depends_on_other_models",
            message=f"Ranks are taken among all the levels of {post_hoc[0].factor}, so a pair's "
            "answer depends on which others are in the table. nofluke compare uses only the two.",
        )


def _residual_shape(study: FactorStudy, fit: Factorial) -> Iterator[Caveat]:
    z = fit.residuals / np.sqrt(np.mean(fit.residuals**2))
    clear = -special.ndtri(_CLEAR / 2)
    skewness, kurtosis = np.mean(z * z * z), np.mean((z * z) ** 2) - 3
    signs = {
        "are skewed": abs(skewness) > max(_SKEWNESS, clear * np.sqrt(6 / z.size)),
        "have heavy tails": kurtosis > max(_EXCESS_KURTOSIS, clear * np.sqrt(24 / z.size)),
        "include an outlier": np.abs(z).max() > -special.ndtri(_CLEAR / 2 / z.size),
    }
    if seen := [sign for sign, present in signs.items() if present]:
        worst = np.unravel_index(np.abs(z).argmax(), z.shape)
        yield Caveat(
            code="non_normal_residuals",
            message=f"The residuals {listing(seen[:2])}; the largest is {abs(z[worst]):.1f} "
            f"standard deviations, at {study.describe(*map(int, worst))}. The p-values assume "
            "normal residuals, so treat those near alpha with care, and check that score.",
        )


def _unequal_spreads(study: FactorStudy, fit: Factorial) -> Iterator[Caveat]:
    """By Brown and Forsythe's test on the residuals."""
    unequal = []
    for factor, codes in zip(study.between, study.codes.T, strict=True):
        counts = np.bincount(codes)
        if counts.min() < 2 or len(counts) > limits.ALL_PAIRS_MODELS.most:
            continue
        groups = np.split(fit.residuals[np.argsort(codes, kind="stable")], np.cumsum(counts)[:-1])
        spreads = np.sqrt(np.bincount(codes, fit.residuals**2) / (counts - 1))
        if spreads.max() <= _SPREAD_RATIO * spreads.min():
            continue
        # A small, noisy group does the most harm, and is where the test has the least power.
        lopsided = 2 * counts[spreads.argmax()] <= counts.max()
        distances = [np.abs(group - np.median(group)) for group in groups]
        if lopsided or (counts.min() > 2 and one_way_anova(distances).pvalue <= _CLEAR):
            widest, narrowest = factor.levels[spreads.argmax()], factor.levels[spreads.argmin()]
            unequal.append(f"{factor.name} (most for {widest}, least for {narrowest})")
    if unequal:
        remedy = (
            f"Pass {option('welch', True)}"
            if len(study.factors) == 1
            else "Treat p-values near alpha with care"
        )
        yield Caveat(
            code="unequal_spreads",
            message=f"The noise differs between levels of {listing(unequal)}, but the tests pool "
            f"it. {remedy}.",
        )
