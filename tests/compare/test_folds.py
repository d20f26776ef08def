import numpy as np
import polars as pl
import pytest
from item_tables import crossed
from scipy import stats
from shared_data import shared
from studies import long

import nofluke

COLUMNS = {"dataset": "dataset_id", "score": "percent_correct"}


def test_one_data_set_is_the_folds_design():
    path = shared("data/folds/benavoli2017.csv")
    result = nofluke.compare(path, where={"dataset_id": 1}, **COLUMNS)
    pair = result.pair("aode", "nbc")
    assert (result.design, result.to_dict()["test_fraction"]) == ("folds", 0.1)
    assert (pair.difference, pair.pvalue) == pytest.approx((1.93882, 0.000654), abs=1e-6)


def test_many_data_sets_give_the_published_p_for_each():
    published = pl.read_csv(shared("reference/benavoli2017_nbc_aode.csv"))
    result = nofluke.compare(shared("data/folds/benavoli2017.csv"), only=["nbc", "aode"], **COLUMNS)
    assert result.design == "datasets"
    found = dict(result.table("parts").select("part", "pvalue").rows())
    assert len(found) == 54
    for key, _, p in published.rows():
        assert found[str(key)] == pytest.approx(p, abs=0.00051)


def test_the_variance_is_widened_by_the_ratio_of_test_to_training_rows():
    a, b = np.random.default_rng(0).normal([[0.85], [0.83]], 0.02, (2, 20))
    pair = nofluke.compare(long("fold", A=a, B=b), test_fraction=0.2).pair("A", "B")
    t = (a - b).mean() / ((a - b).std(ddof=1) * np.sqrt(1 / 20 + 0.2 / 0.8))
    assert pair.pvalue == pytest.approx(2 * stats.t.sf(abs(t), 19))


@pytest.mark.parametrize(
    ("splits", "t", "narrow"),
    # One pass has 1.74 times the variance of ten, so t must pass 1.984 √1.74 = 2.62.
    [(100, 1.9, False), (100, 2.0, True), (100, 2.6, True), (100, 2.65, False), (10, 2.3, False)],
)
def test_a_win_that_rests_on_the_repeats_is_called_narrow(splits, t, narrow):
    noise = stats.zscore(np.random.default_rng(0).normal(size=splits), ddof=1)
    table = long("fold", A=noise + t * np.sqrt(1 / splits + 1 / 9), B=np.zeros(splits))
    result = nofluke.compare(table, test_fraction=0.1)
    assert ("narrow_win" in [caveat.code for caveat in result.caveats]) == narrow


def test_five_by_two_tests_follow_their_formulas():
    a, b = np.random.default_rng(1).normal([[0.85], [0.83]], 0.02, (2, 10))
    table = {"run": np.arange(10) // 2, "fold": np.arange(10) % 2, "A": a, "B": b}
    d = (a - b).reshape(5, 2)
    spreads = d.var(axis=1, ddof=1).sum()
    expected = {
        "5x2cv_t": 2 * stats.t.sf(abs(d[0, 0]) / np.sqrt(spreads / 5), 5),
        "5x2cv_f": stats.f.sf((d**2).sum() / (2 * spreads), 10, 5),
    }
    for test, p in expected.items():
        assert nofluke.compare(table, test=test).pairs[0].pvalue == pytest.approx(p)
    with pytest.raises(nofluke.NoflukeError, match="`test` must be corrected_t"):
        nofluke.compare(long("fold", A=a, B=b), test="5x2cv_f")


def test_the_hierarchical_model_reports_its_diagnostics_and_shrunken_estimates():
    gaps = np.array([0.0, 0.01, 0.02, 0.05])
    dataset, fold = np.indices((4, 10)).reshape(2, -1)
    noise = np.random.default_rng(0).normal(0, 0.02, (2, 40))
    table = {"dataset": [f"d{d}" for d in dataset], "fold": fold}
    result = nofluke.compare(
        table | {"a": 0.8 + gaps[dataset] + noise[0], "b": 0.8 + noise[1]}, bayes=True
    )
    (fit,) = result.to_dict()["hierarchical"]
    assert fit["r_hat"] < 1.05
    shrunken = result.table("shrunken")
    assert shrunken["dataset"].to_list() == ["d0", "d1", "d2", "d3"]
    observed = gaps + (noise[0] - noise[1]).reshape(4, 10).mean(axis=1)
    assert np.ptp(shrunken["estimate"].to_numpy()) < np.ptp(observed)


def test_one_fold_does_not_give_five_by_two_its_direction():
    d = np.array([[-50, -49], [50, 51], [60, 61], [50, 51], [50, 52]]) / 1000
    (pair,) = nofluke.compare(crossed([d, 0 * d], "run", "fold"), test="5x2cv_t").pairs
    assert (pair.a, pair.verdict) == ("A", "better")
