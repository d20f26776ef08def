import pytest

from nofluke.columns import vocabulary
from nofluke.core.errors import NoflukeError


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("classifier_name", "model"),
        ("Model Name", "model"),
        ("params.model_type", "model"),
        ("Data set", "dataset"),
        ("datasetId", "dataset"),
        ("RANDOM_SEED", "run"),
        ("example-id", "item"),
        ("y_true", "label"),
        ("model_size", None),
        ("runtime", None),
        ("ResNet", None),
    ],
)
def test_roles_go_by_whole_names(name, role):
    assert vocabulary.usual_role(name) == role


@pytest.mark.parametrize(
    "name", ["loss", "val_loss", "Test Error", "testRMSE", "brier_score", "mean rank", "FID ↓"]
)
def test_names_for_which_lower_is_better(name):
    assert not vocabulary.higher_is_better(name)


@pytest.mark.parametrize(
    "name",
    ["gloss", "terror", "franken", "maestro", "neg_log_loss", "reciprocal_rank", "f1", "loss ↑"],
)
def test_names_for_which_higher_is_better(name):
    assert vocabulary.higher_is_better(name)


def test_a_name_that_points_both_ways_is_refused():
    with pytest.raises(NoflukeError, match="higher_is_better=False"):
        vocabulary.higher_is_better("accuracy_loss")


@pytest.mark.parametrize(
    ("name", "kind"),
    [("acc_std", "sd"), ("Std. Error", "se"), ("acc_stderr", "se"), ("SE-ResNet", None)],
)
def test_standard_errors_are_told_from_standard_deviations(name, kind):
    assert vocabulary.spread_kind(name) == kind
