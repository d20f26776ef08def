"""Several scores and slices."""

import pickle

import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects
from statsmodels.stats.multitest import multipletests
from studies import codes

import nofluke
from nofluke.analyses.parts import merged_caveats
from nofluke.core.results import Caveat
from nofluke.inference.contrasts import Method, StudentContrasts
from nofluke.inference.variation import SlicedPair, variations

NAMES = {"candidate": "new", "baseline": "old"}
IS_NEW = pl.col("model") == "new"


def sliced(gains, models=("new", "old"), **sizes):
    """The first model gains so much in each language."""
    sizes = sizes or {"item": 40}
    model, part, *units = np.indices((len(models), len(gains), *sizes.values())).reshape(
        2 + len(sizes), -1
    )
    noise = np.random.default_rng(0).normal(0, 0.02, len(model))
    columns = dict(zip(sizes, units, strict=True))
    if "item" in columns:
        columns["item"] = columns["item"] + 100 * part
    return pl.DataFrame(
        {
            "model": np.array(models)[model],
            "language": np.array(["de", "en", "sw"])[part],
            **columns,
            "dice": 0.7 + np.array(gains)[part] * (model == 0) + noise,
        }
    )


def test_slices_and_the_whole_are_one_family():
    table = sliced([0.012, 0.03, -0.02])
    result = nofluke.compare(table, by="language", baseline="old")
    new, old = (table.filter(side)["dice"].to_numpy().reshape(3, -1) for side in (IS_NEW, ~IS_NEW))
    raw = [*stats.ttest_rel(new, old, axis=1).pvalue, stats.ttest_rel(new, old, axis=None).pvalue]
    pairs = [each.pairs[0] for each in (*result.parts.values(), result)]
    assert [p.adjusted_pvalue for p in pairs] == pytest.approx(multipletests(raw, method="holm")[1])
    (variation,) = result.to_dict()["variation"]
    assert variation["worst_slice"] == "sw"
    assert variation["pvalue"] < 1e-6
    assert "worse than old in sw" in result.answer


@pytest.mark.parametrize("options", [{"correction": "shaffer"}, {"test": "tukey"}])
def test_a_correction_for_one_study_is_followed_by_bonferronis(options):
    table = sliced([0.03, 0], models=("new", "old", "third"), seed=6)
    table = table.with_columns(recall="dice").filter(language="de")
    alone = nofluke.compare(table, score="dice", **options).pairs[0]
    both = nofluke.compare(table, score=["dice", "recall"], **options).parts["dice"].pairs[0]
    assert both.adjusted_pvalue == pytest.approx(2 * alone.adjusted_pvalue)


def test_with_known_errors_the_variation_is_cochrans_q():
    effects, errors = np.array([0.1, 0.5, -0.2, 0.3]), np.array([0.1, 0.3, 0.2, 0.15])
    contrasts = {
        str(i): StudentContrasts(
            method=Method(key="z", name="z"),
            estimate=effects[[i]],
            error=errors[[i]],
            df=np.array([np.inf]),
        )
        for i in range(4)
    }
    (found,) = variations([SlicedPair(score="loss", sign=-1, a="a", b="b", contrasts=contrasts)])
    expected = combine_effects(effects, errors**2).test_homogeneity()
    assert (found.statistic, found.pvalue) == pytest.approx(tuple(expected), rel=1e-3)
    assert found.worst_slice == "1"


@pytest.mark.parametrize("layout", ["columns", "named", "by", "by another header"])
def test_each_score_has_its_own_direction(layout):
    table = sliced([0.05], seed=8).drop("language").with_columns(loss="dice", zeta="dice")
    options = {"score": ["dice", "loss", "zeta"], "direction": "zeta=lower"}
    if layout != "columns":
        table = table.unpivot(index=["model", "seed"], variable_name="metric")
    if layout == "by":
        options = {"by": "metric", "direction": "zeta=lower"}
    if layout == "by another header":
        table = table.rename({"metric": "kind"}).with_columns(pl.col("kind").replace("zeta", "mse"))
        options = {"by": "kind"}
    result = nofluke.compare(table, strict=True, **options)
    assert [part.models[0].name for part in result.parts.values()] == ["new", "old", "old"]
    content = result.to_dict()
    assert (content["higher_is_better"], content["pairs"], content["best"]) == (None, [], None)
    assert [part["higher_is_better"] for part in content["parts"]] == [True, False, False]


