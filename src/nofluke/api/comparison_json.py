"""A comparison, unrounded: as JSON and as flat tables."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.api.result import Records
from nofluke.core.results import bounds_of, plain
from nofluke.inference.study import Study

if TYPE_CHECKING:
    from nofluke.analyses.comparison.robustness import Robustness


def as_dict(comparison: Comparison) -> dict[str, Any]:
    study, settings, omnibus = comparison.study, comparison.settings, comparison.omnibus
    return {
        "format_version": 1,
        "design": study.design,
        "score": study.score,
        "higher_is_better": study.direction,
        "measures": [{"dataset": task} | plain(each) for task, each in study.measures.items()],
        "failures": [{"model": model, "count": n} for model, n in study.failures.items()],
        "columns": study.roles,
        "alpha": settings.alpha,
        "margin": settings.margin,
        "baseline": settings.baseline,
        "alternative": settings.alternative,
        "correction": "simultaneous" if comparison.simultaneous else settings.correction,
        "adjusted_confidence": comparison.adjusted_confidence,
        "power": settings.power,
        "random_seed": settings.seed,
        "unit": comparison.unit,
        "n": comparison.n,
        "test_fraction": None,
        "estimand": comparison.estimand,
        "models": comparison.models,
        "omnibus": omnibus
        and {
            "method": omnibus.method.key,
            "statistic": omnibus.statistic,
            "pvalue": omnibus.pvalue,
        },
        "critical_difference": comparison.critical_difference,
        "pairs": map(_pair, comparison.pairs),
        "hierarchical": None,
        "best": comparison.best,
        "picked": comparison.picked,
        "prior": comparison.bayes and comparison.bayes.prior,
        **reading_json([study]),
        "caveats": comparison.caveats,
        **_supplements(comparison),
        "parts": [{"name": name} | as_dict(part) for name, part in comparison.parts.items()],
    }


def as_records(comparison: Comparison) -> dict[str, Records]:
    return {
        "pairs": [_flat(_pair(pair)) for pair in comparison.pairs],
        "models": plain(comparison.models),
        "shrunken": [
            {"a": fit["a"], "b": fit["b"]} | row
            for fit in _supplements(comparison).get("hierarchical", ())
            for row in fit["shrunken"]
        ],
        "parts": [
            {"part": name, "n": part.n} | row
            for name, part in comparison.parts.items()
            for row in as_records(part)["pairs" if part.pairs else "models"]
        ],
    }


def robustness_records(comparison: Comparison, checked: "Robustness") -> Records:
    return [
        {
            "a": pair.a,
            "b": pair.b,
            "verdict": pair.verdict,
            "other_method": checked.other_method and checked.other_method.key,
            "other_verdict": other,
            "omissions": checked.omissions,
            "changes_without": "; ".join(influential),
        }
        for pair, influential, other in zip_longest(
            comparison.headline_pairs, checked.influential, checked.other_verdicts
        )
    ]


def _supplements(comparison: Comparison) -> dict[str, Any]:
    return {
        **comparison.supplement.json,
        **(comparison.bayes.supplement if comparison.bayes else {}),
    }


def _pair(pair: Pair) -> dict[str, Any]:
    size, posterior = pair.effect_size, pair.posterior
    return {
        "a": pair.a,
        "b": pair.b,
        "difference": pair.difference,
        "low": pair.low,
        "high": pair.high,
        "method": pair.method,
        "pvalue": pair.pvalue,
        "adjusted_pvalue": pair.adjusted_pvalue,
        "verdict": pair.verdict,
        **dict(zip(("wins", "ties", "losses"), pair.record or (None,) * 3, strict=True)),
        "effect_size": size and {"name": size.method} | bounds_of(size),
        "detectable": pair.detectable,
        "n_needed": pair.n_needed,
        "posterior": posterior
        and {
            "question": posterior.question,
            "a_better": posterior.a_better,
            "equivalent": posterior.equivalent,
            "b_better": posterior.b_better,
        },
        **{key: bounds_of(estimate) for key, estimate in pair.details.items()},
        "adjusted_low": pair.adjusted_low,
        "adjusted_high": pair.adjusted_high,
    }


def _flat(pair: dict[str, Any]) -> dict[str, Any]:
    """effect_size.low becomes effect_size_low, and is there in every row."""
    nested = {"effect_size": dict.fromkeys(("name", "estimate", "low", "high")), "posterior": {}}
    row: dict[str, Any] = {}
    for key, value in plain(pair).items():
        if isinstance(inner := value or nested.get(key), dict):
            row |= {f"{key}_{name}": entry for name, entry in inner.items()}
        else:
            row[key] = value
    return row


def reading_json(studies: Sequence[Study]) -> dict[str, Any]:
    """The keys that every result has which was read from a table of models."""
    guesses = dict.fromkeys(guess for study in studies for guess in study.guesses)
    left_out = dict.fromkeys(
        each for study in studies for each in (*study.unselected, *study.left_out)
    )
    return {"guesses": [guess.as_json() for guess in guesses], "left_out": list(left_out)}
