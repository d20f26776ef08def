"""The step-down max-t correction."""

import numpy as np
import pytest
from item_tables import crossed
from scipy import stats
from studies import wide

import nofluke
from nofluke.inference.max_t import JointLaw
from nofluke.inference.settings import Settings


def law(covariance, df, resamples):
    a, b = np.triu_indices(len(covariance), k=1)
    return JointLaw(covariance=covariance, df=df, a=a, b=b, settings=Settings(resamples=resamples))


def test_first_step_for_independent_models_is_the_studentized_range():
    pvalues = np.append(2 * stats.norm.sf(2.6), np.full(9, 0.5))
    found = law(np.eye(5), np.inf, 100_000).step_down(pvalues)[0]
    assert found == pytest.approx(stats.studentized_range.sf(2.6 * 2**0.5, 5, np.inf), rel=0.04)


@pytest.mark.parametrize(("models", "items"), [(8, 6), (6, 20)])
def test_false_wins_stay_rare_on_few_units(models, items):
    """The joint law at the true covariance, against paired t tests on simulated studies."""
    joint = law(np.eye(models), items - 1, 40_000)
    scores = np.random.default_rng(0).normal(size=(models, 8000, items))
    smallest = stats.ttest_rel(scores[joint.a], scores[joint.b], axis=-1).pvalue.min(axis=0)
    pvalues = np.append(np.quantile(smallest, 0.05), np.ones(len(joint.a) - 1))
    assert 0.045 < joint.step_down(pvalues)[0] < 0.075


@pytest.mark.parametrize("right_or_wrong", [False, True])
def test_it_lies_between_no_correction_and_holms(right_or_wrong):
    scores = np.random.default_rng(0).normal(np.linspace(0, 0.4, 6)[:, None], 1, (6, 200))
    table = crossed(1.0 * (scores > 0) if right_or_wrong else scores)
    plain, max_t, holm = (
        np.array([pair.adjusted_pvalue for pair in nofluke.compare(table, correction=name).pairs])
        for name in ("none", "max_t", "holm")
    )
    assert np.all((plain <= max_t * (1 + 1e-12)) & (max_t <= holm * (1 + 1e-12)))
    assert np.any(max_t < 0.9 * holm)
    assert np.all(np.diff(max_t[np.argsort(plain, kind="stable")]) >= 0)


def test_copies_of_a_model_cost_almost_nothing():
    scores = np.random.default_rng(3).normal([[0.08], [0]], 1, (2, 1000))
    table = crossed(scores[[0, 0, 0, 0, 1]])
    pair = nofluke.compare(table, baseline="E", correction="max_t").pairs[0]
    assert pair.adjusted_pvalue == pytest.approx(pair.pvalue, abs=0.01)


def test_it_is_offered_only_where_the_joint_law_is_known():
    scores = np.random.default_rng(0).random((3, 12))
    with pytest.raises(nofluke.NoflukeError, match="or max_t, not 'maxt'"):
        nofluke.compare(crossed(scores), correction="maxt")
    with pytest.raises(nofluke.NoflukeError, match="max_t"):
        nofluke.compare(wide(scores.T), correction="max_t")