@pytest.mark.parametrize(("other", "is_higher"), [("IGD", False), ("recall", True)])
def test_sp_goes_by_its_company(other, is_higher):
    table = sliced([0.05], seed=8).rename({"dice": "SP"}).with_columns(pl.col("SP").alias(other))
    assert nofluke.compare(table, score="SP").to_dict()["higher_is_better"] == is_higher


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ({"seed": 8}, {}),
        ({"dataset": 12}, {}),
        ({"fold": 10}, {}),
        ({"item": 30}, {}),
        ({"task": 5, "seed": 4}, {"aggregate": "mean", "resamples": 200}),
    ],
)
def test_every_slice_must_pass(sizes, options):
    options = {"by": "language", "margin": 0.05, **NAMES, **options}
    assert nofluke.gate(sliced([0, 0, 0], **sizes), **options)
    failed = nofluke.gate(sliced([0.1, 0.1, -0.15], **sizes), **options)
    assert [part["outcome"] for part in failed.to_dict()["parts"]] == ["pass", "pass", "fail"]
    assert failed.answer.endswith("where language is sw.")


def test_a_slice_that_is_too_small_or_absent():
    table = sliced([0, 0, 0]).filter(pl.col("item") <= 200)
    result = nofluke.compare(table, by="language")
    assert list(result.parts) == ["de", "en"]
    assert "part_not_compared" in codes(result)
    for broken in (table, sliced([0, 0, 0]).filter(~IS_NEW | (pl.col("language") != "sw"))):
        with pytest.raises(nofluke.NoflukeError, match="Where language is sw"):
            nofluke.gate(broken, by="language", margin=0.05, missing="drop", **NAMES)


def test_numbered_and_blank_slices_of_a_wide_table():
    table = sliced([0, 0, 0]).pivot("model", values="dice")
    table = table.with_columns(
        level=pl.col("language").replace_strict({"de": 1, "en": 2}, default=None)
    )
    result = nofluke.compare(table.drop("language"), by="level")
    assert list(result.parts) == ["1", "2", "(blank)"]
    assert {len(each.models) for each in (result, *result.parts.values())} == {2}


def test_slices_of_labels_given_apart():
    label, item = np.arange(80) % 2, np.arange(80)
    table = {"item": item, "new": label, "old": np.where(item < 40, label, 0)}
    labels = {"item": item, "label": label}
    table["side"] = np.where(item < 40, "left", "right")
    result = nofluke.compare(
        table, labels=labels, by="side", metric=["accuracy", "recall"], resamples=200
    )
    assert result.parts["accuracy / right"].pair("new", "old").difference == 0.5
    assert [each["score"] for each in result.to_dict()["variation"]] == ["accuracy", "recall"]


@pytest.mark.parametrize(
    ("models", "options"),
    [
        (("new", "old"), {"bayes": True}),
        (("a", "b", "c"), {}),
        (("a", "b", "c"), {"baseline": "c"}),
    ],
)
def test_every_output(models, options):
    table = sliced([0.03, 0, -0.03], models=models)
    result = nofluke.compare(table, by="language", margin=0.02, explain=True, **options)
    for format in ("text", "markdown", "latex", "csv", "json", "html"):
        assert "sw" in result.render(format)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_what_was_asked_for_shows_for_each_score():
    rng = np.random.default_rng(0)
    table = {name: rng.normal(size=40) for name in ("actual", "x", "y", "z")}
    options = {"metric": ["mae", "mse"], "confidence_set": True, "bayes": True}
    said = str(nofluke.compare(table, design="series", **options))
    assert said.count("model confidence set") == said.count("P(worse)") == 2


def test_read_does_not_say_its_refusal_twice():
    rows = [(m, s, k, s / 9 + len(m)) for m in ("a", "bb") for s in range(3) for k in ("f1", "mae")]
    table = dict(zip(("model", "seed", "kind", "value"), zip(*rows, strict=True), strict=True))
    with pytest.raises(nofluke.NoflukeError) as refused:
        nofluke.read(table, measure="kind")
    assert str(refused.value).count("must name one measure") == 1


def test_a_winner_overall_leads_the_answer_and_slices_share_their_digits():
    result = nofluke.compare(sliced([0.05, 0.0], models=("new", "old", "tiny")), by="language")
    assert result.answer.startswith("Overall, new is better than every other model.")
    row = next(line for line in str(result).splitlines() if line.startswith("old "))
    assert len({len(cell.rstrip("*")) for cell in row.split()[1:]}) == 1


def test_a_caveat_of_every_part_is_given_once_beside_others_of_its_kind():
    shared, own = (Caveat(code="guess", message=message) for message in ("All.", "One."))
    found = merged_caveats({"x": [shared, own], "y": [shared]})
    assert [caveat.message for caveat in found] == ["All.", "In x: One."]
