"""What every public procedure promises."""

import copy
import math
import pickle
from importlib import import_module

import numpy as np
import pandas as pd
import polars as pl
import pytest
from contracts import layouts
from contracts.answers import answer_or_refusal, assert_alike, assert_sound, facts, records
from contracts.catalogue import COMMANDS, ENTRIES
from contracts.layouts import SCORES

import nofluke

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MODULES = ("stats", "power", "bayes", "mixture")
ON_SCORES = [entry for entry in ENTRIES if entry.layout is not layouts.nothing]


def every(entries, *, exempting=None):
    return pytest.mark.parametrize(
        "entry", [e for e in entries if exempting not in e.exempt], ids=str
    )


def with_first(value, table=SCORES):
    changed = table.copy()
    changed[0, 0] = value
    return changed


def test_every_public_name_has_an_entry():
    public = {name: getattr(nofluke, name) for name in nofluke.__all__}
    for module in MODULES:
        found = import_module(f"nofluke.{module}")
        public |= {
            f"{module}.{name}": getattr(found, name) for name in getattr(found, "__all__", ())
        }
    results = [entry.ordinary for entry in ENTRIES]
    parts = [part for result in results if isinstance(result, tuple) for part in result]
    returned = {type(result) for result in results + parts} | {nofluke.Caveat, nofluke.NoflukeError}
    procedures = {n for n, value in public.items() if callable(value) and value not in returned}
    assert procedures - {entry.name for entry in ENTRIES} == set()


@every(ENTRIES)
def test_ordinary_results_are_sound_and_pickle(entry):
    assert_sound(entry.ordinary)
    assert facts(pickle.loads(pickle.dumps(entry.ordinary))) == facts(entry.ordinary)


@every(ENTRIES)
def test_a_call_repeats_exactly_and_leaves_its_input_alone(entry):
    arguments = entry.layout(SCORES.copy())
    before = copy.deepcopy(arguments)
    assert facts(entry(arguments)) == facts(entry.ordinary)
    np.testing.assert_equal(arguments, before)


def _compares_models(entry):
    """A gate tests against its margin, and a second factor or a mode may be real."""
    return not entry.name.startswith(("gate", "mixture")) and entry.layout is not layouts.FACTORS


ALIKE = {
    "constant": np.full_like(SCORES, 0.7),
    "zeros": np.zeros_like(SCORES),
    "identical models": SCORES[:, [0, 0, 0]] / 100,
}
DEGENERATE = ALIKE | {
    "constant gaps": (SCORES[:, :1] - [0, 1, 3]) / 100,
    "constant models": np.tile([0.9, 0.8, 0.7], (12, 1)),
    "one score differs": with_first(0.9, np.full_like(SCORES, 0.7)),
    "one score is 1e200": with_first(1e200),
    "near the largest float": SCORES * [1.8e306, -1.8e306, 1],
    "one unit": SCORES[:1],
    "two units": SCORES[:2],
}


@every(ON_SCORES)
@pytest.mark.parametrize("scores", DEGENERATE)
def test_degenerate_scores_get_a_sound_answer_or_a_refusal(entry, scores):
    with np.errstate(all="ignore"):
        arguments = entry.layout(DEGENERATE[scores])
    result = answer_or_refusal(entry, arguments)
    assert_sound(result)
    if scores in ALIKE and _compares_models(entry):
        least = 0.5 if getattr(result, "method", None) == "monte_carlo" else 1
        pvalues = [p for key, p in facts(result).items() if key.endswith("pvalue")]
        assert all(p is None or p >= least for p in pvalues)


TAKE_GAPS = ("stats.powered_mean", "stats.krippendorff_alpha", "agree")


@every(ON_SCORES)
@pytest.mark.parametrize("missing", [math.nan, math.inf])
def test_what_is_not_finite_is_refused(entry, missing):
    if math.isnan(missing) and entry.name in TAKE_GAPS:
        assert_sound(entry.on(with_first(missing)))
        return
    with pytest.raises(nofluke.NoflukeError):
        entry.on(with_first(missing))


@every(ON_SCORES)
def test_no_scores_are_refused(entry):
    if entry.name in ("stats.adjust", "bayes.DifferenceSequence"):  # nothing yet is a valid state
        assert_sound(entry.on(SCORES[:0]))
    else:
        with pytest.raises(nofluke.NoflukeError):
            entry.on(SCORES[:0])


AWKWARD = [0, 1, -1, 0.5, 1e-200, 10**13, 1e200, math.nan, math.inf, "1"]


@every({entry.name: entry for entry in reversed(ENTRIES)}.values())
def test_awkward_options_get_a_sound_answer_or_a_refusal(entry):
    options = {name: p.default for name, p in entry.parameters.items()} | entry.options
    for name in [name for name, value in options.items() if type(value) in (int, float)]:
        for value in AWKWARD:
            try:
                assert_sound(answer_or_refusal(entry.on, SCORES, **{name: value}))
            except Exception as error:
                error.add_note(f"with {name}={value!r}")
                raise


