"""The corrected score of a winner that was picked by its score."""

import numpy as np
import pytest
from scipy import optimize, stats

import nofluke
from nofluke.stats.winners import hybrid_estimate

RIGHT = 1 * (np.random.default_rng(3).random((8, 200)) < 0.8)


def on_items(scores, **options):
    table = {f"m{i}": row for i, row in enumerate(scores)}
    return nofluke.compare(table, design="items", **options)


def test_the_hybrid_inverts_scipys_truncated_normal():
    found = on_items(RIGHT, picked=True).to_dict()["picked"]
    means, covariance = RIGHT.mean(axis=1), np.cov(RIGHT) / 200
    w = means.argmax()
    y, s, others = means[w], covariance[w, w] ** 0.5, np.arange(8) != w
    least = np.max(y - (y - means[others] + 1 / 400) * s**2 / (s**2 - covariance[w, others]))
    c, q = stats.norm.ppf((1 + 0.995 ** (1 / 8)) / 2), 0.045 / 1.99

    def excess(mu, share):
        return stats.truncnorm.cdf(y, max((least - mu) / s, -c), c, mu, s) - share

    expected = [optimize.brentq(excess, y - c * s, y + c * s, (p,)) for p in (0.5, 1 - q, q)]
    assert found["name"] == f"m{w}"
    assert found["estimate"] == pytest.approx(expected[0])
    assert hybrid_estimate(means, covariance[w], w, alpha=0.05, step=1 / 200) == pytest.approx(
        expected
    )
    assert [found["low"], found["high"]] == pytest.approx(expected[1:], abs=0.015)  # by arcsine


def test_the_estimate_is_median_unbiased_with_correlated_rivals():
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(6, 6)) * np.geomspace(0.3, 3, 6)[:, None] + 1
    covariance, found = mixing @ mixing.T, []
    for scores in rng.normal(size=(400, 6)) @ mixing.T:
        found.append(
            hybrid_estimate(scores, covariance[scores.argmax()], scores.argmax(), alpha=0.05)
        )
    estimate, low, high = np.transpose(found)
    assert np.mean(estimate > 0) == pytest.approx(0.5, abs=0.06)
    assert np.mean((low < 0) & (high > 0)) > 0.93


def test_lower_scores_mirror_higher_ones_and_the_models_keep_their_figures():
    up = on_items(RIGHT, picked=True).to_dict()
    down = on_items(1 - RIGHT, picked=True, higher_is_better=False).to_dict()["picked"]
    assert (1 - down["estimate"], 1 - down["high"]) == pytest.approx(
        (up["picked"]["estimate"], up["picked"]["low"])
    )
    plain = on_items(RIGHT).to_dict()
    assert (plain["models"], plain["picked"]) == (up["models"], None)


def test_a_clear_winner_keeps_its_score():
    found = on_items([RIGHT[0], RIGHT[1] * RIGHT[2] * RIGHT[3] * RIGHT[4]], picked=True)
    assert found.to_dict()["picked"]["estimate"] == pytest.approx(RIGHT[0].mean())
    assert "Corrected for that luck" in " ".join(str(found).split())


def test_a_perfect_score_gets_a_simultaneous_interval():
    found = on_items([np.ones(200), *RIGHT[:3]], picked=True).to_dict()["picked"]
    expected = stats.binomtest(200, 200).proportion_ci(1 - 0.05 / 4, "wilson")
    assert (found["estimate"], found["low"]) == (None, pytest.approx(expected.low))


def test_a_search_is_corrected_unasked_and_a_tie_does_not_collapse_its_interval():
    folds = np.array([[0.9, 0.8, 0.7, 0.8], [0.8, 0.9, 0.8, 0.7], [0.5, 0.6, 0.4, 0.5]])
    table = {"params": ["{'C': 1}", "{'C': 2}", "{'C': 3}"], "param_C": [1, 2, 3]}
    table |= {f"split{i}_test_score": folds[:, i] for i in range(4)}
    found = nofluke.compare(table, test_fraction=0.25).to_dict()
    assert found["picked"]["low"] < found["models"][0]["low"] < 0.8 < found["picked"]["high"]
