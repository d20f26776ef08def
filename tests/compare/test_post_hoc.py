import numpy as np
import pytest

from nofluke.designs import analysis_of
from nofluke.designs.runs.study import RunsStudy
from nofluke.inference.settings import Settings
from nofluke.stats.post_hoc import dunnett, games_howell, tukey

SCORES = np.random.default_rng(2).normal([0, 1, -1], size=(6, 3))
GROUPS = list(SCORES.T)


def analysis(test, groups, paired):
    study = RunsStudy(
        models=tuple("abc"[: len(groups)]),
        score="score",
        higher_is_better=True,
        runs=(tuple("123456"),) * len(groups),
        scores=tuple(groups),
        paired=paired,
    )
    return analysis_of(study, Settings(test=test))


@pytest.mark.parametrize(
    ("test", "paired", "pairs"),
    [
        ("tukey", False, tukey(GROUPS)),
        ("tukey", True, tukey(GROUPS, blocked=True)),
        ("games_howell", False, games_howell(GROUPS)),
        ("dunnett", False, dunnett(GROUPS)),
        ("dunnett", True, dunnett(GROUPS, blocked=True)),
    ],
)
def test_tails_halve_the_family_pvalue_and_agree_with_the_interval(test, paired, pairs):
    a, b = np.array([(pair.a, pair.b) for pair in pairs]).T
    contrasts = analysis(test, GROUPS, paired).contrasts(a, b)
    assert contrasts.simultaneous
    assert 2 * np.minimum(*contrasts.tails()) == pytest.approx([pair.pvalue for pair in pairs])
    low, high = contrasts.interval(0.9)
    assert contrasts.tails(low[0])[1][0] == pytest.approx(0.05)
    assert contrasts.tails(high[0])[0][0] == pytest.approx(0.05)


def test_no_variation_rejects_nothing():
    contrasts = analysis("tukey", GROUPS[:1] * 2, True).contrasts(np.array([0]), np.array([1]))
    assert np.all(np.array(contrasts.tails(0.5)) == 1)
