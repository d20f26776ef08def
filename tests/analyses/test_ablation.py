"""An ablation that leaves out one component at a time, with the same seeds for each."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

import nofluke


def test_blocks_are_a_main_effect_beside_the_components():
    rng = np.random.default_rng(0)
    table = pd.DataFrame([(1, 1), (0, 1), (1, 0)] * 4, columns=["augment", "dropout"]).assign(
        seed=np.repeat(range(4), 3)
    )
    table["accuracy"] = 0.02 * table.augment + 0.1 * table.seed + rng.normal(0, 0.005, 12)
    fit = ols("accuracy ~ augment + dropout + C(seed)", table).fit()
    effects = nofluke.anova(table, score="accuracy", block="seed").to_dict()["effects"]
    assert [effect["factor"] for effect in effects] == ["augment", "dropout"]
    for effect in effects:
        assert effect["pvalue"] == pytest.approx(fit.pvalues[effect["factor"]])
        expected = fit.conf_int().loc[effect["factor"]].tolist()
        assert [effect["low"], effect["high"]] == pytest.approx(expected)
    with pytest.raises(nofluke.NoflukeError, match="each block needs every level"):
        nofluke.anova(pd.concat([table, table]), score="accuracy", block="seed")
