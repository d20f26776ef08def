"""Metrics of agreement, order and calibration, and `interval` for one model's metric."""

import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

import nofluke
from nofluke.stats.metrics import METRICS, metric_of

RNG = np.random.default_rng(5)
CHANCES = RNG.beta(2, 3, 150).round(2)
CLASSES = (RNG.random(150) < CHANCES).astype(int)
NUMBERS = RNG.normal(size=150).round(1)
FITTED = (NUMBERS + RNG.normal(size=150)).round(1)
GRADES = RNG.integers(3, size=150)


def sensitivity(labels, scores):
    alarms, hits, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    return hits[alarms <= 0.2 + 1e-12].max()


def ece(labels, chances):
    shares, means = calibration_curve(labels, chances, n_bins=10)
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], chances))
    return np.average(np.abs(shares - means), weights=sizes[sizes > 0])


CASES = {
    "r2": (metrics.r2_score, NUMBERS + 1e7, FITTED + 1e7),
    "pearson": (lambda *both: stats.pearsonr(*both)[0], NUMBERS + 1e7, FITTED),
    "spearman": (lambda *both: stats.spearmanr(*both)[0], NUMBERS, FITTED),
    "kappa": (metrics.cohen_kappa_score, GRADES, np.where(CLASSES, 1, GRADES)),
    "average_precision": (metrics.average_precision_score, CLASSES, CHANCES),
    "sensitivity@0.8": (sensitivity, CLASSES, CHANCES),
    "ece": (ece, CLASSES, CHANCES),
}


def alone(labels, predictions, **options):
    return nofluke.interval({"label": labels, "prediction": predictions}, resamples=200, **options)


@pytest.mark.parametrize("name", CASES)
def test_a_metric_and_its_resamples_match_the_oracle(name):
    oracle, labels, predictions = CASES[name]
    found = alone(labels, predictions, metric=name)
    assert found.estimate == pytest.approx(oracle(labels, predictions), abs=1e-8)
    assert found.low < found.estimate < found.high

    metric, counts = metric_of(name), np.random.default_rng(0).poisson(size=(3, 150))
    if metric.sums:
        resampled = metric.sums.from_sums(counts @ metric.sums.tallies(1.0 * labels, predictions))
    else:
        resampled = metric.weighted(labels, predictions, 1.0 * counts)
    expected = [oracle(labels.repeat(row), predictions.repeat(row)) for row in counts]
    assert resampled == pytest.approx(expected, abs=1e-8)


KINDS = ("numbers", "scores", "probabilities", "classes", "positive_class", "either")
NAMES = [name for name, metric in METRICS.items() if metric.takes in KINDS]


@pytest.mark.parametrize("name", [*NAMES, "pinball@0.9", "sensitivity@0.9"])
def test_one_model_gets_the_interval_that_it_has_in_a_comparison(name):
    takes = metric_of(name).takes
    if takes == "numbers":
        table = {"label": NUMBERS + 9, "a": FITTED + 9, "b": FITTED[::-1] + 9}
    elif takes in ("scores", "probabilities"):
        table = {"label": CLASSES, "a": CHANCES, "b": CHANCES[::-1]}
    else:
        table = {"label": CLASSES, "a": 1 * (CHANCES > 0.4), "b": 1 * (CHANCES > 0.6)}
    compared = nofluke.compare(table, metric=name, resamples=1000).models
    expected = next(model for model in compared if model.name == "a")
    for choice in ({"prediction": "a"}, {"only": "a"}):
        found = nofluke.interval(table, metric=name, resamples=1000, **choice)
        assert found.estimate == pytest.approx(expected.estimate)
        assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.1)


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("roc_auc_score", "auc"),
        ("neg_brier_score", "brier"),
        ("neg_root_mean_squared_error", "rmse"),
        ("cohen_kappa_score", "kappa"),
        ("F1_macro", "macro_f1"),
        ("R2", "r2"),
    ],
)
def test_other_libraries_names_are_aliases(alias, name):
    assert metric_of(alias).name == name


def test_a_calibrated_models_interval_reaches_zero():
    found = alone(CLASSES, CHANCES, metric="ece")
    assert found.low == 0 < found.estimate
    assert "metric_inflated" in [caveat.code for caveat in found.caveats]


def test_one_bound_is_an_end_of_the_interval_with_twice_the_error():
    both = alone(CLASSES, CHANCES, metric="auc", confidence=0.9)
    one = alone(CLASSES, CHANCES, metric="auc", alternative="greater")
    assert (one.low, one.high) == (pytest.approx(both.low), np.inf)


def test_clusters_of_copies_add_no_precision():
    table = {"label": NUMBERS.repeat(4), "prediction": FITTED.repeat(4), "g": np.arange(600) // 4}
    found = nofluke.interval(table, metric="spearman", cluster="g", resamples=1000).to_dict()
    plain = alone(NUMBERS, FITTED, metric="spearman").to_dict()
    assert (found["unit"], found["n"]) == ("cluster", 150)
    assert found["standard_error"] == pytest.approx(plain["standard_error"], rel=0.15)


def test_the_curves_enclose_their_metrics():
    found = pickle.loads(pickle.dumps(alone(CLASSES, CHANCES, metric="auc")))
    lines = {chart.name: chart.lines[0] for chart in found._found.finding.figures()}
    assert np.trapezoid(lines["roc"].y, lines["roc"].x) == pytest.approx(found.estimate)
    steps = lines["precision_recall"]
    expected = metrics.average_precision_score(CLASSES, CHANCES)
    assert np.diff(steps.x) @ steps.y[:-1] == pytest.approx(expected)
    assert lines["reliability"].y == pytest.approx(
        calibration_curve(CLASSES, CHANCES, n_bins=10)[0]
    )


@pytest.mark.parametrize(
    ("table", "options", "says"),
    [
        ({"label": NUMBERS, "a": FITTED, "b": -FITTED}, {}, "several models"),
        ({"label": NUMBERS, "prediction": 0 * FITTED + 0.1}, {}, "do not vary"),
        ({"label": NUMBERS, "prediction": FITTED}, {"bayes": True}, "no use"),
    ],
)
def test_what_has_no_interval_is_refused(table, options, says):
    with pytest.raises(nofluke.NoflukeError, match=says):
        nofluke.interval(table, metric="pearson", **options)
