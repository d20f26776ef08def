"""Labels and predictions on one test set."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from item_tables import ends, predicted, standing
from scipy import stats
from shared_data import shared
from sklearn import metrics
from studies import codes

import nofluke
from nofluke import NoflukeError
from nofluke.designs.items.resampling import Cells
from nofluke.designs.items.scorers import SummedScorer
from nofluke.designs.items.variance import Units
from nofluke.stats import metrics as records

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")

RNG = np.random.default_rng(0)
BINARY = 1 * (RNG.random(80) < 0.4)
CHANCES = stats.norm.cdf(1.5 * BINARY - 0.7 + RNG.normal(size=(2, 80)))
CLASSES = RNG.integers(4, size=80)
TWO = BINARY, 1 * (CHANCES > 0.5)
FOUR = CLASSES, np.where(RNG.random((2, 80)) < 0.6, CLASSES, RNG.integers(4, size=(2, 80)))
METRICS = {
    "accuracy": (metrics.accuracy_score, FOUR),
    "balanced_accuracy": (metrics.balanced_accuracy_score, FOUR),
    "macro_f1": (partial(metrics.f1_score, average="macro"), FOUR),
    "mcc": (metrics.matthews_corrcoef, FOUR),
    "f1": (metrics.f1_score, TWO),
    "precision": (metrics.precision_score, TWO),
    "recall": (metrics.recall_score, TWO),
    "auc": (metrics.roc_auc_score, (BINARY, CHANCES)),
    "log_loss": (metrics.log_loss, (BINARY, CHANCES)),
    "brier": (metrics.brier_score_loss, (BINARY, CHANCES)),
    "rmse": (metrics.root_mean_squared_error, (CLASSES, 3 * CHANCES)),
    "mse": (metrics.mean_squared_error, (CLASSES, 3 * CHANCES)),
    "mae": (metrics.mean_absolute_error, (CLASSES, 3 * CHANCES)),
}


def compare(labels, predictions, metric, *, cluster=None, **options):
    table = predicted(labels, predictions, **({} if cluster is None else {"cluster": cluster}))
    return nofluke.compare(table, metric=metric, **{"resamples": 2000} | options)


@pytest.mark.parametrize("metric", METRICS)
def test_metric_matches_scikit_learn(metric):
    oracle, (labels, predictions) = METRICS[metric]
    result = compare(labels, predictions, metric)
    a, b = (oracle(labels, run) for run in predictions)
    assert [standing(result, name).estimate for name in "AB"] == pytest.approx([a, b])
    assert result.pair("A", "B").difference == pytest.approx(a - b)
    assert result.to_dict()["higher_is_better"] == (
        metric not in ("log_loss", "brier", "rmse", "mae", "mse")
    )
    assert all(model.low < model.estimate < model.high for model in result.models)


@pytest.mark.parametrize("metric", [name for name in METRICS if records.METRICS[name].sums])
def test_resamples_match_scikit_learn_also_without_a_class(metric):
    oracle, (labels, (run, _)) = METRICS[metric]
    labels, run = labels.astype(float), run.astype(float)
    if macro := {"macro_f1": metrics.f1_score, "balanced_accuracy": metrics.recall_score}.get(
        metric
    ):
        oracle = partial(macro, labels=np.unique(labels), average="macro", zero_division=0)
    kept = [labels >= 0, labels != 1, (labels != 1) & (run != 1), run != 1, labels == 0]
    counts = np.random.default_rng(0).poisson(1, (len(kept), 80)) * kept
    cells = Cells.of(Units(items=80, codes=np.arange(80)), [])
    found = SummedScorer(records.METRICS[metric].sums).resampler(labels, run, cells)(1.0 * counts)
    assert found == pytest.approx([oracle(labels.repeat(row), run.repeat(row)) for row in counts])


@pytest.mark.parametrize("cluster", [None, np.arange(80) // 4])
def test_jackknife_is_that_of_scikit_learns_f1(cluster):
    units = np.arange(80) if cluster is None else cluster
    labels, (a, b) = TWO
    gaps = [
        metrics.f1_score(labels[kept], a[kept]) - metrics.f1_score(labels[kept], b[kept])
        for kept in np.unique(units)[:, None] != units
    ]
    df = len(gaps) - 1
    pair = compare(*TWO, "f1", cluster=cluster, test="jackknife").pairs[0]
    reach = stats.t.isf(0.025, df) * np.sqrt(df * np.var(gaps))
    assert pair.high - pair.difference == pytest.approx(reach)


@pytest.mark.parametrize("copies", [1, 20])  # with many, counts of alike items are drawn
def test_bootstrap_has_scipys_standard_error(copies):
    labels, predictions = (np.tile(values, copies) for values in TWO)

    def gap(labels, a, b, axis):
        return np.subtract(*(2 * (labels * x).sum(axis) / (labels + x).sum(axis) for x in (a, b)))

    data = labels, *predictions
    expected = stats.bootstrap(data, gap, paired=True, method="basic", n_resamples=3000, rng=0)
    pair = compare(labels, predictions, "f1", resamples=10_000).pairs[0]
    assert (pair.high - pair.low) / 2 == pytest.approx(1.98 * expected.standard_error, rel=0.05)


@pytest.mark.parametrize("sizes", [[300, 100], [300, 70, 25, 4, 1], [1] * 12])
def test_counts_of_cells_are_multinomial(sizes):
    cells = Cells.of(Units(items=sum(sizes)), [np.repeat(np.arange(len(sizes)), sizes)])
    counts = cells.draw(np.random.default_rng(0), 40_000)
    law = stats.multinomial(sum(sizes), np.divide(sizes, sum(sizes)))
    assert np.all(counts.sum(axis=1) == sum(sizes))
    assert counts.mean(axis=0) == pytest.approx(sizes, rel=0.02)
    scale = np.sqrt(np.outer(*[np.diag(law.cov())] * 2))  # on which the error is about 0.007
    assert np.cov(counts.T) / scale == pytest.approx(law.cov() / scale, abs=0.03)


def test_the_seed_decides_the_resamples():
    first, again, other = (compare(*FOUR, "mcc", rng=seed).pairs[0].low for seed in (1, 1, 2))
    assert first == again != other


def test_delong_on_asah():
    table = pl.read_csv(shared("data/classic/asah.csv"))
    markers = table["wfns", "s100b"].to_numpy().T
    pair = compare(table["outcome"], markers, "auc", positive="Poor").pair("A", "B")
    assert (pair.method, pair.pvalue) == ("delong", pytest.approx(0.0271758, rel=2e-6))


def test_copies_of_an_item_in_its_cluster_add_nothing_to_auc():
    alone = compare(BINARY, CHANCES, "auc").pairs[0]
    copied = compare(
        np.tile(BINARY, 5), np.tile(CHANCES, 5), "auc", cluster=np.tile(np.arange(80), 5)
    ).pairs[0]
    assert copied.method == "clustered_delong"
    assert ends(copied) == pytest.approx(ends(alone), abs=0.005)


def test_a_function_gets_the_labels_as_text():
    def recall_of_cats(labels, predictions):
        return np.mean(predictions[labels == "cat"] == "cat")

    names = np.array(["dog", "cat"])
    own = compare(names[TWO[0]], names[TWO[1]], recall_of_cats, test="jackknife").pair("A", "B")
    assert ends(own) == pytest.approx(
        ends(compare(*TWO, "recall", test="jackknife").pair("A", "B"))
    )


@pytest.mark.parametrize(
    ("function", "message"), [(lambda *_: np.nan, "not a finite"), (lambda y, _: y, "one number")]
)
def test_a_broken_function_is_refused(function, message):
    with pytest.raises(NoflukeError, match=message):
        compare(*TWO, function)


@pytest.mark.parametrize("metric", ["f1", "auc", "mcc", "macro_f1"])
def test_a_single_class_is_refused(metric):
    with pytest.raises(NoflukeError, match="class"):
        compare(np.ones(80, int), TWO[1], metric)


def test_resamples_without_an_auc_are_counted():
    result = compare(1 * (np.arange(80) < 2), CHANCES, "auc", test="bootstrap")
    assert {"rare_class", "undefined_resamples"} <= set(codes(result))


def test_a_perfect_recall_rests_on_the_positive_items():
    labels = 1 * (np.arange(80) < 2)
    assert standing(compare(labels, [labels, TWO[1][0]], "recall"), "A").low < 0.5


def test_a_class_in_few_clusters_is_rare():
    assert "rare_class" not in codes(compare(*TWO, "f1", cluster=np.arange(80) // 4))
    lumped = np.where(BINARY, np.arange(80) % 3, np.arange(80) % 20)
    assert "rare_class" in codes(compare(*TWO, "f1", cluster=lumped))


def test_a_model_that_calls_nothing_positive():
    result = compare(BINARY, [BINARY, 0 * BINARY], "precision")
    assert "few_positive_predictions" in codes(result)
    assert -1 <= result.pairs[0].low < result.pairs[0].high <= 1


def test_only_positive_items_tell_recalls_apart():
    a = np.where(BINARY, TWO[1][1], TWO[1][0])
    a[BINARY.argmax()] ^= 1
    assert "few_disagreements" in codes(compare(BINARY, [a, TWO[1][1]], "recall"))


def test_retrainings_count_for_a_metric_too():
    labels, (a, b) = TWO
    steady, erratic = (
        nofluke.compare(predicted(labels, [runs, [b] * 3], "run", "item"), metric="f1").pairs[0]
        for runs in ([a] * 3, [a, labels, 1 - a])
    )
    assert erratic.high - erratic.low > 3 * (steady.high - steady.low)


@pytest.mark.parametrize("metric", ["f1", "auc"])
def test_gate_on_identical_predictions_needs_enough_items(metric):
    labels, (run, _) = METRICS[metric][1]
    tables = (predicted(np.tile(labels, n), [np.tile(run, n)] * 2) for n in (1, 20))
    gates = (
        nofluke.gate(table, candidate="A", baseline="B", margin=0.02, metric=metric)
        for table in tables
    )
    assert [gate.outcome for gate in gates] == ["inconclusive", "pass"]
