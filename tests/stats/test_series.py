import json

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import signal
from scipy.stats import t as student
from shared_data import shared

from nofluke import NoflukeError, stats


def ar1(rng, phi, size):
    return signal.lfilter([1], [1, -phi], rng.normal(size=size))


@pytest.fixture(scope="module")
def daily():
    frame = pl.read_csv(shared("data/series/epf_DE.csv")).drop("time")
    errors = frame.to_numpy()[:, 1:] - frame.to_numpy()[:, :1]
    answers = json.loads(shared("reference/peer_answers.json").read_text())["epf_DE.csv"]
    return frame.columns[1:], np.abs(errors).reshape(728, 24, -1).mean(axis=1), answers


@pytest.mark.parametrize(("phi", "n"), [(0, 8), (0, 30), (0.8, 200), (0.95, 1000)])
def test_the_rule_written_out(phi, n):
    d, t = ar1(np.random.default_rng(n), phi, n), np.arange(1, n + 1)
    j = np.arange(1, min(32, n - 1) + 1)
    squares = (np.sqrt(2 / n) * np.cos(np.pi * np.outer(j, t - 0.5) / n) @ d) ** 2

    def weights(theta):
        return 1 + (2 * n * np.sin(np.pi * j / (2 * n)) / (np.pi * theta)) ** 2

    theta = min(
        np.geomspace(0.5, 512, 41).round(9),
        key=lambda each: len(j) * np.log(weights(each) @ squares) - np.log(weights(each)).sum(),
    )
    df = int(np.clip(theta / 2, 2, min(16, n // 4)))
    error = np.sqrt((weights(theta) * squares)[:df].sum() / (df * n))
    found = stats.series_t_test(d)
    assert (found.df, found.pvalue) == pytest.approx(
        (df, 2 * student.sf(abs(d.mean()) / error, df))
    )
    assert bool(found.caveats) == (df <= 4)


def test_persistence_makes_few_false_wins():
    series = ar1(np.random.default_rng(0), 0.8, (500, 300))[:, 100:]
    assert np.mean([stats.series_t_test(d).pvalue <= 0.05 for d in series]) < 0.08


@pytest.mark.parametrize("h", [1, 2, 7])
def test_diebold_mariano_is_a_corrected_uniform_kernel(h):
    n, d = 80, ar1(np.random.default_rng(0), 0.5, 80)
    kernel = {"maxlags": h - 1, "kernel": "uniform", "use_correction": False}
    plain = sm.OLS(d, np.ones(n)).fit(cov_type="HAC", cov_kwds=kernel).tvalues[0]
    corrected = plain * np.sqrt((n + 1 - 2 * h + h * (h - 1) / n) / n)
    assert stats.diebold_mariano(d, horizon=h).statistic == pytest.approx(corrected)


def test_a_negative_variance_is_no_p_value():
    with pytest.raises(NoflukeError, match="not positive"):
        stats.diebold_mariano([1, 3] * 10, horizon=2)


def test_diebold_mariano_agrees_with_epftoolbox(daily):
    names, losses, answers = daily
    for pair, theirs in answers["dm"].items():
        ours = stats.diebold_mariano(*(losses[:, names.index(name)] for name in pair.split(" vs ")))
        uncorrected = 2 * student.sf(abs(ours.statistic) * np.sqrt(728 / 727), np.inf)
        assert uncorrected == pytest.approx(theirs["p_epftoolbox_two_sided"], rel=1e-6)


def test_the_confidence_set_agrees_with_arch(daily):
    names, losses, answers = daily
    ours, theirs = stats.model_confidence_set(losses), answers["mcs"]["R"]
    assert [names[column] for column in ours.included] == theirs["included"]
    assert dict(zip(names, ours.pvalues, strict=True)) == pytest.approx(theirs["p"], abs=0.004)


def test_the_confidence_set_keeps_a_copy_of_the_best():
    losses = np.random.default_rng(0).normal(size=(100, 2)) + np.array([0, 2])
    assert stats.model_confidence_set(losses[:, [0, 1, 0]], resamples=500).included == (0, 2)
