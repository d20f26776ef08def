import pytest

from nofluke.columns import vocabulary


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
    ("name", "kind"),
    [("acc_std", "sd"), ("Std. Error", "se"), ("acc_stderr", "se"), ("SE-ResNet", None)],
)
def test_standard_errors_are_told_from_standard_deviations(name, kind):
    assert vocabulary.spread_kind(name) == kind
