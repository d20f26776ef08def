import numpy as np
import pytest
from sklearn import metrics
from typed_tables import refusal

import nofluke
from nofluke.stats.metrics import metric_of

ACTUAL, FORECAST = np.random.default_rng(0).normal(5, 3, (2, 40))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mape", metrics.mean_absolute_percentage_error(ACTUAL, FORECAST)),
        ("pinball@0.9", metrics.mean_pinball_loss(ACTUAL, FORECAST, alpha=0.9)),
        ("pinball@.50", metrics.mean_absolute_error(ACTUAL, FORECAST) / 2),
    ],
)
def test_losses_agree_with_scikit_learn(name, expected):
    table = {"item": range(40), "actual": ACTUAL, "a": FORECAST, "b": FORECAST + 50}
    assert nofluke.compare(table, metric=name).models[0].estimate == pytest.approx(expected)


def test_smape_of_a_zero_that_is_forecast_exactly_is_zero():
    losses = metric_of("smape").item_score(np.array([0, 0, 3.0]), np.array([0, 2, 1.0]))
    assert losses.tolist() == [0, 2, 1]


def test_mape_names_a_zero_actual():
    said = refusal("item,actual,a,b; 1,2,1.5,3; 2,0,1.5,1; 3,1,2,2", metric="mape")
    assert "'actual': the actual value is 0" in said


@pytest.mark.parametrize("name", ["pinball", "pinball@", "pinball@Q", "pinball@90"])
def test_a_parameter_is_checked(name):
    with pytest.raises(nofluke.NoflukeError, match="pinball@Q"):
        metric_of(name)
