"""The ANOVA table: each term's F test and effect sizes, and the error that tests it."""

from scipy import special

from nofluke.analyses.anova.outcomes import AnovaTerm, ErrorTerm, SphericityCheck
from nofluke.columns.factors import FactorStudy
from nofluke.stats.cell_models import Term
from nofluke.stats.factorial import Factorial, Stratum
from nofluke.stats.sums_of_squares import Squares


def f_test(
    effect: Squares, error: Squares, epsilon: float = 1.0
) -> tuple[float | None, float | None]:
    """F and p. Without variation in the error there is no ratio, and nothing is significant."""
    if effect.df == 0:
        return None, None
    if error.ss == 0:
        return None if effect.ss else 0.0, 1.0
    ratio = effect.ms / error.ms
    return ratio, float(special.fdtrc(epsilon * effect.df, epsilon * error.df, ratio))


def tabulate(
    study: FactorStudy, fit: Factorial, alpha: float
) -> tuple[tuple[AnovaTerm, ...], tuple[ErrorTerm, ...]]:
    strata, unit, total = fit.strata, fit.scores.unit, fit.total
    listed = sum(row.ss for s in strata.values() for row in (s.error, *s.effects.values()))
    terms, errors = [], []
    for within, stratum in strata.items():
        error = stratum.error
        error_name = ":".join((*_names(study, (), within), study.block or "residual"))
        errors.append(
            ErrorTerm(
                term=error_name,
                ss=error.ss * unit * unit,
                df=error.df,
                ms=error.ms * unit * unit,
                share=_ratio(error.ss, listed),
            )
        )
        for between, effect in stratum.effects.items():
            names = _names(study, between, within)
            statistic, pvalue = f_test(effect, error)
            check = _sphericity_check(effect, stratum)
            deciding = pvalue if check is None else check.gg_pvalue
            beyond_chance = max(effect.ss - effect.df * error.ms, 0.0)
            terms.append(
                AnovaTerm(
                    term=":".join(names),
                    factors=names,
                    ss=effect.ss * unit * unit,
                    df=effect.df,
                    ms=effect.ms * unit * unit,
                    statistic=statistic,
                    pvalue=pvalue,
                    significant=deciding is not None and deciding <= alpha,
                    error=error_name,
                    error_df=error.df,
                    eta_squared=_ratio(effect.ss, total),
                    partial_eta_squared=_ratio(effect.ss, effect.ss + error.ss),
                    omega_squared=_ratio(beyond_chance, total + strata[()].error.ms),
                    share=_ratio(effect.ss, listed),
                    sphericity=check,
                )
            )
    place = {factor.name: index for index, factor in enumerate(study.factors)}
    terms.sort(key=lambda term: (len(term.factors), [place[name] for name in term.factors]))
    return tuple(terms), tuple(errors)


def _names(study: FactorStudy, between: Term, within: Term) -> tuple[str, ...]:
    """A term's factors, in the user's order."""
    members = {study.between[i].name for i in between} | {study.within[i].name for i in within}
    return tuple(factor.name for factor in study.factors if factor.name in members)


def _sphericity_check(effect: Squares, stratum: Stratum) -> SphericityCheck | None:
    found = stratum.sphericity
    if found is None:
        return None
    _, gg_pvalue = f_test(effect, stratum.error, found.gg_epsilon)
    _, hf_pvalue = f_test(effect, stratum.error, found.hf_epsilon)
    if gg_pvalue is None or hf_pvalue is None:
        return None
    return SphericityCheck(**vars(found), gg_pvalue=gg_pvalue, hf_pvalue=hf_pvalue)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
