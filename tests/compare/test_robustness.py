import numpy as np
import polars as pl
from item_tables import crossed
from scipy import stats
from studies import long, wide

import nofluke
from nofluke.analyses.comparison.robustness import robustness


def test_upsets_are_those_of_comparing_again_without_the_data_set():
    gains = np.array([5, 4, 6, 3, 7, -2, 8, 2.5, -1]) / 100
    scores = np.column_stack([0.7 + gains, np.full(9, 0.7)])
    result = nofluke.compare(wide(scores))
    expected = tuple(
        f"set {row}"
        for row in range(9)
        if nofluke.compare(wide(np.delete(scores, row, axis=0))).pairs[0].verdict != "better"
    )
    checked = robustness(result._found)
    assert result.pairs[0].verdict == "better"
    assert checked.omissions == 9
    assert checked.influential == (expected,)
    assert checked.other_verdicts == (
        nofluke.compare(wide(scores), test="paired_t").pairs[0].verdict,
    )


def test_a_verdict_that_hangs_on_one_run_names_it():
    result = nofluke.compare(long("seed", A=[0.85, 0.86, 0.84, 0.85, 0.70], B=[0.8, 0.81, 0.79]))
    assert result.pairs[0].verdict == "inconclusive"
    assert robustness(result._found).influential == (("A's run 4",),)


def test_five_by_two_folds_with_a_margin_have_a_report():
    scores = np.random.default_rng(0).normal(0.8, 0.01, (2, 5, 2))
    result = nofluke.compare(crossed(scores, "run", "fold"), margin=0.05)
    assert result.pairs[0].verdict == "equivalent"
    assert robustness(result._found).other_method is None


def test_omissions_keep_enough_draws_for_the_whole_family():
    scores = np.arange(6)[:, None] + np.random.default_rng(0).normal(0, 0.1, (6, 30))
    table = crossed(scores, cluster=np.arange(30) // 2)
    result = nofluke.compare(table, test="permutation", resamples=100)
    assert {pair.verdict for pair in result.pairs} == {"better"}
    assert robustness(result._found).influential == ((),) * 5


def test_paired_runs_are_left_out_together():
    gains = np.array([5, 4, 6, 1, 7, -1]) / 100
    old = np.array([0.7, 0.6, 0.8, 0.65, 0.75, 0.7])
    result = nofluke.compare(long("seed", A=old + gains, B=old), paired=True)
    p_values = [stats.ttest_1samp(np.delete(gains, run), 0).pvalue for run in range(6)]
    expected = tuple(f"run {run}" for run, p in enumerate(p_values) if p > 0.05)
    checked = robustness(result._found)
    assert (result.pairs[0].verdict, checked.omissions) == ("better", 6)
    assert checked.influential == (expected,) != ((),)


def test_a_suite_that_hangs_on_one_task_names_it():
    noise = np.random.default_rng(0).normal(size=(4, 6))
    scores = np.array([noise + np.array([[0], [0], [9], [0]]), noise])
    result = nofluke.compare(crossed(scores, "task", "run"), aggregate="mean")
    checked = robustness(result._found)
    assert (checked.omissions, checked.influential) == (4, (("task 2",),))


def test_battles_lose_one_cluster_at_a_time():
    wins = [8, 7, 9, 4, 8, 6, 7]
    table = pl.DataFrame(
        {"model_a": "A", "model_b": "B", "winner": "AB"[game >= won], "voter": f"v{voter}"}
        for voter, won in enumerate(wins)
        for game in range(10)
    )

    def compared(rows):
        return nofluke.compare(rows, cluster="voter")

    verdict = compared(table).pairs[0].verdict
    expected = tuple(
        voter
        for voter in table["voter"].unique().sort()
        if compared(table.filter(pl.col("voter") != voter)).pairs[0].verdict != verdict
    )
    checked = robustness(compared(table)._found)
    assert checked.omissions == 7
    assert checked.influential == (expected,) != ((),)
