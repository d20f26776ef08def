import numpy as np
import pytest

from nofluke.inference import post_hoc
from nofluke.stats.post_hoc import dunnett, games_howell, tukey

SCORES = np.random.default_rng(2).normal([0, 1, -1], size=(6, 3))
GROUPS = list(SCORES.T)


@pytest.mark.parametrize(
    ("build", "data", "pairs"),
    [
        (post_hoc.tukey_contrasts, GROUPS, tukey(GROUPS)),
        (post_hoc.blocked_tukey_contrasts, SCORES, tukey(GROUPS, blocked=True)),
        (post_hoc.games_howell_contrasts, GROUPS, games_howell(GROUPS)),
        (post_hoc.dunnett_contrasts, GROUPS, dunnett(GROUPS)),
        (post_hoc.blocked_dunnett_contrasts, SCORES, dunnett(GROUPS, blocked=True)),
    ],
)
def test_tails_halve_the_family_pvalue_and_agree_with_the_interval(build, data, pairs):
    contrasts = build(data, *np.array([(pair.a, pair.b) for pair in pairs]).T)
    assert contrasts.simultaneous
    assert 2 * np.minimum(*contrasts.tails()) == pytest.approx([pair.pvalue for pair in pairs])
    low, high = contrasts.interval(0.9)
    assert contrasts.tails(low[0])[1][0] == pytest.approx(0.05)
    assert contrasts.tails(high[0])[0][0] == pytest.approx(0.05)


def test_no_variation_rejects_nothing():
    contrasts = post_hoc.blocked_tukey_contrasts(SCORES[:, [0, 0]], np.array([0]), np.array([1]))
    assert np.all(np.array(contrasts.tails(0.5)) == 1)