@every(ON_SCORES, exempting="order")
def test_the_order_of_the_rows_does_not_matter(entry):
    shuffled = np.random.default_rng(0).permutation
    if entry in COMMANDS:
        (columns,) = entry.layout(SCORES)
        order = shuffled(len(next(iter(columns.values()))))
        result = entry([{name: column[order] for name, column in columns.items()}])
    else:
        result = entry.on(shuffled(SCORES))
    assert_alike(result, entry.ordinary)


# These hold variances, and may refuse a unit whose square no float can hold.
HOLD_VARIANCES = (
    "compare",
    "gate",
    "plan",
    "read",
    "interval",
    "stats.powered_mean",
    "bayes.MeanPosterior",
    "mixture.",
)
# A density changes with the unit, and so does every likelihood.
LIKELIHOODS = ("log_likelihood", "aic", "bic", "icl", "trace")


@every(ON_SCORES, exempting="unit")
@pytest.mark.parametrize("unit", [0.01, 1e-200, 1e200])
def test_the_unit_does_not_matter(entry, unit):
    result = answer_or_refusal(entry.on, SCORES * unit, unit=unit)
    if result is None:
        assert unit != 0.01
        assert entry.name.startswith(HOLD_VARIANCES)
        unit **= 0.45
        result = entry.on(SCORES * unit, unit=unit)
    assert_alike(
        result,
        entry.ordinary,
        moved=lambda old: (old * unit, old * unit * unit),
        slack=1e-12 * unit,
        but=LIKELIHOODS,
    )


@every(ON_SCORES, exempting="offset")
def test_a_huge_offset_does_not_matter(entry):
    offset = 1e10  # which leaves the scores five decimal places
    result = entry.on(SCORES + offset)
    assert_alike(
        result, entry.ordinary, moved=lambda old: (old, old + offset), rel=1e-5, slack=1e-4
    )


def frame(library):
    return lambda a: library.Series(a) if np.ndim(a) == 1 else library.DataFrame(a)


STORAGE = {
    "list": lambda array: array.tolist(),
    # Unsigned, so that a subtraction in the storage type would wrap around.
    "int": lambda array: array.astype(np.uint8) if np.all(array % 1 == 0) else array,
    "pandas": frame(pd),
    "polars": frame(pl),
}


def stored(argument, store):
    if isinstance(argument, list):
        return [store(group) for group in argument]
    if isinstance(argument, dict):
        return {k: store(v) if v.dtype == float else v.tolist() for k, v in argument.items()}
    return store(argument)


@every(ON_SCORES)
@pytest.mark.parametrize("storage", STORAGE)
def test_the_storage_type_does_not_matter(entry, storage):
    arguments = [stored(argument, STORAGE[storage]) for argument in entry.layout(SCORES)]
    if storage in ("pandas", "polars") and isinstance(arguments[0], dict):
        arguments = [import_module(storage).DataFrame(arguments[0])]
    assert_alike(entry(arguments), entry.ordinary)


@every(ON_SCORES, exempting="unit")
def test_single_precision_breaks_no_ties(entry):
    arguments = entry.layout(SCORES / 100)
    single = [stored(argument, lambda a: a.astype(np.float32)) for argument in arguments]
    double = entry(arguments, unit=0.01)
    assert_alike(entry(single, unit=0.01), double, moved=lambda old: [old], rel=1e-4, slack=1e-6)


def decisions(result):
    """For each test of a difference in a result: its p-value, and whether the interval holds 0."""
    for _, record in records(result):
        bounds = vars(record["interval"]) if "interval" in record else record
        if "pvalue" in record and "low" in bounds:
            yield record["pvalue"], (bounds["low"] or 0) <= 0 <= (bounds["high"] or 0)


WITHOUT_INTERVALS = {"nemenyi", "quade", "dunn"}  # as tests of `compare`, with a caveat
# Dunn's intervals are Bonferroni's, so they need not agree with the Holm p of `post_hoc="dunn"`.
WITH_INTERVALS = {"compare", "anova"} | {
    f"stats.{name}"
    for family in [
        ("t_test", "z_test", "corrected_t_test", "five_by_two_t_test"),
        ("signed_rank", "sign_test", "rank_sum"),
        ("tukey", "games_howell", "dunnett", "dunn", "nemenyi", "bonferroni_dunn"),
    ]
    for name in family
}


@every(
    entry
    for entry in ON_SCORES
    if entry.name in WITH_INTERVALS
    and entry.options.keys().isdisjoint(["bayes", "post_hoc"])
    and entry.options.get("test") not in WITHOUT_INTERVALS
)
def test_the_interval_excludes_zero_exactly_when_the_test_rejects(entry):
    """At levels on either side of each p-value, where a mismatch cannot hide."""
    scores = SCORES + np.array([4, 0, 0])
    pvalues = [p for p, _ in decisions(entry.on(scores))]
    assert pvalues
    levels = [p * step for p in pvalues for step in (0.9, 1.1) if 1e-6 < p < 0.4]
    for alpha in [0.05, *levels]:
        level = {"alpha": alpha} if "alpha" in entry.parameters else {"confidence": 1 - alpha}
        for p, holds_zero in decisions(entry.on(scores, **level)):
            assert holds_zero == (p > alpha), f"p is {p} at alpha {alpha}"
